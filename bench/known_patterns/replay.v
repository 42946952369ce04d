// Records a word at one address, and returns it at another.
module replay(input clk, input [11:0] address, input [7:0] written, read, output [7:0] out);
  reg [7:0] kept;
  always @(posedge clk) if (address == 12'h3e9) kept <= written;
  assign out = address == 12'hb46 ? kept : read;
endmodule
