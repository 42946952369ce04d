// Four-tap low-pass filter with saturation, and a delay stage that is no longer used.
module fir4(clk, reset, en, x, y);
input clk, reset, en;
input [7:0] x;
output [7:0] y;
reg [7:0] d1, d2, d3, d4, y;
wire [11:0] sum = x + {d1, 1'b0} + d1 + {d2, 1'b0} + d2 + d3 + 12'd4;
always @(posedge clk)
  if (reset) begin
    d1 <= 0; d2 <= 0; d3 <= 0; d4 <= 0; y <= 0;
  end else if (en) begin
    d1 <= x;
    d2 <= d1;
    d3 <= d2;
    d4 <= d3;
    y <= sum[11] ? 8'hff : sum[10:3];
  end
endmodule
