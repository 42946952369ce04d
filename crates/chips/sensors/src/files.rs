//! Which files a network has, and what goes into their templates.

use itertools::Itertools;

use crate::board::Target;
use crate::capture::PROTOCOL;
use crate::constraints::{def_regions, xdc_places};
use crate::host::Host;
use crate::network::Network;
use crate::template::{Values, template};
use crate::verilog;

const LFSR_BITS: usize = 32;

pub struct File {
    pub name: &'static str,
    pub text: String,
}

/// A file's name and its template.
type Source = (&'static str, &'static str);

const COMMON: [Source; 7] = [
    ("laocoon_top.v", template!("network/top.v")),
    ("laocoon_sensors.v", template!("network/sensors.v")),
    ("laocoon_rings.v", template!("network/rings.v")),
    ("laocoon_counter.v", template!("network/counter.v")),
    ("laocoon_framer.v", template!("network/framer.v")),
    ("laocoon_uart.v", template!("network/uart.v")),
    ("laocoon_lfsr.v", template!("network/lfsr.v")),
];

fn sources_for(target: Target) -> &'static [Source] {
    match target {
        Target::Xilinx7 => &[
            ("laocoon_cells.v", template!("xilinx7/cells.v")),
            ("laocoon.xdc", template!("xilinx7/constraints.xdc")),
            ("build.sh", template!("xilinx7/build.sh")),
            ("build.tcl", template!("xilinx7/build.tcl")),
        ],
        Target::Ice40 => &[
            ("laocoon_cells.v", template!("ice40/cells.v")),
            ("laocoon.pcf", template!("ice40/constraints.pcf")),
            ("build.sh", template!("ice40/build.sh")),
        ],
        Target::Ecp5 => &[
            ("laocoon_cells.v", template!("ecp5/cells.v")),
            ("laocoon.lpf", template!("ecp5/constraints.lpf")),
            ("build.sh", template!("ecp5/build.sh")),
        ],
        Target::Asic => &[
            ("laocoon_cells.v", template!("asic/cells.v")),
            ("laocoon.sdc", template!("asic/constraints.sdc")),
            ("laocoon.def", template!("asic/regions.def")),
            ("build.sh", template!("asic/build.sh")),
        ],
    }
}

/// For the test bench.
fn models_for(target: Target) -> &'static str {
    match target {
        Target::Xilinx7 => template!("xilinx7/models.sv"),
        Target::Ice40 => template!("ice40/models.sv"),
        Target::Ecp5 => template!("ecp5/models.sv"),
        Target::Asic => "",
    }
}

impl Network {
    /// The Verilog, constraints, scripts, test bench and positions. No script or constraint holds a name of the user's.
    pub fn files(&self, host: Option<&Host>) -> Vec<File> {
        let mut sources = COMMON.to_vec();
        if self.load.is_some() {
            sources.push(("laocoon_load.v", template!("network/load.v")));
        }
        if host.is_some() {
            sources.push(("laocoon_design.v", template!("network/design.v")));
        }
        sources.extend(sources_for(self.circuit.board.target));
        sources.push(("laocoon.tb.sv", template!("network/testbench.sv")));

        let mut values = Values::default();
        values.set("sources", sources.iter().map(|(name, _)| name).filter(|name| name.ends_with(".v")).join(" "));
        self.describe_circuit(&mut values);
        self.describe_target(&mut values);
        self.describe_load(&mut values);
        describe_host(host, &mut values);

        let filled = sources.into_iter().map(|(name, template)| File { name, text: values.fill(template) });
        filled.chain([File { name: "positions.csv", text: self.positions_table() }]).collect()
    }

    fn positions_table(&self) -> String {
        let rows = self.rings.iter().map(|it| format!("{},{},{}\n", it.ring, it.position[0], it.position[1]));
        format!("ring,x,y\n{}", rows.format(""))
    }

    fn describe_circuit(&self, values: &mut Values) {
        let circuit = &self.circuit;
        values.set("protocol", PROTOCOL);
        values.set("rings", self.rings.len());
        values.set("stage_count", circuit.stages);
        values.set("stages", verilog::rings(self));
        let toggles = self.load.as_ref().map_or(0, |load| load.flip_flops);
        values.set("fixed_gates", self.rings.len() * circuit.gates_per_ring() + toggles);
        values.set("counter_bits", circuit.counter_bits);
        values.set("clock_hz", circuit.clock_hz());
        values.set("clock_mhz", circuit.clock_mhz);
        values.set("clock_ns", format_args!("{:.3}", 1000.0 / circuit.clock_mhz));
        values.set("window_cycles", circuit.window_cycles());
        values.set("settle_cycles", circuit.settle_cycles());
        values.set("baud", circuit.baud);
        values.set("bit_cycles", circuit.bit_cycles());
        for (name, pin) in ["clock_pin", "rx_pin", "tx_pin"].into_iter().zip(&circuit.pins) {
            values.set(name, pin);
        }
    }

    fn describe_target(&self, values: &mut Values) {
        let board = self.circuit.board;
        values.set("board", format_args!("the {}", board.about));
        values.set("part", board.part);
        values.set("models", models_for(board.target));
        if board.target == Target::Xilinx7 {
            values.set("places", xdc_places(self));
        }
        if board.target == Target::Asic {
            let regions = def_regions(self);
            values.set("region_count", regions.len());
            values.set("regions", regions.iter().map(|it| &it.region).join(""));
            values.set("groups", regions.iter().map(|it| &it.group).join(""));
            values.set("reset_port", "    input  wire reset,");
            values.set("reset_connection", ".reset(reset), ");
            values.set("power_on_reset", "");
        } else {
            values.set("reset_port", "");
            values.set("reset_connection", "");
            values.set("power_on_reset", template!("network/power_on_reset.v"));
        }
    }

    fn describe_load(&self, values: &mut Values) {
        values.set("has_load", u8::from(self.load.is_some()));
        let Some(load) = &self.load else {
            values.set("load", "");
            values.set("keep_load", "");
            values.set("ring_nearest_load", 0);
            return;
        };
        values.set("load", "  laocoon_load load (.clk(clk), .on(load_on));");
        values.set("keep_load", "set_dont_touch [get_cells sensors/load/toggle*]");
        values.set("toggles", verilog::toggles(self, load));
        values.set("ring_nearest_load", crate::layout::nearest(&self.positions(), load.position) + 1);
    }
}

fn describe_host(host: Option<&Host>, values: &mut Values) {
    values.set("pattern_bits", host.map_or(0, |host| host.driven_inputs).max(LFSR_BITS));
    let Some(host) = host else { return values.set("host", "") };
    values.set("name", crate::host::quoted(&host.top));
    values.set("body", &host.body);
    values.set("output_bits", host.outputs);
    let instance = values.fill(template!("network/host.v"));
    values.set("host", instance);
}
