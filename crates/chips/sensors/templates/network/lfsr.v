// Patterns for the host, from the taps 32, 22, 2 and 1 of a maximal sequence. Bits past 32 only shift.
`timescale 1ns / 1fs

module laocoon_lfsr #(
    parameter BITS = 32
) (
    input  wire            clk,
    input  wire            restart,
    output reg  [BITS-1:0] pattern
);
  wire feedback = pattern[31] ^ pattern[21] ^ pattern[1] ^ pattern[0];

  always @(posedge clk)
    if (restart) pattern <= 32'h9E3779B9;
    else pattern <= {pattern[BITS-2:0], feedback};
endmodule
