// Single-cycle 8-bit course processor, built of an ALU, a register file and a decoder.
module lab_alu(a, b, fn, y, zero);
input [7:0] a, b;
input [2:0] fn;
output [7:0] y;
output zero;
reg [7:0] y;
always @(a or b or fn)
  case (fn)
    3'b000: y = a + b;
    3'b001: y = a - b;
    3'b010: y = a & b;
    3'b011: y = a | b;
    3'b100: y = a ^ b;
    3'b101: y = a < b;
    3'b110: y = a << 1;
    default: y = b;
  endcase
assign zero = y == 8'b0;
endmodule

module lab_regs(clk, we, ra, rb, wd, qa, qb);
input clk, we;
input [2:0] ra, rb;
input [7:0] wd;
output [7:0] qa, qb;
reg [7:0] r [7:0];
assign qa = r[ra];
assign qb = r[rb];
always @(posedge clk) if (we) r[ra] <= wd;
endmodule

module lab8(clk, rst, pc, instr, mem_addr, mem_wdata, mem_rdata, mem_write);
input clk, rst;
output [7:0] pc, mem_addr, mem_wdata;
input [15:0] instr;
input [7:0] mem_rdata;
output mem_write;
reg [7:0] pc;
reg reg_write, mem_write, load, branch;
wire [7:0] qa, qb, y;
wire zero;
always @(instr) begin
  {reg_write, mem_write, load, branch} = 4'b0000;
  casex (instr[15:12])
    4'b0xxx: reg_write = 1;
    4'b1000: {reg_write, load} = 2'b11;
    4'b1010: mem_write = 1;
    4'b1111: branch = 1;
  endcase
end
lab_regs rf(clk, reg_write, instr[10:8], instr[2:0], load ? mem_rdata : y, qa, qb);
lab_alu alu(qa, instr[11] ? instr[7:0] : qb, branch ? 3'b011 : instr[14:12], y, zero);
assign mem_addr = qb;
assign mem_wdata = qa;
always @(posedge clk or posedge rst)
  if (rst) pc <= 0;
  else if (branch && !zero) pc <= qb;
  else pc <= pc + 1;
endmodule
