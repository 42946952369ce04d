`timescale 1ns / 1ps
`define HIGH 3
`ifdef NEVER
  not Verilog at all
`else
module dff (CK, Q, D); input CK, D; output Q; reg Q; always @ (posedge CK) Q <= D; endmodule
`endif
(* keep = "x;y" *)
module pair (.p({h, l}), y); input h, l; output y; assign y = h & ~l; endmodule
module top (clk, d, \e.n , y, z, io);
  input clk, \e.n ;
  input [`HIGH:0] d;
  output [0:3] y;
  output z;
  inout io;
  wire [1:0] w, v = {2{d[0]}} ^ 2'b10; /* two wires */
  supply1 vdd;
  reg held;
  pair #() p0 (.p(d[3:2]), .y(w[0])), p1 (d[1:0], w[1]);
  nand #(1, 2) (n, w[0], w[1], vdd);
  not (strong0, strong1) pair_of[1:0] (y[0:1], v);
  bufif1 drive (io, n, \e.n );
  dff store (clk, q, n);
  sdffs1 \scan/reg  (.DIN(q), .SDIN(d[0]), .SSEL(1'b0), .CLK(clk), .Q(y[2]), .QN());
  sky130_fd_sc_hd__a21oi_2 g (.A1(io), .A2(q), .B1(held), .Y(z), .VPWR(vdd));
  always @* if (!n) held <= q;
  assign y[3] = \e.n  ? &d : d[1:0] != 2'h2 || !w;
  specify (clk => z) = 1; endspecify
endmodule
