// Iterative 128-bit cipher with a load strobe and a down counter.
module iter128(clk, rst, ld, done, key, text_in, text_out);
input clk, rst, ld;
output done;
input [127:0] key, text_in;
output [127:0] text_out;
reg [127:0] text_out, blk, rk;
reg [3:0] left;
reg [7:0] rc;
reg done;
reg ld_q; // not used any more
wire [31:0] a = blk[127:96], b = blk[95:64], c = blk[63:32], d = blk[31:0];
wire [127:0] chi = {a ^ (~b & c), b ^ (~c & d), c ^ (~d & a), d ^ (a | b)};
wire [127:0] nxt = chi ^ {chi[108:0], chi[127:109]} ^ {chi[66:0], chi[127:67]} ^ rk;
always @(posedge clk) ld_q <= #1 ld;
always @(posedge clk)
  if (!rst) left <= #1 4'h0;
  else if (ld) left <= #1 4'hc;
  else if (|left) left <= #1 left - 4'h1;
always @(posedge clk) done <= #1 left == 4'h1 && !ld;
always @(posedge clk) blk <= #1 ld ? text_in ^ key : nxt;
always @(posedge clk) rc <= #1 ld ? 8'h01 : {rc[6:0], rc[7] ^ rc[5]};
always @(posedge clk) rk <= #1 ld ? key : {rk[86:0], rk[127:95], rk[94:87] ^ rc};
always @(posedge clk)
  if (left == 4'h1) text_out <= #1 nxt;
endmodule
