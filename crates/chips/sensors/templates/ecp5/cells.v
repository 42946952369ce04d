// The gates as ECP5 primitives, which synthesis leaves alone. nextpnr puts each at its BEL.
`timescale 1ns / 1fs

module laocoon_nand #(parameter PLACE = "") (input wire a, input wire enable, output wire y);
  (* keep, BEL = PLACE *) LUT4 #(.INIT(16'h0FFF)) gate (.A(1'b0), .B(1'b0), .C(enable), .D(a), .Z(y));
endmodule

module laocoon_inverter #(parameter PLACE = "") (input wire a, output wire y);
  (* keep, BEL = PLACE *) LUT4 #(.INIT(16'h00FF)) gate (.A(1'b0), .B(1'b0), .C(1'b0), .D(a), .Z(y));
endmodule

module laocoon_toggle #(parameter PLACE = "", parameter FLIP_FLOP_PLACE = "") (input wire clk, input wire on);
  wire d, q;
  (* keep, BEL = PLACE *) LUT4 #(.INIT(16'h00F0)) gate (.A(1'b0), .B(1'b0), .C(on), .D(q), .Z(d));
  (* keep, BEL = FLIP_FLOP_PLACE *) TRELLIS_FF #(.CEMUX("1")) flip_flop (.CLK(clk), .LSR(1'b0), .DI(d), .Q(q));
endmodule
