//! The files that make up one labelled design.

use std::io::{self, Write};

use itertools::Itertools;
use laocoon_core::Verdict;
use laocoon_logic::{Probe, Testbench};
use laocoon_netlist::{Direction, VerilogWriter, labels};

use crate::trojan::Trojan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrojanFile {
    Design,
    /// The added gates, in the ICCAD 2025 contest's format.
    Labels,
    /// A line for each cycle, with each input port's bits from left to right. Clocks are left out.
    Stimulus,
    /// Applies the stimulus, and holds models of the library cells.
    Testbench,
}

impl TrojanFile {
    pub const ALL: [Self; 4] = [Self::Design, Self::Labels, Self::Stimulus, Self::Testbench];

    /// Only the design ends in `.v`, so that `*.v` finds designs alone.
    pub fn extension(self) -> &'static str {
        ["v", "labels", "stimulus", "tb.sv"][self as usize]
    }
}

impl Trojan {
    /// `writer` is one for [`Self::netlist`].
    pub fn write(&self, file: TrojanFile, writer: &VerilogWriter, out: &mut dyn Write) -> io::Result<()> {
        match file {
            TrojanFile::Design => writer.design(out),
            TrojanFile::Labels => {
                let gates = self.gates.iter().map(|&gate| writer.gate_name(gate));
                out.write_all(labels::text(Verdict::Suspect, gates).as_bytes())
            }
            TrojanFile::Stimulus => self.write_stimulus(out),
            TrojanFile::Testbench => {
                let probes =
                    [Probe::Trigger(self.trigger_net)].into_iter().chain(self.oscillator.map(Probe::Oscillator));
                let probes = &probes.collect_vec();
                Testbench { writer, controls: &self.controls, stimulus: &self.stimulus, probes, holds_design: false }
                    .write(out)
            }
        }
    }

    fn write_stimulus(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut columns = Vec::new();
        let mut start = 0;
        for port in self.netlist.ports().iter().filter(|port| port.direction != Direction::Output) {
            let is_clock = port.nets.len() == 1 && self.controls.clocks.iter().any(|clock| clock.input == start);
            if !is_clock {
                columns.push((&port.name, start..start + port.nets.len()));
            }
            start += port.nets.len();
        }
        writeln!(out, "{}", columns.iter().map(|(name, _)| name).format(" "))?;
        self.stimulus.cycles.iter().try_for_each(|cycle| {
            let bits = columns
                .iter()
                .map(|(_, inputs)| cycle[inputs.clone()].iter().rev().map(|&bit| u8::from(bit)).format(""));
            writeln!(out, "{}", bits.format(" "))
        })
    }
}
