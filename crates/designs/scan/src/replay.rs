//! A firing as a testbench and as a waveform.

use std::io::{self, Write};

use itertools::Itertools;
use laocoon_logic::{Circuit, Connectivity, Probe, Stimulus, Testbench};
use laocoon_netlist::{NetId, Netlist, Origin, VerilogWriter, identifier};
use vcd::{TimescaleUnit, Value};

use crate::result::Replay;

const WATCHED_LOOP_NETS: usize = 1024;

/// `trigger` is a net, and the level at which it is on.
pub(crate) fn write(
    wiring: &Connectivity,
    circuit: &Circuit,
    stimulus: &Stimulus,
    trigger: Option<(NetId, bool)>,
) -> Replay {
    // Any loop that is set going would hang a simulator.
    let netlist = wiring.netlist();
    let oscillators = wiring.loops().into_iter().flatten().take(WATCHED_LOOP_NETS);
    let watched = trigger.map(|(net, high)| if high { Probe::Trigger(net) } else { Probe::LowTrigger(net) });
    let probes = watched.into_iter().chain(oscillators.map(Probe::Oscillator)).collect_vec();
    let writer = VerilogWriter::new(netlist);
    let holds_design = !runs_as_written(netlist);
    let testbench =
        Testbench { writer: &writer, controls: circuit.controls(), stimulus, probes: &probes, holds_design };
    let testbench = text(|out| testbench.write(out));
    let vcd = text(|out| waveform(out, netlist, circuit, stimulus, trigger.map(|(net, _)| net)));
    Replay { testbench, holds_design, vcd }
}

fn text(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    fill(&mut bytes).expect("memory takes every write");
    String::from_utf8(bytes).expect("only text was written")
}

/// Whether the source is flat Verilog of cells alone, so that probes find their nets and stored bits start at 0.
fn runs_as_written(netlist: &Netlist) -> bool {
    // A path, or a name that is not written as it stands.
    let is_odd = |name: &str| name.contains('/') || !identifier(name).contains(name);
    let is_plain = |gate| !netlist.is_implied(gate) && !is_odd(&netlist.gate_path(gate));
    netlist.is_verbatim()
        && netlist.cells().all(|(_, cell)| cell.origin != Origin::Design)
        && netlist.gates().all(is_plain)
        && !netlist.nets().any(|net| is_odd(&netlist.net_path(net)))
        && !netlist.ports().iter().any(|port| is_odd(&port.name))
}

/// The ports and the trigger, with the testbench's timing. Only the clocks are shown to move within a cycle.
fn waveform(
    out: &mut dyn Write,
    netlist: &Netlist,
    circuit: &Circuit,
    stimulus: &Stimulus,
    trigger: Option<NetId>,
) -> io::Result<()> {
    // Some readers end a declaration at `$end` even inside a name.
    let name = |name: &str| identifier(name).trim_end().replace("$end", "_end");
    let ports = netlist.ports().iter().map(|port| (name(&port.name), port.nets.clone()));
    let signals = ports
        .chain(trigger.map(|net| (name(&netlist.net_path(net)), vec![net])))
        .unique_by(|(name, _)| name.clone())
        .collect_vec();
    let mut vcd = vcd::Writer::new(out);
    vcd.timescale(1, TimescaleUnit::NS)?;
    vcd.add_module(&name(netlist.name()))?;
    let codes: Vec<_> = signals.iter().map(|(name, nets)| vcd.add_wire(nets.len() as u32, name)).try_collect()?;
    vcd.upscope()?;
    vcd.enddefinitions()?;

    let clocks = circuit.controls().clocks.iter().map(|clock| circuit.logic().inputs()[clock.input]).collect_vec();
    let mut shown = vec![Vec::new(); signals.len()];
    let mut time = 0;
    let mut written = Ok(());
    stimulus.replay(circuit, |now| {
        let mut show = |offset: u64, clock: bool| {
            vcd.timestamp(time + offset)?;
            for (((_, nets), &code), shown) in signals.iter().zip(&codes).zip(&mut shown) {
                let level = |net: &NetId| Value::from(if clocks.contains(net) { clock } else { now.net(*net).get(0) });
                let levels = nets.iter().rev().map(level).collect_vec();
                match levels[..] {
                    _ if levels == *shown => continue,
                    [level] => vcd.change_scalar(code, level)?,
                    _ => vcd.change_vector(code, levels.iter().copied())?,
                }
                *shown = levels;
            }
            io::Result::Ok(())
        };
        if written.is_ok() {
            written =
                [(0, false), (2, true), (3, false)].into_iter().try_for_each(|(offset, clock)| show(offset, clock));
        }
        time += 4;
    });
    written.and_then(|()| vcd.timestamp(time))
}
