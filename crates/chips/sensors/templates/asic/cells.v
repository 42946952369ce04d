// The gates as modules that synthesis must not open. Put your library's cells in them. laocoon.def gives their places.
`timescale 1ns / 1fs

`ifdef SYNTHESIS
`define LAOCOON_DELAY
`else
`define LAOCOON_DELAY #(laocoon_testbench.stage_ns)
`endif

(* keep_hierarchy *)
module laocoon_nand (input wire a, input wire enable, output wire y);
  assign `LAOCOON_DELAY y = !(a && enable);
endmodule

(* keep_hierarchy *)
module laocoon_inverter (input wire a, output wire y);
  assign `LAOCOON_DELAY y = !a;
endmodule

(* keep, keep_hierarchy *)
module laocoon_toggle (input wire clk, input wire on);
  (* keep *) reg q;
  always @(posedge clk) q <= on && !q;
endmodule
