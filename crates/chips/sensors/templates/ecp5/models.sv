
module LUT4 #(parameter [15:0] INIT = 0) (input A, B, C, D, output Z);
  // Choices, unlike an index, let a disabled ring leave the unknown state.
  wire [15:0] rest = INIT >> {B, A};
  assign #(laocoon_testbench.stage_ns) Z = D ? (C ? rest[12] : rest[8]) : (C ? rest[4] : rest[0]);
endmodule

module TRELLIS_FF #(parameter CEMUX = "1") (input CLK, LSR, DI, output reg Q = 1'b0);
  always @(posedge CLK) Q <= DI && !LSR;
endmodule
