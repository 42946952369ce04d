
  wire [{{output_bits}}-1:0] outputs;
  laocoon_design host (.clk(clk), .restart(restart), .pattern(pattern), .outputs(outputs));

  // The outputs lead to no pin, so synthesis must be told to keep the logic behind them.
  (* keep, dont_touch = "true" *) reg [{{output_bits}}-1:0] observed;
  always @(posedge clk) observed <= outputs;
