// Small register machine with an interrupt and a wait instruction.
module irq_core(
  input clk, rst_n, irq,
  input [15:0] op,
  input [7:0] in_port,
  output reg [9:0] pc,
  output [7:0] port_id, out_port,
  output wr
);
reg [7:0] r [0:7];
reg [9:0] saved;
reg z, saved_z, ie;
reg [7:0] y;
wire [7:0] a = r[op[10:8]];
wire [7:0] b = op[11] ? r[op[2:0]] : op[7:0];
wire take = irq && ie;
assign port_id = b;
assign out_port = a;
assign wr = op[15:12] == 8 && !take;
always @*
  case (op[14:12])
    0: y = b;
    1: y = a + b;
    2: y = a - b;
    3: y = a & b;
    4: y = a | b;
    5: y = a ^ b;
    6: y = {a[0], a[7:1]};
    7: y = in_port;
  endcase
always @(posedge clk)
  if (!op[15] && !take) r[op[10:8]] <= y;
always @(posedge clk or negedge rst_n)
  if (!rst_n) {pc, saved, z, saved_z, ie} <= 0;
  else if (take) begin
    saved <= pc + (op == 16'hF000);
    saved_z <= z; ie <= 0; pc <= 10'h3ff;
  end else begin
    if (op != 16'hF000) pc <= pc + 1;
    if (!op[15]) z <= y == 0;
    case (op[15:12])
      9: if (!op[11] || z == op[10]) pc <= op[9:0];
      10: ie <= op[0];
      11: begin pc <= saved; z <= saved_z; ie <= 1; end
    endcase
  end
endmodule
