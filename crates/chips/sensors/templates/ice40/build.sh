#!/bin/sh
# Builds laocoon.bin for {{board}}. YOSYS, NEXTPNR and PACK can name other programs.
set -eu
cd "$(dirname "$0")"
"${YOSYS:-yosys}" -q -l yosys.log -p 'read_verilog {{sources}}; synth_ice40 -top laocoon_top -json synthesised.json'
"${NEXTPNR:-nextpnr-ice40}" -q -l nextpnr.log {{part}} --ignore-loops \
  --json synthesised.json --pcf laocoon.pcf --write placed.json --asc laocoon.asc
"${PACK:-icepack}" laocoon.asc laocoon.bin
