//! A firing as a testbench and as a waveform.

use std::io::{self, Write};

use itertools::Itertools;
use laocoon_logic::{Circuit, Connectivity, Lit, Load, Probe, Testbench};
use laocoon_netlist::{NetId, Netlist, Origin, VerilogWriter, identifier};
use laocoon_prove::{Jump, Witness};
use vcd::{TimescaleUnit, Value};

use crate::proof_target::Registers;
use crate::result::Replay;

const WATCHED_LOOP_NETS: usize = 1024;

/// `trigger` is a net, and the level at which it is on.
pub(crate) fn write(
    wiring: &Connectivity,
    circuit: &Circuit,
    witness: &Witness,
    registers: &Registers,
    trigger: Option<(NetId, bool)>,
) -> Replay {
    // Any loop that is set going would hang a simulator.
    let netlist = wiring.netlist();
    let oscillators = wiring.loops().into_iter().flatten().take(WATCHED_LOOP_NETS);
    let watched = trigger.map(|(net, high)| if high { Probe::Trigger(net) } else { Probe::LowTrigger(net) });
    let storage = circuit.logic().storage();
    let loads = witness.jumps.iter().flat_map(Jump::loads).map(|Load { cycle, bit, level }| {
        let gate = storage[bit].gate;
        Probe::Load { cycle, gate, state: bit - storage.partition_point(|stored| stored.gate < gate), level }
    });
    let probes = watched.into_iter().chain(oscillators.map(Probe::Oscillator)).chain(loads).collect_vec();
    let stimulus = &witness.stimulus;
    let writer = VerilogWriter::new(netlist);
    let holds_design = !runs_as_written(netlist);
    let testbench =
        Testbench { writer: &writer, controls: circuit.controls(), stimulus, probes: &probes, holds_design };
    let testbench = text(|out| testbench.write(out));
    let vcd = text(|out| waveform(out, netlist, circuit, witness, registers, trigger.map(|(net, _)| net)));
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

/// The ports, the trigger and any jumped counters, with the testbench's timing. Only clocks move within a cycle.
fn waveform(
    out: &mut dyn Write,
    netlist: &Netlist,
    circuit: &Circuit,
    witness: &Witness,
    registers: &Registers,
    trigger: Option<NetId>,
) -> io::Result<()> {
    // Some readers end a declaration at `$end` even inside a name.
    let name = |name: &str| identifier(name).trim_end().replace("$end", "_end");
    let logic = circuit.logic();
    let ports =
        netlist.ports().iter().map(|port| (name(&port.name), port.nets.iter().map(|&net| logic.net(net)).collect()));
    let jumped = |jump: &Jump| {
        (name(&registers.names[jump.register]), registers.words[jump.register][..jump.levels.len()].to_vec())
    };
    let signals = ports
        .chain(trigger.map(|net| (name(&netlist.net_path(net)), vec![logic.net(net)])))
        .chain(witness.jumps.iter().map(jumped))
        .unique_by(|(name, _)| name.clone())
        .collect_vec();
    let mut vcd = vcd::Writer::new(out);
    vcd.timescale(1, TimescaleUnit::NS)?;
    vcd.add_module(&name(netlist.name()))?;
    let codes: Vec<_> = signals.iter().map(|(name, bits)| vcd.add_wire(bits.len() as u32, name)).try_collect()?;
    vcd.upscope()?;
    vcd.enddefinitions()?;

    let clocks = circuit.controls().clocks.iter().map(|clock| logic.input(clock.input).node()).collect_vec();
    let mut shown = vec![Vec::new(); signals.len()];
    let mut time = 0;
    let mut written = Ok(());
    let loads = witness.jumps.iter().flat_map(Jump::loads).collect_vec();
    witness.stimulus.replay_with_loads(circuit, &loads, |now| {
        let mut show = |offset: u64, clock: bool| {
            vcd.timestamp(time + offset)?;
            for (((_, bits), &code), shown) in signals.iter().zip(&codes).zip(&mut shown) {
                let level = |&bit: &Lit| {
                    Value::from(if clocks.contains(&bit.node()) {
                        clock != bit.is_inverted()
                    } else {
                        now.lit(bit).get(0)
                    })
                };
                let levels = bits.iter().rev().map(level).collect_vec();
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
