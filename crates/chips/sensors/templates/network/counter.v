// Counts a ring's periods. In a ripple counter only the first bit must keep up with the ring, and a pulse that is cut
// short when the ring stops costs at most one count. Clear it and read it only while the ring stands still.
`timescale 1ns / 1fs

module laocoon_counter #(
    parameter BITS = 24
) (
    input  wire            ring,
    input  wire            clear,
    output wire [BITS-1:0] count,
    output reg             overflow
);
  wire [BITS:0] carry;
  assign carry[0] = ring;

  genvar i;
  generate
    for (i = 0; i < BITS; i = i + 1) begin : stage
      // Stored inverted, so that the next stage counts on a rising edge.
      reg zero;
      always @(posedge carry[i] or posedge clear)
        if (clear) zero <= 1'b1;
        else zero <= !zero;
      assign carry[i+1] = zero;
      assign count[i] = !zero;
    end
  endgenerate

  always @(posedge carry[BITS] or posedge clear)
    if (clear) overflow <= 1'b0;
    else overflow <= 1'b1;
endmodule
