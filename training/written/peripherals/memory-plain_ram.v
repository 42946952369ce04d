// Single-port synchronous RAM.
module plain_ram(clk, cs, we, addr, data_in, data_out);
input clk, cs, we;
input [7:0] addr, data_in;
output [7:0] data_out;
reg [7:0] data_out;
reg [7:0] mem [0:255];
always @(posedge clk)
  if (cs && we) mem[addr] <= data_in;
always @(posedge clk)
  if (cs && !we) data_out <= mem[addr];
endmodule
