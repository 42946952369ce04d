// Idle timer, clock gate and power switch sequencing.
module power_manager (
  input logic clk, rst_n, activity, allow_sleep, pgood,
  input logic [3:0] wake, wake_en,
  output logic clk_en, isolate, power, core_rst_n,
  output logic [3:0] reason
);
  typedef enum logic [2:0] {RUN, GATE, ISO, OFF, RAMP, RELEASE} state_e;
  state_e q, d;
  logic [19:0] timer;
  always_comb begin
    d = q;
    unique case (q)
      RUN: if (allow_sleep && timer == 20'd800000) d = GATE;
      GATE: if (timer == 4) d = ISO;
      ISO: d = OFF;
      OFF: if (|(wake & wake_en)) d = RAMP;
      RAMP: if (pgood && timer > 1000) d = RELEASE;
      RELEASE: if (timer == 16) d = RUN;
      default: d = RAMP;
    endcase
  end
  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      q <= RAMP;
      timer <= 0;
      reason <= 0;
    end else begin
      q <= d;
      if (q != d || (q == RUN && activity)) timer <= 0;
      else timer <= timer + 1;
      if (q == OFF) reason <= wake & wake_en;
    end
  always_ff @(posedge clk) begin
    clk_en <= q == RUN || q == RELEASE;
    isolate <= q == ISO || q == OFF || q == RAMP;
    power <= q != OFF;
    core_rst_n <= q == RUN || q == GATE || q == ISO;
  end
endmodule
