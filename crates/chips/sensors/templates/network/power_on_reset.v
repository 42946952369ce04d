  // An FPGA's registers start at their initial values.
  reg [3:0] started = 4'd0;
  always @(posedge clk) started <= {started[2:0], 1'b1};
  wire reset = !started[3];

