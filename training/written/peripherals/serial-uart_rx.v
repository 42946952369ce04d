// UART receiver, 16x oversampling, with framing and overrun flags.
module uart_rx(clk, rst_n, tick, rxd, rd, data, ready, ferr, overrun);
input clk, rst_n, tick, rxd, rd;
output reg [7:0] data;
output reg ready, ferr, overrun;
reg [1:0] sync;
reg [3:0] sample, bitn;
reg [7:0] sh;
reg busy;
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    sync <= 2'b11; sample <= 0; bitn <= 0; sh <= 0;
    busy <= 0; data <= 0; ready <= 0; ferr <= 0; overrun <= 0;
  end else begin
    sync <= {sync[0], rxd};
    if (rd) begin
      ready <= 0;
      overrun <= 0;
    end
    if (!busy) begin
      sample <= 0;
      bitn <= 0;
      busy <= !sync[1];
    end else if (tick) begin
      sample <= sample + 1;
      if (sample == 7) begin
        bitn <= bitn + 1;
        if (bitn == 0 && sync[1])
          busy <= 0;
        else if (bitn == 9) begin
          busy <= 0;
          data <= sh;
          ready <= 1;
          ferr <= !sync[1];
          if (ready && !rd) overrun <= 1;
        end else
          sh <= {sync[1], sh[7:1]};
      end
    end
  end
endmodule
