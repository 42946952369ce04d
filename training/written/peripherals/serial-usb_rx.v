// USB full-speed bit receiver: NRZI, unstuffing, sync and bus reset.
module usb_rx(
  input clk48, dp, dn,
  output reg [7:0] data,
  output reg valid, stuff_err,
  output reg active = 0,
  output bus_reset
);
reg [2:0] p, ones, n;
reg [1:0] m, phase;
reg [7:0] se0_time;
reg last;
wire se0 = !p[1] && !m[1];
wire b = p[1] == last;
assign bus_reset = se0_time == 120;
always @(posedge clk48) begin
  p <= {p[1:0], dp};
  m <= {m[0], dn};
  phase <= p[2] != p[1] ? 0 : phase + 1;
  if (!se0) se0_time <= 0;
  else if (!bus_reset) se0_time <= se0_time + 1;
  valid <= 0;
  stuff_err <= 0;
  if (phase == 1) begin
    last <= p[1];
    ones <= b ? ones + 1 : 0;
    if (se0)
      active <= 0;
    else if (!active) begin
      data <= {b, data[7:1]};
      n <= 0;
      if ({b, data[7:1]} == 8'h80) active <= 1;
    end else if (ones == 6)
      stuff_err <= b;
    else begin
      data <= {b, data[7:1]};
      n <= n + 1;
      valid <= n == 7;
    end
  end
end
endmodule
