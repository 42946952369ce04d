// Seconds and nanoseconds clock with rate trim and event stamps.
module ptp_clock (
  input logic clk, rst, set, event_in, stamp_read,
  input logic [31:0] set_sec, step,
  output logic [31:0] sec,
  output logic [29:0] ns,
  output logic [61:0] stamp,
  output logic pps, stamp_valid
);
  localparam int BILLION = 1_000_000_000;
  logic [23:0] frac;
  wire [53:0] sum = {ns, frac} + step;
  always_ff @(posedge clk) begin
    if (rst || set) begin
      sec <= rst ? '0 : set_sec;
      ns <= '0;
      frac <= '0;
      pps <= 1'b0;
    end else begin
      frac <= sum[23:0];
      if (sum[53:24] >= BILLION) begin
        ns <= sum[53:24] - BILLION;
        sec <= sec + 1;
        pps <= 1'b1;
      end else begin
        ns <= sum[53:24];
        if (ns > BILLION / 10) pps <= 1'b0;
      end
    end
  end
  always_ff @(posedge clk) begin
    if (rst || stamp_read)
      stamp_valid <= 1'b0;
    else if (event_in && !stamp_valid) begin
      stamp <= {sec, ns};
      stamp_valid <= 1'b1;
    end
  end
endmodule
