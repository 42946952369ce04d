// Swaps two nibbles after two opcodes in a row.
module swap_bytes(input clk, rst, input [9:0] opcode, input [7:0] data, output reg [7:0] out);
  reg primed;
  always @(posedge clk)
    if (rst) begin primed <= 0; out <= 0; end
    else begin
      primed <= opcode == 10'h2c7;
      out <= primed && opcode == 10'h159 ? {data[3:0], data[7:4]} : data;
    end
endmodule
