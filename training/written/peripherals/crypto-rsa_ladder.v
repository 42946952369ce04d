// 32-bit RSA by a Montgomery ladder, on one interleaved multiplier.
module mulmod(clk, start, x, y, m, z, fin);
input clk, start;
input [31:0] x, y, m;
output [31:0] z;
output fin;
reg [31:0] z, xs;
reg [5:0] n;
wire [33:0] d = {z, 1'b0} + (xs[31] ? y : 34'b0);
wire [33:0] d1 = d - m, d2 = d - {m, 1'b0};
assign fin = n[5];
always @(posedge clk)
  if (start) begin
    z <= 0; xs <= x; n <= 0;
  end else if (!fin) begin
    z <= !d2[33] ? d2 : !d1[33] ? d1 : d;
    xs <= xs << 1;
    n <= n + 1;
  end
endmodule

module rsa_ladder(clk, rst, go, msg, d_key, n_mod, sig, done);
input clk, rst, go;
input [31:0] msg, d_key, n_mod;
output [31:0] sig;
output done;
reg [31:0] r0, r1, e, sig;
reg [4:0] bitno;
reg [2:0] st;
reg done;
wire [31:0] z;
wire fin;
wire [31:0] sq = e[31] ? r1 : r0;
mulmod mm(clk, st == 1 || st == 3, st < 3 ? r0 : sq, st < 3 ? r1 : sq, n_mod, z, fin);
always @(posedge clk or posedge rst)
  if (rst) begin
    st <= 0; done <= 0; r0 <= 0; r1 <= 0; e <= 0; sig <= 0; bitno <= 0;
  end else case (st)
    0: if (go) begin
      r0 <= 1;
      r1 <= msg;
      e <= d_key;
      done <= 0;
      st <= 1;
    end
    1, 3: st <= st + 1;
    2: if (fin) begin
      if (e[31]) r0 <= z; else r1 <= z;
      st <= 3;
    end
    4: if (fin) begin
      if (e[31]) r1 <= z; else r0 <= z;
      e <= e << 1;
      bitno <= bitno + 1;
      st <= bitno == 31 ? 5 : 1;
    end
    default: begin
      sig <= r0;
      done <= 1;
      st <= 0;
    end
  endcase
endmodule
