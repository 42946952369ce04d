// PI heater control with time-proportioned output and a sensor check.
module thermostat (
  input logic clk, rst_n, sample,
  input logic [9:0] setpoint, measured,
  output logic heater, sensor_fault
);
  logic signed [17:0] integral, drive;
  logic signed [10:0] error;
  logic [7:0] duty;
  logic [23:0] cycle;
  logic [2:0] implausible;
  assign error = $signed({1'b0, setpoint}) - $signed({1'b0, measured});
  assign drive = error * 8 + (integral >>> 6);
  assign heater = !sensor_fault && cycle[23:16] < duty;

  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      integral <= 0;
      duty <= 0;
      cycle <= 0;
    end else begin
      cycle <= cycle + 1;
      if (sample) begin
        if (drive < 0) duty <= 0;
        else if (drive > 255) duty <= 255;
        else begin
          duty <= drive[7:0];
          integral <= integral + error;
        end
      end
    end

  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      implausible <= 0;
      sensor_fault <= 0;
    end else if (sample) begin
      implausible <= measured == 0 || measured == '1 ? implausible + 1 : 0;
      if (implausible == 5) sensor_fault <= 1;
    end
endmodule
