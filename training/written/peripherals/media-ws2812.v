// Driver for a strip of WS2812 LEDs.
module ws2812 #(parameter LEDS = 60) (
  input clk, rst,
  input [23:0] grb,
  output reg [7:0] index,
  output reg dout
);
reg [11:0] t;
reg [4:0] n;
reg [23:0] sh;
reg latching;
always @(posedge clk) begin
  t <= t + 1;
  if (rst) begin
    latching <= 1; t <= 0; index <= 0; dout <= 0;
  end else if (latching) begin
    if (t == 4000) begin
      latching <= 0;
      t <= 0;
      sh <= grb;
      n <= 23;
      index <= 1;
    end
  end else begin
    dout <= t < (sh[23] ? 40 : 20);
    if (t == 62) begin
      t <= 0;
      if (n != 0) begin
        n <= n - 1;
        sh <= sh << 1;
      end else if (index == LEDS) begin
        latching <= 1;
        index <= 0;
      end else begin
        sh <= grb;
        n <= 23;
        index <= index + 1;
      end
    end
  end
end
endmodule
