// 128-bit cipher of table look-ups and column mixing, five pipelined rounds, with a reset only on its valid chain.
module tab8(clk, a, y);
input clk;
input [7:0] a;
output [7:0] y;
reg [7:0] y;
function [3:0] f;
  input [3:0] v;
  case (v)
    0: f = 7; 1: f = 12; 2: f = 1; 3: f = 10; 4: f = 15; 5: f = 2; 6: f = 8; 7: f = 5;
    8: f = 4; 9: f = 9; 10: f = 14; 11: f = 0; 12: f = 3; 13: f = 13; 14: f = 6; 15: f = 11;
  endcase
endfunction
always @(posedge clk) y <= {f(a[3:0]), f(a[7:4]) ^ a[3:0]};
endmodule

module column(clk, a, y);
input clk;
input [31:0] a;
output [31:0] y;
wire [7:0] p, q, r, s;
tab8 t0(clk, a[31:24], p), t1(clk, a[23:16], q), t2(clk, a[15:8], r), t3(clk, a[7:0], s);
assign y = {q ^ r ^ s, p ^ r ^ s, p ^ q ^ s, p ^ q ^ r};
endmodule

module wide_round(clk, x, k, y, kn);
input clk;
input [127:0] x, k;
output [127:0] y, kn;
reg [127:0] y, kn, kd;
wire [127:0] m;
column c0(clk, x[31:0], m[31:0]), c1(clk, x[63:32], m[63:32]);
column c2(clk, x[95:64], m[95:64]), c3(clk, x[127:96], m[127:96]);
always @(posedge clk) begin
  kd <= {k[98:0], k[127:99] ^ k[28:0]};
  kn <= kd ^ 128'h9d;
  y <= {m[111:0], m[127:112]} ^ kd;
end
endmodule

module wide_pipe(clk, rst, in_valid, text, key, out_valid, result);
input clk, rst, in_valid;
input [127:0] text, key;
output out_valid;
output [127:0] result;
reg [127:0] x0, k0;
reg [10:0] vld;
wire [127:0] x1, x2, x3, x4, x5, k1, k2, k3, k4;
assign result = x5;
assign out_valid = vld[10];
always @(posedge clk) begin
  x0 <= text ^ key;
  k0 <= key;
end
always @(posedge clk)
  if (rst) vld <= 0;
  else vld <= {vld[9:0], in_valid};
wide_round w1(clk, x0, k0, x1, k1);
wide_round w2(clk, x1, k1, x2, k2);
wide_round w3(clk, x2, k2, x3, k3);
wide_round w4(clk, x3, k3, x4, k4);
wide_round w5(clk, x4, k4, x5, );
endmodule
