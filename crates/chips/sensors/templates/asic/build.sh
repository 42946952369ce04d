#!/bin/sh
# Synthesises to generic gates with Yosys, which YOSYS can name. Your own flow takes laocoon.sdc and laocoon.def too.
set -eu
cd "$(dirname "$0")"
"${YOSYS:-yosys}" -q -l yosys.log \
  -p 'read_verilog {{sources}}; synth -flatten -top laocoon_top; write_json synthesised.json'
