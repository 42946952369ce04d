// Add-rotate-xor cipher with a 128-bit block, unrolled six times, with no reset.
module arx_step(clk, i, k, o);
parameter RC = 0;
input clk;
input [127:0] i;
input [63:0] k;
output [127:0] o;
reg [127:0] o;
wire [31:0] a = (i[127:96] ^ k[63:32]) + i[95:64];
wire [31:0] c = (i[63:32] ^ k[31:0]) + i[31:0];
always @(posedge clk)
  o <= {{i[84:64], i[95:85]} ^ a, c ^ RC, {i[24:0], i[31:25]} ^ c, a};
endmodule

module arx_pipe(clk, data_in, key, data_out);
input clk;
input [127:0] data_in, key;
output [127:0] data_out;
wire [127:0] t1, t2, t3, t4, t5, t6;
reg [127:0] t0;
always @(posedge clk) t0 <= data_in;
arx_step #(1) a1(clk, t0, key[63:0], t1);
arx_step #(2) a2(clk, t1, key[127:64], t2);
arx_step #(3) a3(clk, t2, key[95:32], t3);
arx_step #(4) a4(clk, t3, key[63:0], t4);
arx_step #(5) a5(clk, t4, key[127:64], t5);
arx_step #(6) a6(clk, t5, key[95:32], t6);
assign data_out = t6 ^ key;
endmodule
