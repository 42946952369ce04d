
module SB_LUT4 #(parameter [15:0] LUT_INIT = 0) (input I0, I1, I2, I3, output O);
  // Choices, unlike an index, let a disabled ring leave the unknown state.
  wire [15:0] rest = LUT_INIT >> {I1, I0};
  assign #(laocoon_testbench.stage_ns) O = I3 ? (I2 ? rest[12] : rest[8]) : (I2 ? rest[4] : rest[0]);
endmodule

module SB_DFF (input C, D, output reg Q = 1'b0);
  always @(posedge C) Q <= D;
endmodule
