// The design {{name}} as gates. Its clocks are clk, its resets follow restart, and pattern drives its other inputs.
`timescale 1ns / 1fs

module laocoon_design (
    input  wire clk,
    input  wire restart,
    input  wire [{{pattern_bits}}-1:0] pattern,
    output wire [{{output_bits}}-1:0] outputs
);
{{body}}
endmodule
