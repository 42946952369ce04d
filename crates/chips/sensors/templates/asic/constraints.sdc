create_clock -name clk -period {{clock_ns}} [get_ports clk]
set_false_path -from [get_ports rx]
set_false_path -to [get_ports tx]

# The rings are neither timed nor optimised.
set_false_path -through [get_pins sensors/rings/ro*_stage0/y]
set_dont_touch [get_cells sensors/rings/ro*]
{{keep_load}}
