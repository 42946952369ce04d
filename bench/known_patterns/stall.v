// Holds a bus for a while after a code.
module stall(input clk, rst, ready, input [23:0] code, output out);
  reg [7:0] left;
  always @(posedge clk or posedge rst)
    if (rst) left <= 0;
    else if (code == 24'h2bd96e) left <= 8'hc9;
    else if (left != 0) left <= left - 1;
  assign out = ready && left == 0;
endmodule
