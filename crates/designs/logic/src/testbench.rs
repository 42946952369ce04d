//! A testbench that applies a stimulus with the simulator's own timing.

use std::io::{self, Write};

use itertools::Itertools;
use laocoon_netlist::{Direction, GateId, NetId, Origin, VerilogWriter, identifier, write_list};

use crate::simulate::Stimulus;
use crate::structure::Controls;

/// Changes of one net in one instant that only an oscillator makes.
const OSCILLATION: usize = 64;

/// Something inside the design for a testbench to watch or to set.
#[derive(Clone, Copy, Debug)]
pub enum Probe {
    /// Prints `FIRED n` in the first cycle `n` in which the net is 1.
    Trigger(NetId),
    /// The same, for a trigger that is on when the net is 0.
    LowTrigger(NetId),
    /// Prints `OSCILLATING n` and stops once the net keeps changing, which would hang a simulation with no delays.
    Oscillator(NetId),
    /// Sets one of a gate's stored bits as a cycle begins.
    Load { cycle: usize, gate: GateId, state: usize, level: bool },
}

/// Prints `CYCLE n OUTPUTS bits` for each cycle, with the bits in the order of
/// [`Netlist::outputs`](laocoon_netlist::Netlist::outputs). Defining `NO_PROBES` makes it fit any design with the same
/// ports.
pub struct Testbench<'a> {
    pub writer: &'a VerilogWriter<'a>,
    pub controls: &'a Controls,
    pub stimulus: &'a Stimulus,
    pub probes: &'a [Probe],
    /// Whether the design itself follows, flattened.
    pub holds_design: bool,
}

impl Testbench<'_> {
    /// With models of the library cells.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.module(out)?;
        if self.holds_design {
            writeln!(out, "\n`ifndef NO_DESIGN")?;
            self.writer.design(out)?;
            writeln!(out, "`endif")?;
        }
        writeln!(out, "\n`ifndef NO_CELL_MODELS")?;
        self.writer.cell_models(out)?;
        writeln!(out, "`endif")
    }

    fn module(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { controls, stimulus, probes, .. } = *self;
        let [inputs, outputs] = [self.writer.netlist().inputs().count(), self.writer.netlist().outputs().count()];
        let last_input = inputs.max(1) - 1;
        let last_output = outputs.max(1) - 1;
        let literal = |bits: &mut dyn Iterator<Item = bool>| {
            let digits: Vec<_> =
                bits.chain([false]).take(last_input + 1).map(|bit| if bit { '1' } else { '0' }).collect();
            // Simulators limit the length of a token.
            format!(
                "{{{}}}",
                digits.chunks(1024).map(|part| format!("{}'b{}", part.len(), String::from_iter(part))).join(", ")
            )
        };
        let is_clock = |input| controls.clocks.iter().any(|clock| clock.input == input);
        writeln!(out, "module laocoon_testbench;")?;
        writeln!(out, "  localparam [0:{last_input}] CLOCKS = {};", literal(&mut (0..inputs).map(is_clock)))?;
        writeln!(out, "  reg [0:{last_input}] in;\n  wire [0:{last_output}] out;\n  integer cycle = 0;")?;
        self.design_under_test(out)?;
        writeln!(out, "  event sampled;\n`ifndef NO_PROBES")?;
        for (index, probe) in probes.iter().enumerate() {
            match *probe {
                Probe::Trigger(net) | Probe::LowTrigger(net) => writeln!(
                    out,
                    "  reg fired{index} = 0;\n  always @(sampled) if (dut.{} === 1'b{} && !fired{index}) begin\n    \
                     fired{index} = 1;\n    $display(\"FIRED %0d\", cycle);\n  end",
                    self.writer.net_name(net),
                    u8::from(matches!(probe, Probe::Trigger(_)))
                )?,
                Probe::Oscillator(net) => writeln!(
                    out,
                    "  integer changes{index} = 0;\n  always @(sampled) changes{index} = 0;\n  always @(dut.{0}) begin\n    \
                     changes{index} = changes{index} + 1;\n    if (changes{index} == {OSCILLATION}) begin\n      \
                     $display(\"OSCILLATING %0d\", cycle);\n      force dut.{0} = 0;\n      $finish(0);\n    end\n  end",
                    self.writer.net_name(net)
                )?,
                Probe::Load { cycle, gate, state, level } => writeln!(
                    out,
                    "  initial #(4 * {cycle}) dut.{} = 1'b{}; // A jump, in cycle {cycle}.",
                    self.stored_name(gate, state),
                    u8::from(level)
                )?,
            }
        }
        writeln!(out, "`endif\n  task step(input [0:{last_input}] values);\n    begin\n      in = values & ~CLOCKS;")?;
        writeln!(
            out,
            "      #1 $display(\"CYCLE %0d OUTPUTS %b\", cycle, out);\n      -> sampled;\n      #1 in = in | CLOCKS;"
        )?;
        writeln!(out, "      #1 in = in & ~CLOCKS;\n      #1 cycle = cycle + 1;\n    end\n  endtask\n  initial begin")?;
        for cycle in &stimulus.cycles {
            writeln!(out, "    step({});", literal(&mut cycle.iter().copied().take(inputs)))?;
        }
        writeln!(out, "    $finish(0);\n  end\nendmodule")
    }

    /// The variable that holds one of a gate's stored bits, in the written design and cell models.
    fn stored_name(&self, gate: GateId, state: usize) -> String {
        let instance = identifier(self.writer.gate_name(gate));
        match self.writer.netlist().cell_of(gate).origin {
            Origin::Design => format!("{instance}.Q"),
            _ => format!("{instance}.stored${state}"),
        }
    }

    fn design_under_test(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut inputs = 0;
        let mut outputs = 0;
        let mut connections = Vec::new();
        for (port, name) in self.writer.netlist().ports().iter().zip(self.writer.port_names()) {
            let take = |bus: &str, used: &mut usize| {
                *used += port.nets.len();
                let bits = (*used - port.nets.len()..*used).rev().map(|bit| format!("{bus}[{bit}]")).join(", ");
                if port.nets.len() == 1 { bits } else { format!("{{{bits}}}") }
            };
            let nets =
                if port.direction == Direction::Input { take("in", &mut inputs) } else { take("out", &mut outputs) };
            if port.direction == Direction::Inout {
                writeln!(out, "  assign (weak0, weak1) {nets} = {};", take("in", &mut inputs))?;
            }
            connections.push(format!(".{name}({nets})"));
        }
        write!(out, "  {} dut (", self.writer.module_name())?;
        write_list(out, connections)?;
        writeln!(out, ");")
    }
}
