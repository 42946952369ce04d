#!/bin/sh
# Builds laocoon.bit for {{board}}. YOSYS, NEXTPNR and PACK can name other programs.
set -eu
cd "$(dirname "$0")"
"${YOSYS:-yosys}" -q -l yosys.log -p 'read_verilog {{sources}}; synth_ecp5 -top laocoon_top -json synthesised.json'
"${NEXTPNR:-nextpnr-ecp5}" -q -l nextpnr.log {{part}} --ignore-loops \
  --json synthesised.json --lpf laocoon.lpf --write placed.json --textcfg laocoon.config
"${PACK:-ecppack}" laocoon.config laocoon.bit
