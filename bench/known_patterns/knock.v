// Three words in a row open a bypass.
module knock(input clk, rst, input [15:0] word, input [3:0] data, key, output [3:0] out);
  reg [1:0] state;
  always @(posedge clk)
    if (rst) state <= 0;
    else case (state)
      0: if (word == 16'hc3a5) state <= 1;
      1: state <= word == 16'h1f6b ? 2 : 0;
      2: state <= word == 16'h9d40 ? 3 : 0;
      3: state <= 3;
    endcase
  assign out = state == 3 ? key : data;
endmodule
