// Blocks a request after an address has been written many times.
module event_counter(input clk, rst, write, request, input [15:0] address, output granted);
  reg [9:0] count;
  always @(posedge clk or posedge rst)
    if (rst) count <= 0;
    else if (write && address == 16'h4e72) count <= count + 1;
  assign granted = request & ~count[9];
endmodule
