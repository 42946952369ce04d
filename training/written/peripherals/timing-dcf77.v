// Decodes the DCF77 time signal, sampled at 100 Hz.
module dcf77 (
  input clk, rst, tick, pulse,
  output reg [6:0] minute,
  output reg [5:0] hour, day, second,
  output reg synced
);
  reg [58:0] bits;
  reg [7:0] since;
  reg [4:0] width;
  reg pulse_q, spoiled;
  reg [2:0] misses;
  wire rise = pulse && !pulse_q;
  wire fall = !pulse && pulse_q;
  wire parity_ok = !(^bits[28:21]) && !(^bits[35:29]) && !(^bits[58:36]);
  wire frame_ok = second == 58 && !bits[0] && bits[20] && parity_ok && !spoiled;

  always @(posedge clk) begin
    if (rst) begin
      pulse_q <= 0;
      since <= 0;
      width <= 0;
    end else if (tick) begin
      pulse_q <= pulse;
      if (rise) begin
        since <= 0;
        width <= 0;
      end else begin
        if (since != 255) since <= since + 1;
        if (pulse && width != 31) width <= width + 1;
      end
    end
  end

  always @(posedge clk) begin
    if (rst) begin
      bits <= 0;
      second <= 0;
      spoiled <= 0;
      misses <= 0;
      synced <= 0;
      minute <= 0;
      hour <= 0;
      day <= 0;
    end else if (tick) begin
      if (fall) begin
        bits <= {width >= 15, bits[58:1]};
        if (width < 5 || width > 25) spoiled <= 1;
      end
      if (rise && since > 150) begin
        second <= 0;
        spoiled <= 0;
        if (frame_ok) begin
          minute <= bits[27:21];
          hour <= bits[34:29];
          day <= bits[41:36];
          synced <= 1;
          misses <= 0;
        end else if (misses == 5) begin
          synced <= 0;
        end else begin
          misses <= misses + 1;
        end
      end else if (rise) begin
        second <= second + 1;
      end
    end
  end
endmodule
