// Fan controller: temperature curve, PWM, tachometer and stall alarm.
module fan_control(
  input clk, rst, tach,
  input [7:0] temp,
  output reg pwm, stalled, shutdown,
  output reg [9:0] speed
);
reg [24:0] second;
reg [9:0] pulses;
reg [7:0] duty, target;
reg [2:0] t;
reg [1:0] quiet;
always @* begin
  if (temp < 40) target = 64;
  else if (temp < 80) target = 64 + (temp - 40) * 4;
  else target = 255;
end
always @(posedge clk) begin
  t <= {t[1:0], tach};
  pwm <= stalled || second[9:2] < duty;
  if (rst) begin
    {second, pulses, quiet, stalled, shutdown, speed} <= 0;
    duty <= 255;
  end else begin
    second <= second + 1;
    if (t[2:1] == 1) pulses <= pulses + 1;
    if (second[17:0] == 0) begin
      if (duty < target) duty <= duty + 1;
      if (duty > target) duty <= duty - 1;
    end
    if (second == 24999999) begin
      second <= 0;
      speed <= pulses;
      pulses <= 0;
      if (pulses != 0) quiet <= 0;
      else if (quiet != 3) quiet <= quiet + 1;
      stalled <= quiet == 3;
    end
    if (temp >= 110) shutdown <= 1;
  end
end
endmodule
