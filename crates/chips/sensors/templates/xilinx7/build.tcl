# Builds laocoon.bit for {{board}}:  vivado -mode batch -source build.tcl
cd [file dirname [file normalize [info script]]]
read_verilog [list {{sources}}]
synth_design -top laocoon_top -part {{part}} -flatten_hierarchy none
read_xdc laocoon.xdc
opt_design
place_design
route_design

# Vivado only warns of a constraint that it could not apply.
set fixed [get_cells -hierarchical -filter {NAME =~ sensors/*/gate && IS_LOC_FIXED && IS_BEL_FIXED}]
if {[llength $fixed] != {{fixed_gates}}} {
  error "Only [llength $fixed] of the {{fixed_gates}} gates of the rings and the load are where laocoon.xdc puts them"
}

report_timing_summary -file timing.txt
write_bitstream -force laocoon.bit
