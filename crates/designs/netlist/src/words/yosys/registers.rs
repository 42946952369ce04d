//! Yosys's flip-flops, latches and state machines.

use crate::cell::Direction;
use crate::words::build::{Builder, Storage, number, resized};
use crate::words::instance::Instance;
use crate::words::{Bit, Op, Problem, Trigger, Word};

/// What one of a register's pins does.
#[derive(Clone, Copy, PartialEq)]
enum Control {
    Clock,
    Gate,
    Enable,
    AsyncReset,
    SyncReset,
    Load,
    Set,
    Clear,
}

use Control::*;

/// Each family's controls, in the order of the letters in its one-bit cells' names. A reset's value follows its letter.
const FAMILIES: [(&str, &str, &[Control]); 17] = [
    ("$ff", "FF", &[]),
    ("$anyinit", "FF", &[]),
    ("$sr", "SR", &[Set, Clear]),
    ("$dff", "DFF", &[Clock]),
    ("$dffe", "DFFE", &[Clock, Enable]),
    ("$adff", "DFF", &[Clock, AsyncReset]),
    ("$adffe", "DFFE", &[Clock, AsyncReset, Enable]),
    ("$aldff", "ALDFF", &[Clock, Load]),
    ("$aldffe", "ALDFFE", &[Clock, Load, Enable]),
    ("$dffsr", "DFFSR", &[Clock, Set, Clear]),
    ("$dffsre", "DFFSRE", &[Clock, Set, Clear, Enable]),
    ("$sdff", "SDFF", &[Clock, SyncReset]),
    ("$sdffe", "SDFFE", &[Clock, SyncReset, Enable]),
    ("$sdffce", "SDFFCE", &[Clock, SyncReset, Enable]),
    ("$dlatch", "DLATCH", &[Gate]),
    ("$adlatch", "DLATCH", &[Gate, AsyncReset]),
    ("$dlatchsr", "DLATCHSR", &[Gate, Set, Clear]),
];

impl Control {
    /// On the word-level cell, and on the one-bit cell.
    fn pins(self) -> (&'static str, &'static str) {
        match self {
            Clock => ("CLK", "C"),
            Gate | Enable => ("EN", "E"),
            AsyncReset => ("ARST", "R"),
            SyncReset => ("SRST", "R"),
            Load => ("ALOAD", "L"),
            Set => ("SET", "S"),
            Clear => ("CLR", "R"),
        }
    }

    fn has_value(self) -> bool {
        matches!(self, AsyncReset | SyncReset)
    }
}

struct Pin {
    control: Control,
    name: &'static str,
    active_high: bool,
    /// What a reset loads.
    value: Word,
}

/// Builds the cell, or returns `false` if it is none of these.
pub(super) fn build(builder: &mut Builder, cell: &Instance) -> Result<bool, Problem> {
    if cell.cell == "$fsm" {
        state_machine(builder, cell)?;
        return Ok(true);
    }
    for (word_name, bit_name, controls) in FAMILIES {
        let pins = if cell.cell == word_name {
            Some(word_pins(cell, controls)?)
        } else {
            bit_pins(cell.cell, bit_name, controls)
        };
        if let Some(pins) = pins {
            register(builder, cell, word_name, pins)?;
            return Ok(true);
        }
    }
    Ok(false)
}

fn word_pins(cell: &Instance, controls: &[Control]) -> Result<Vec<Pin>, Problem> {
    let pin = |&control: &Control| {
        let (name, _) = control.pins();
        let active_high = cell.flag(&format!("{name}_POLARITY"), true);
        Ok(Pin { control, name, active_high, value: cell.constant(&format!("{name}_VALUE"))? })
    };
    controls.iter().map(pin).collect()
}

/// Reads a name such as `$_DFFE_PN0P_`.
fn bit_pins(cell: &str, family: &str, controls: &[Control]) -> Option<Vec<Pin>> {
    let rest = cell.strip_prefix("$_")?.strip_prefix(family)?.strip_prefix('_')?;
    let mut letters = if controls.is_empty() { rest } else { rest.strip_suffix('_')? }.chars();
    let mut choice = |no: char, yes: char| letters.next().filter(|&c| c == no || c == yes).map(|c| c == yes);
    let mut pins = Vec::new();
    for &control in controls {
        let active_high = choice('N', 'P')?;
        let value = if control.has_value() { vec![Bit::constant(choice('0', '1')?)] } else { Word::new() };
        pins.push(Pin { control, name: control.pins().1, active_high, value });
    }
    if letters.next().is_some() { None } else { Some(pins) }
}

pub(super) fn edge(rising: bool) -> Trigger {
    if rising { Trigger::RisingEdge } else { Trigger::FallingEdge }
}

fn register(builder: &mut Builder, cell: &Instance, family: &str, mut pins: Vec<Pin>) -> Result<(), Problem> {
    let output = cell.output("Q")?;
    let width = output.len();
    if width == 0 {
        return Ok(());
    }
    let mut storage = if family == "$sr" {
        Storage { trigger: Trigger::Level, clock: Bit::ZERO, next: vec![Bit::ZERO; width], loads: Vec::new() }
    } else {
        let next = cell.sized("D", width)?.to_vec();
        Storage { trigger: Trigger::RisingEdge, clock: Bit::UNKNOWN, next, loads: Vec::new() }
    };
    if pins.is_empty() {
        // It follows the global clock of a formal model, which no port gives.
        storage.clock = builder.net();
        builder.add_box("", "$global_clock", vec![("Y", Direction::Output, vec![storage.clock])]);
    }
    // The later multiplexer wins, and only `$sdffce` lets its enable win over its reset.
    if family == "$sdffe" {
        pins.swap(1, 2);
    }
    let mut per_bit = Vec::new();
    for Pin { control, name, active_high, value } in pins {
        let value = resized(&value, width, false);
        if control == Clock {
            storage.trigger = edge(active_high);
            storage.clock = cell.bit(name)?;
            continue;
        }
        let signal = cell.sized(name, if matches!(control, Set | Clear) { width } else { 1 })?;
        let active = if active_high { signal.to_vec() } else { builder.not(signal) };
        match control {
            Gate | Clock => {
                storage.trigger = Trigger::Level;
                storage.clock = active[0];
            }
            Enable => storage.next = builder.mux(active[0], output, &storage.next),
            SyncReset => storage.next = builder.mux(active[0], &storage.next, &value),
            AsyncReset => storage.loads.push((active[0], value)),
            Load => storage.loads.push((active[0], cell.sized("AD", width)?.to_vec())),
            Set => per_bit.push((active, Bit::ONE)),
            Clear => per_bit.insert(0, (active, Bit::ZERO)),
        }
    }
    if per_bit.is_empty() {
        builder.register(cell.name, storage, output);
        return Ok(());
    }
    for index in 0..width {
        let loads = per_bit.iter().map(|(active, value)| (active[index], vec![*value])).collect();
        let bit = Storage { trigger: storage.trigger, clock: storage.clock, next: vec![storage.next[index]], loads };
        builder.register(cell.name, bit, &output[index..=index]);
    }
    Ok(())
}

/// A row of the transition table holds, from its lowest bit: outputs, next state, inputs and present state.
fn state_machine(builder: &mut Builder, cell: &Instance) -> Result<(), Problem> {
    let inputs = cell.word("CTRL_IN")?;
    let outputs = cell.output("CTRL_OUT")?.len();
    let width = cell.number("STATE_BITS")?;
    let index_width = cell.number("STATE_NUM_LOG2")?;
    let codes = cell.constant("STATE_TABLE")?;
    let table = cell.constant("TRANS_TABLE")?;
    let rows = cell.number("TRANS_NUM")?;
    let row_width = outputs + inputs.len() + 2 * index_width;
    let malformed = || Problem::Syntax("its tables do not fit its parameters".into());
    if width == 0 || row_width == 0 || table.len() / row_width < rows || rows * width > crate::limits::BUS_BITS {
        return Err(malformed());
    }
    let code =
        |index: &[Bit]| number(index).and_then(|at| codes.chunks_exact(width).nth(at as usize)).ok_or_else(malformed);
    let defined = |word: &[Bit]| -> Word { word.iter().map(|&bit| Bit::constant(bit == Bit::ONE)).collect() };
    let reset_code = defined(code(&cell.constant("STATE_RST")?)?);
    let state = builder.nets(width);
    let mut case = vec![[&reset_code[..], &vec![Bit::UNKNOWN; outputs]].concat(), Word::new()];
    for row in table.chunks(row_width).take(rows) {
        let (row_outputs, row) = row.split_at(outputs);
        let (next, row) = row.split_at(index_width);
        let (row_inputs, present) = row.split_at(inputs.len());
        let in_state = builder.matches(&state, code(present)?);
        let on_inputs = builder.matches(inputs, row_inputs);
        let taken = builder.and(in_state, on_inputs);
        case[1].push(taken);
        case.push([&defined(code(next)?)[..], row_outputs].concat());
    }
    let chosen = builder.cell(Op::Case, case, width + outputs);
    let reset = builder.is(cell.bit("ARST")?, cell.flag("ARST_POLARITY", true));
    let storage = Storage {
        trigger: edge(cell.flag("CLK_POLARITY", true)),
        clock: cell.bit("CLK")?,
        next: chosen[..width].to_vec(),
        loads: vec![(reset, reset_code)],
    };
    builder.register(cell.name, storage, &state);
    cell.drive(builder, "CTRL_OUT", &chosen[width..])
}
