// 64-bit substitution-permutation cipher, unrolled into eight pipeline stages, with no reset.
module nib_sub(clk, in, out);
input clk;
input [3:0] in;
output [3:0] out;
reg [3:0] out;
always @(posedge clk)
  case (in)
    4'h0: out <= 4'h6; 4'h1: out <= 4'hb; 4'h2: out <= 4'h0; 4'h3: out <= 4'hd;
    4'h4: out <= 4'h9; 4'h5: out <= 4'h2; 4'h6: out <= 4'hf; 4'h7: out <= 4'h4;
    4'h8: out <= 4'h3; 4'h9: out <= 4'he; 4'ha: out <= 4'h7; 4'hb: out <= 4'h8;
    4'hc: out <= 4'hc; 4'hd: out <= 4'h1; 4'he: out <= 4'ha; 4'hf: out <= 4'h5;
  endcase
endmodule

module word_sub(clk, in, out);
input clk;
input [15:0] in;
output [15:0] out;
nib_sub n0(clk, in[3:0], out[3:0]), n1(clk, in[7:4], out[7:4]);
nib_sub n2(clk, in[11:8], out[11:8]), n3(clk, in[15:12], out[15:12]);
endmodule

module spn_stage(clk, rc, d, k, q, kq);
input clk;
input [7:0] rc;
input [63:0] d, k;
output [63:0] q, kq;
reg [63:0] q, kq;
reg [47:0] kd;
wire [15:0] a, b, c, e, t;
word_sub wa(clk, d[63:48], a), wb(clk, d[47:32], b), wc(clk, d[31:16], c), we(clk, d[15:0], e);
word_sub wk(clk, k[15:0], t);
wire [63:0] nk = {t ^ {rc, 8'h0}, kd[47:16], kd[15:0] ^ t};
always @(posedge clk) begin
  kd <= k[63:16];
  kq <= nk;
  q <= {a ^ {b[10:0], b[15:11]}, b ^ {c[6:0], c[15:7]}, c ^ {e[2:0], e[15:3]}, e} ^ nk;
end
endmodule

module spn_pipe(clk, plain, key, cipher);
input clk;
input [63:0] plain, key;
output [63:0] cipher;
reg [63:0] d0, k0;
wire [63:0] d1, d2, d3, d4, d5, d6, d7, k1, k2, k3, k4, k5, k6, k7, k8;
always @(posedge clk) begin
  d0 <= plain ^ key;
  k0 <= key;
end
spn_stage u1(clk, 8'h01, d0, k0, d1, k1);
spn_stage u2(clk, 8'h03, d1, k1, d2, k2);
spn_stage u3(clk, 8'h07, d2, k2, d3, k3);
spn_stage u4(clk, 8'h0f, d3, k3, d4, k4);
spn_stage u5(clk, 8'h1f, d4, k4, d5, k5);
spn_stage u6(clk, 8'h3e, d5, k5, d6, k6);
spn_stage u7(clk, 8'h7d, d6, k6, d7, k7);
spn_stage u8(clk, 8'hfb, d7, k7, cipher, k8);
endmodule
