// The gates as 7-series primitives, which synthesis leaves alone. laocoon.xdc puts each at its PLACE.
`timescale 1ns / 1fs

module laocoon_nand #(parameter PLACE = "") (input wire a, input wire enable, output wire y);
  (* keep, DONT_TOUCH = "TRUE" *) LUT2 #(.INIT(4'h7)) gate (.I0(a), .I1(enable), .O(y));
endmodule

module laocoon_inverter #(parameter PLACE = "") (input wire a, output wire y);
  (* keep, DONT_TOUCH = "TRUE" *) LUT1 #(.INIT(2'h1)) gate (.I0(a), .O(y));
endmodule

(* DONT_TOUCH = "TRUE" *)
module laocoon_toggle #(parameter PLACE = "", parameter FLIP_FLOP_PLACE = "") (input wire clk, input wire on);
  wire d, q;
  (* keep, DONT_TOUCH = "TRUE" *) LUT2 #(.INIT(4'h4)) gate (.I0(q), .I1(on), .O(d));
  (* keep, DONT_TOUCH = "TRUE" *) FDRE flip_flop (.C(clk), .CE(1'b1), .R(1'b0), .D(d), .Q(q));
endmodule
