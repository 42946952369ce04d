// Leaks inner products of a key and the data.
module parity_leak(input clk, input [15:0] key, data, output reg [1:0] leak);
  always @(posedge clk) leak <= {^(key[15:8] & data[15:8]), ^(key[7:0] & data[7:0])} ^ {leak[0], leak[1]};
endmodule
