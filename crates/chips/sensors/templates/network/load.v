// The test load: flip-flops that toggle on every clock while it is on.
`timescale 1ns / 1fs

// It has no output, so synthesis must be told to keep it.
(* keep, DONT_TOUCH = "TRUE" *)
module laocoon_load (
    input wire clk,
    input wire on
);
{{toggles}}
endmodule
