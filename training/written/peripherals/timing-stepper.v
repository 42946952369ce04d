// Stepper driver with position count and idle current cut.
module stepper(
  input clk, rst, limit_sw,
  input signed [15:0] target,
  input [17:0] interval,
  output reg [3:0] coils,
  output reg signed [15:0] position
);
reg [17:0] t;
reg [24:0] still;
reg [1:0] phase;
wire moving = position != target;
always @(posedge clk)
  if (rst) begin
    t <= 0;
    phase <= 0;
    position <= 0;
  end else if (t < interval)
    t <= t + 1;
  else if (moving) begin
    t <= 0;
    if (target > position) begin
      position <= position + 1;
      phase <= phase + 1;
    end else if (!limit_sw) begin
      position <= position - 1;
      phase <= phase - 1;
    end
  end
always @(posedge clk)
  if (rst || moving) still <= 0;
  else if (!still[24]) still <= still + 1;
always @(posedge clk)
  if (still[24]) coils <= 0;
  else case (phase)
    0: coils <= 4'b0011;
    1: coils <= 4'b0110;
    2: coils <= 4'b1100;
    3: coils <= 4'b1001;
  endcase
endmodule
