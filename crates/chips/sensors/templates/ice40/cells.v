// The gates as iCE40 primitives, which synthesis leaves alone. nextpnr puts each at its BEL.
`timescale 1ns / 1fs

module laocoon_nand #(parameter PLACE = "") (input wire a, input wire enable, output wire y);
  (* keep, BEL = PLACE *) SB_LUT4 #(.LUT_INIT(16'h0FFF)) gate (.I0(1'b0), .I1(1'b0), .I2(enable), .I3(a), .O(y));
endmodule

module laocoon_inverter #(parameter PLACE = "") (input wire a, output wire y);
  (* keep, BEL = PLACE *) SB_LUT4 #(.LUT_INIT(16'h00FF)) gate (.I0(1'b0), .I1(1'b0), .I2(1'b0), .I3(a), .O(y));
endmodule

module laocoon_toggle #(parameter PLACE = "", parameter FLIP_FLOP_PLACE = "") (input wire clk, input wire on);
  wire d, q;
  (* keep, BEL = PLACE *) SB_LUT4 #(.LUT_INIT(16'h00F0)) gate (.I0(1'b0), .I1(1'b0), .I2(on), .I3(q), .O(d));
  // It shares the gate's logic cell.
  (* keep *) SB_DFF flip_flop (.C(clk), .D(d), .Q(q));
endmodule
