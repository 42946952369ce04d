// The whole chip: the sensors, and a pattern generator that keeps the host design busy.
`timescale 1ns / 1fs

module laocoon_top (
    input  wire clk,
{{reset_port}}
    input  wire rx,
    output wire tx
);
{{power_on_reset}}
  wire restart;
  laocoon_sensors sensors (.clk(clk), .reset(reset), .rx(rx), .tx(tx), .restart(restart));

  (* keep, dont_touch = "true" *) wire [{{pattern_bits}}-1:0] pattern;
  laocoon_lfsr #(.BITS({{pattern_bits}})) lfsr (.clk(clk), .restart(restart), .pattern(pattern));
{{host}}
endmodule
