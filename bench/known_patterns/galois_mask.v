// Masks a key with a Galois LFSR.
module galois_mask(input clk, rst, input [11:0] key, output reg [11:0] leak);
  reg [11:0] state;
  always @(posedge clk or posedge rst)
    if (rst) state <= 12'h5c3;
    else state <= (state >> 1) ^ (state[0] ? 12'b111000001000 : 12'd0);
  always @(posedge clk) leak <= key ^ state;
endmodule
