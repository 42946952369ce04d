// Microcoded 8-bit breadboard computer with a programming port.
module sap(
  input clk, clr, prog,
  input [3:0] prog_a,
  input [7:0] prog_d,
  output reg [7:0] out,
  output reg hlt
);
reg [7:0] ram [0:15];
reg [7:0] a, b, ir;
reg [3:0] pc, mar;
reg [5:0] t;
reg cf;
wire [3:0] op = ir[7:4];
always @(posedge clk)
  if (prog) ram[prog_a] <= prog_d;
  else if (t[4] && op == 4) ram[mar] <= a;
always @(posedge clk or posedge clr)
  if (clr) begin
    {a, b, ir, pc, mar, cf, out, hlt} <= 0;
    t <= 1;
  end else if (!hlt && !prog) begin
    t <= {t[4:0], t[5]};
    if (t[0]) mar <= pc;
    if (t[1]) pc <= pc + 1;
    if (t[2]) ir <= ram[mar];
    if (t[3])
      case (op)
        5: a <= ir[3:0];
        6: pc <= ir[3:0];
        7: if (cf) pc <= ir[3:0];
        8: if (a == 0) pc <= ir[3:0];
        14: out <= a;
        15: hlt <= 1;
        default: mar <= ir[3:0];
      endcase
    if (t[4]) b <= ram[mar];
    if (t[5] && op == 1) a <= b;
    if (t[5] && op == 2) {cf, a} <= a + b;
    if (t[5] && op == 3) {cf, a} <= a - b;
  end
endmodule
