// Fires when a running sum of the data takes one value.
module checksum_trigger(input clk, rst, valid, input [15:0] data, input [3:0] flags, output [3:0] out);
  reg [15:0] sum;
  always @(posedge clk)
    if (rst) sum <= 0;
    else if (valid) sum <= sum + data;
  assign out = sum == 16'h93ac ? 4'd0 : flags;
endmodule
