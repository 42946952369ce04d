// Round-robin arbiter with a limit on tenure.
module rr_arbiter #(parameter int N = 4, LIMIT = 64) (
  input logic clk,
  input logic rst_n,
  input logic [N-1:0] req,
  input logic [N-1:0] lock,
  output logic [N-1:0] gnt
);
  logic [$clog2(N)-1:0] owner, pick, k;
  logic [7:0] tenure;
  logic found, keep;

  always_comb begin
    found = 1'b0;
    pick = owner;
    for (int i = 1; i <= N; i++) begin
      k = owner + i;
      if (!found && req[k]) begin
        found = 1'b1;
        pick = k;
      end
    end
  end
  assign keep = |(gnt & req) && (tenure != LIMIT || |(gnt & lock));

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      owner <= '0;
      gnt <= '0;
      tenure <= '0;
    end else if (keep) begin
      if (tenure != LIMIT)
        tenure <= tenure + 1;
    end else begin
      owner <= pick;
      gnt <= N'(found) << pick;
      tenure <= '0;
    end
  end
endmodule
