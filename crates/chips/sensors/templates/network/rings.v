// The rings: a NAND gate for the enable, then inverters. A further inverter taps each ring, so that the long wire to the
// multiplexer does not load its loop.
`timescale 1ns / 1fs

module laocoon_rings (
    input  wire [{{rings}}-1:0] enable,
    output wire [{{rings}}-1:0] taps
);
{{stages}}
endmodule
