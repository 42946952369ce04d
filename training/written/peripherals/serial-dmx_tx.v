// DMX512 transmitter: break, start code and 512 slots.
module dmx_tx(
  input clk, rst, enable,
  input [7:0] level,
  output reg [9:0] slot,
  output reg line
);
reg [7:0] div;
reg [4:0] n;
reg [10:0] sh;
reg sending;
wire tick = div == 199;
always @(posedge clk)
  if (rst || tick) div <= 0;
  else div <= div + 1;
always @(posedge clk)
  if (rst || !enable) begin
    line <= 1;
    sending <= 0;
    n <= 0;
  end else if (tick) begin
    n <= n + 1;
    if (!sending) begin
      line <= n >= 25;
      if (n == 28) begin
        sending <= 1;
        sh <= 11'h600;
        slot <= 0;
        n <= 0;
      end
    end else begin
      line <= sh[0];
      sh <= sh >> 1;
      if (n == 10) begin
        n <= 0;
        sh <= {2'b11, level, 1'b0};
        slot <= slot + 1;
        if (slot == 512) sending <= 0;
      end
    end
  end
endmodule
