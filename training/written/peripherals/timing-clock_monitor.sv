// Checks a clock's frequency against a reference.
module clock_monitor (
  input logic ref_clk, mon_clk, rst_n, enable,
  input logic [11:0] lo, hi,
  output logic good, lost
);
  logic [2:0] div, sync;
  logic [11:0] window, edges;
  logic [1:0] streak;
  assign good = streak == 3;

  always_ff @(posedge mon_clk or negedge rst_n)
    if (!rst_n) div <= '0;
    else div <= div + 1'b1;

  always_ff @(posedge ref_clk or negedge rst_n)
    if (!rst_n) begin
      sync <= '0;
      window <= '0;
      edges <= '0;
      streak <= '0;
      lost <= 1'b0;
    end else begin
      sync <= {sync[1:0], div[2]};
      if (enable) begin
        window <= window + 1'b1;
        if (window == '1) begin
          edges <= '0;
          if (edges >= lo && edges <= hi) begin
            if (!good) streak <= streak + 1'b1;
          end else begin
            streak <= '0;
            lost <= lost | good;
          end
        end else if (^sync[2:1]) begin
          edges <= edges + 1'b1;
        end
      end
    end
endmodule
