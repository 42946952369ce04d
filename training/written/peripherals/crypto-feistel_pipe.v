// Feistel cipher with 6-to-4 tables, six rounds in a pipeline.
module box(addr, dout);
input [5:0] addr;
output [3:0] dout;
reg [3:0] col;
always @(addr)
  case (addr[4:1])
    0: col = 9; 1: col = 4; 2: col = 10; 3: col = 15;
    4: col = 1; 5: col = 12; 6: col = 7; 7: col = 2;
    8: col = 14; 9: col = 3; 10: col = 0; 11: col = 5;
    12: col = 11; 13: col = 6; 14: col = 13; 15: col = 8;
  endcase
assign dout = (addr[5] ? {col[0], col[3:1]} : col) ^ {addr[0], 2'b0, addr[0]};
endmodule

module fround(clk, in, sk, out);
input clk;
input [31:0] in;
input [23:0] sk;
output [31:0] out;
reg [31:0] out;
wire [23:0] x = {in[0], in[15:11], in[12:7], in[8:3], in[4:0], in[15]} ^ sk;
wire [15:0] s;
box b0(x[5:0], s[3:0]), b1(x[11:6], s[7:4]), b2(x[17:12], s[11:8]), b3(x[23:18], s[15:12]);
always @(posedge clk)
  out <= #1 {in[15:0], in[31:16] ^ {s[5:0], s[15:11], s[10:6]}};
endmodule

module feistel_pipe(clk, decrypt, key, blk_in, blk_out);
input clk, decrypt;
input [55:0] key;
input [31:0] blk_in;
output [31:0] blk_out;
reg [31:0] blk_out, r0;
reg [55:0] key_r;
wire [31:0] r1, r2, r3, r4, r5, r6;
always @(posedge clk) key_r <= #1 key;
always @(posedge clk) r0 <= #1 blk_in;
fround f1(clk, r0, decrypt ? key_r[55:32] : key_r[23:0], r1);
fround f2(clk, r1, decrypt ? key_r[49:26] : key_r[30:7], r2);
fround f3(clk, r2, decrypt ? key_r[43:20] : key_r[36:13], r3);
fround f4(clk, r3, decrypt ? key_r[36:13] : key_r[43:20], r4);
fround f5(clk, r4, decrypt ? key_r[30:7] : key_r[49:26], r5);
fround f6(clk, r5, decrypt ? key_r[23:0] : key_r[55:32], r6);
always @(posedge clk) blk_out <= #1 {r6[15:0], r6[31:16]};
endmodule
