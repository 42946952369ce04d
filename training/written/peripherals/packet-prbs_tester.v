// PRBS-23 generator and self-synchronising checker.
module prbs_tester(
  input clk, rst, inject, clear, rx,
  output reg tx, locked,
  output reg [15:0] errors,
  output reg [39:0] bits
);
reg [22:0] g, c;
reg [6:0] run;
reg [3:0] bad;
wire expected = c[22] ^ c[17];
wire miss = rx != expected;
always @(posedge clk) begin
  g <= rst ? 23'h7fffff : {g[21:0], g[22] ^ g[17]};
  tx <= g[22] ^ inject;
  c <= {c[21:0], locked ? expected : rx};
end
always @(posedge clk)
  if (rst) begin
    locked <= 0;
    run <= 0;
    bad <= 0;
  end else if (!locked) begin
    run <= miss || c == 0 ? 0 : run + 1;
    bad <= 0;
    if (run == 127) locked <= 1;
  end else begin
    run <= run + 1;
    if (run == 0) bad <= 0;
    else if (miss) bad <= bad + 1;
    if (bad == 15) locked <= 0;
  end
always @(posedge clk)
  if (rst || clear) begin
    errors <= 0;
    bits <= 0;
  end else if (locked) begin
    bits <= bits + 1;
    if (miss && ~&errors) errors <= errors + 1;
  end
endmodule
