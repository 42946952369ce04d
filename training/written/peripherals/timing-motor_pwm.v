// Centre-aligned PWM with dead time and a latched fault.
module motor_pwm(
  input clk, rst, enable, fault_n, clear,
  input [11:0] period, duty,
  input [5:0] dead,
  output hi, lo,
  output reg tripped
);
reg [11:0] cnt, shadow;
reg [5:0] gap;
reg down, raw;
wire on = enable && !tripped && gap == 0;
assign hi = on & raw;
assign lo = on & ~raw;
always @(posedge clk)
  if (rst || !enable) begin
    cnt <= 0;
    down <= 0;
    shadow <= 0;
  end else if (down) begin
    cnt <= cnt - 1;
    if (cnt == 1) begin
      down <= 0;
      shadow <= duty;
    end
  end else begin
    cnt <= cnt + 1;
    if (cnt >= period) down <= 1;
  end
always @(posedge clk) begin
  raw <= cnt < shadow;
  if (rst || raw != (cnt < shadow))
    gap <= dead;
  else if (gap != 0)
    gap <= gap - 1;
end
always @(posedge clk)
  if (rst) tripped <= 0;
  else if (!fault_n) tripped <= 1;
  else if (clear) tripped <= 0;
endmodule
