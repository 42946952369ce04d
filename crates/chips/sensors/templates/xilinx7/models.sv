
module LUT1 #(parameter [1:0] INIT = 0) (input I0, output O);
  assign #(laocoon_testbench.stage_ns) O = INIT[I0];
endmodule

module LUT2 #(parameter [3:0] INIT = 0) (input I0, I1, output O);
  // Choices, unlike an index, let a disabled ring leave the unknown state.
  assign #(laocoon_testbench.stage_ns) O = I1 ? (I0 ? INIT[3] : INIT[2]) : (I0 ? INIT[1] : INIT[0]);
endmodule

module FDRE (input C, CE, R, D, output reg Q = 1'b0);
  always @(posedge C) Q <= !R && (CE ? D : Q);
endmodule
