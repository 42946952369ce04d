// Servo pulses with slew limiting and a failsafe position.
module servo(
  input clk,
  input rst_n,
  input update,
  input [7:0] angle,
  output reg pulse,
  output failsafe
);
reg [19:0] t;
reg [7:0] want, now;
reg [5:0] stale;
wire frame = t == 999999;
assign failsafe = stale == 50;

always @(posedge clk)
  if (!rst_n || frame) t <= 0;
  else t <= t + 1;

always @(posedge clk)
  if (!rst_n) begin
    want <= 128;
    stale <= 0;
  end else if (update) begin
    want <= angle;
    stale <= 0;
  end else if (failsafe)
    want <= 128;
  else if (frame)
    stale <= stale + 1;

always @(posedge clk)
  if (!rst_n)
    now <= 128;
  else if (frame && now < want)
    now <= now + 1;
  else if (frame && now > want)
    now <= now - 1;

always @(posedge clk) pulse <= t < 50000 + now * 196;
endmodule
