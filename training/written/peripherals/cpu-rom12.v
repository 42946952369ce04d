// Two-stage 8-bit microcontroller with 12-bit words in an outside ROM, a file of registers and two ports.
module rom12(clk, mclr, rom_addr, rom_data, porta, portb, trisb);
input clk, mclr;
output [8:0] rom_addr;
input [11:0] rom_data;
input [7:0] porta;
output [7:0] portb, trisb;
reg [8:0] pc, ret1, ret2;
reg [11:0] ir;
reg [7:0] w, portb, trisb, res;
reg [7:0] file [0:31];
reg zf;
wire [7:0] f = ir[4:0] == 5 ? porta : file[ir[4:0]];
wire byteop = ir[11:9] == 3'b000;
wire call = ir[11:9] == 3'b100, jump = ir[11:9] == 3'b101, ret = ir[11:8] == 4'b1100;
wire skip = ir[11:9] == 3'b010 && f[ir[7:5]] == ir[8] || ir[11:8] == 4'b0110 && zf;
wire fwe = byteop && ir[5];
assign rom_addr = pc;
always @(ir or f or w)
  case (ir[8:6])
    0: res = w;
    1: res = f;
    2: res = f + w;
    3: res = f - w;
    4: res = f & w;
    5: res = f ^ w;
    6: res = f + 1;
    7: res = {f[3:0], f[7:4]};
  endcase
always @(posedge clk)
  if (mclr) pc <= 0;
  else if (call | jump) pc <= ir[8:0];
  else if (ret) pc <= ret1;
  else pc <= pc + 1;
always @(posedge clk)
  if (mclr | call | jump | ret | skip) ir <= 0;
  else ir <= rom_data;
always @(posedge clk)
  if (call) begin ret1 <= pc; ret2 <= ret1; end
  else if (ret) ret1 <= ret2;
always @(posedge clk) begin
  if (byteop && !ir[5]) w <= res;
  else if (ret || ir[11:8] == 4'b1101) w <= ir[7:0];
  if (byteop && ir != 0) zf <= res == 0;
  if (fwe) file[ir[4:0]] <= res;
  if (fwe && ir[4:0] == 6) portb <= res;
  if (mclr) trisb <= 8'hff;
  else if (ir == 12'hE06) trisb <= w;
end
endmodule
