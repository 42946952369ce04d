# The pins of {{board}}.
set_property -dict {PACKAGE_PIN {{clock_pin}} IOSTANDARD LVCMOS33} [get_ports clk]
set_property -dict {PACKAGE_PIN {{rx_pin}} IOSTANDARD LVCMOS33} [get_ports rx]
set_property -dict {PACKAGE_PIN {{tx_pin}} IOSTANDARD LVCMOS33} [get_ports tx]
set_property CONFIG_VOLTAGE 3.3 [current_design]
set_property CFGBVS VCCO [current_design]

create_clock -name clk -period {{clock_ns}} [get_ports clk]
set_false_path -from [get_ports rx]
set_false_path -to [get_ports tx]

# The loops are meant, and every ring enters its gates by the same pins.
set_property ALLOW_COMBINATORIAL_LOOPS TRUE [get_nets -of_objects [get_pins sensors/rings/ro*_stage*/gate/O]]
set_property LOCK_PINS {I0:A6 I1:A5} [get_cells sensors/rings/ro*_stage0/gate]
set_property LOCK_PINS {I0:A6} [get_cells sensors/rings/ro*/gate -filter {REF_NAME == LUT1}]

# BEL must be set before LOC.
{{places}}
