#!/bin/sh
# Synthesises for {{board}} with Yosys, which YOSYS can name. build.tcl makes the bitstream, with Vivado.
set -eu
cd "$(dirname "$0")"
"${YOSYS:-yosys}" -q -l yosys.log \
  -p 'read_verilog {{sources}}; synth_xilinx -flatten -top laocoon_top; write_json synthesised.json'
