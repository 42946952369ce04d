// Successive-approximation control with averaging and a window alarm.
module sar_adc (
  input clk, rst_n, start, continuous, comparator, clear,
  input [1:0] average,
  input [9:0] low_limit, high_limit,
  output reg sample,
  output [9:0] dac,
  output reg [9:0] result,
  output reg done, alarm
);
  localparam IDLE = 3'd0, TRACK = 3'd1, CONVERT = 3'd2, ADD = 3'd3, REPORT = 3'd4;
  reg [2:0] state, state_next, t;
  reg [9:0] code, trial;
  reg [12:0] sum;
  reg [3:0] n;
  assign dac = code | trial;

  always @(*) begin
    state_next = state;
    sample = 0;
    case (state)
      IDLE: if (start || continuous) state_next = TRACK;
      TRACK: begin
        sample = 1;
        if (t == 5) state_next = CONVERT;
      end
      CONVERT: if (trial[0]) state_next = ADD;
      ADD: state_next = n + 1 == 1 << average ? REPORT : TRACK;
      default: state_next = IDLE;
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= IDLE;
      t <= 0;
      code <= 0;
      trial <= 0;
      sum <= 0;
      n <= 0;
      result <= 0;
      done <= 0;
      alarm <= 0;
    end else begin
      state <= state_next;
      t <= sample ? t + 1 : 0;
      done <= state == REPORT;
      case (state)
        IDLE: begin
          sum <= 0;
          n <= 0;
        end
        TRACK: begin
          code <= 0;
          trial <= 10'h200;
        end
        CONVERT: begin
          if (comparator) code <= dac;
          trial <= trial >> 1;
        end
        ADD: begin
          sum <= sum + code;
          n <= n + 1;
        end
        default: result <= sum >> average;
      endcase
      if (done && (result < low_limit || result > high_limit)) alarm <= 1;
      else if (clear) alarm <= 0;
    end
  end
endmodule
