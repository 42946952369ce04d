//! A Liberty `cell` group's functions and stored bits.

use super::names::{Names, Slice};
use super::pins::{self, Described};
use super::syntax::Group;
use super::{Context, power, state_table};
use crate::cell::{Cell, Direction, Drive, Expr, Origin, State, StateKind, Var};
use crate::source::{Fault, excerpt};

/// A bank repeats its functions for each bit, so this bounds their growth.
const MOST_STATES: usize = 64;

pub(super) fn read(group: &Group, context: &Context) -> Result<Cell, Fault> {
    let mut cell = Cell::new(group.name(), Origin::Library(context.name.to_owned()), Vec::new());
    cell.area = group.number("area")?;
    let mut names = Names::default();
    let described = pins::read(group, context, &mut cell, &mut names)?;
    // One cell that cannot be modelled must not cost the user the library: it fails only where it is used.
    if let Err(fault) = read_functions(group, &described, &mut cell, &mut names) {
        cell.opaque = Some(format!("line {} of its library: {}", fault.line, fault.cause));
        cell.states.clear();
        cell.pins.iter_mut().for_each(|pin| pin.drive = None);
    }
    let tables = described.iter().map(|pin| pin.inner.filter(|inner| !inner.groups.is_empty()).unwrap_or(pin.outer));
    cell.power = power::read(group, &tables.collect::<Vec<_>>(), &names, context)?;
    Ok(cell)
}

fn read_functions(group: &Group, described: &[Described], cell: &mut Cell, names: &mut Names) -> Result<(), Fault> {
    if let Some(memory) = group.groups("memory").next() {
        return Err(Fault::new(memory.line, "`memory` groups are not modelled"));
    }
    let is_stored = |member: &&Group| matches!(member.kind, "ff" | "latch" | "ff_bank" | "latch_bank");
    let stored: Vec<_> = group.groups.iter().filter(is_stored).collect();
    // Libraries that give both a latch and a state table say the same thing twice.
    if stored.is_empty()
        && let Some(table) = group.groups("statetable").next()
    {
        cell.states = state_table::states(table, names)?;
    }
    let mut bits = Vec::new();
    for member in stored {
        let width = if member.kind.ends_with("_bank") {
            member.arguments.get(2).and_then(|width| width.parse().ok())
        } else {
            Some(1)
        };
        let width = width.filter(|width| (1..=MOST_STATES - bits.len()).contains(width));
        let width = width
            .ok_or_else(|| Fault::new(member.line, format!("only 1 to {MOST_STATES} stored bits are modelled")))?;
        let values = || (bits.len()..bits.len() + width).map(|index| Expr::Var(Var::State(index)));
        for (name, meaning) in member.arguments.iter().zip([values().collect(), values().map(|bit| !bit).collect()]) {
            names.define(name, meaning);
        }
        bits.extend((0..width).map(|place| (member, Slice { place, width })));
    }
    for pin in group.groups("pin").filter(|pin| pin.text("direction") == Some("internal")) {
        if let Some(meaning) = pin.text("internal_node").and_then(|node| names.get(node, Slice::SINGLE)) {
            names.define(pin.name(), vec![meaning]);
        }
    }
    for (member, slice) in bits {
        cell.states.push(state(member, slice, names)?);
    }
    let has_functions = described.iter().any(|pin| FUNCTIONS.iter().any(|name| pin.attribute(name).is_some()));
    if let Some(kind) = group.text("clock_gating_integrated_cell")
        && !has_functions
        && clock_gate(kind, described, cell).is_some()
    {
        return Ok(());
    }
    for (pin, described) in cell.pins.iter_mut().zip(described).filter(|(pin, _)| pin.direction != Direction::Input) {
        if let Some(map) = described.attribute("input_map") {
            return Err(map.fault("a state table that serves several outputs is not modelled"));
        }
        if let Some(value) = FUNCTIONS.iter().find_map(|name| described.attribute(name)) {
            let floats = described
                .attribute("three_state")
                .map_or(Ok(Expr::FALSE), |floats| names.parse(floats, described.slice))?;
            pin.drive = Some(Drive::tristate(names.parse(value, described.slice)?, floats));
        } else if pin.direction == Direction::Output {
            return Err(Fault::new(
                described.outer.line,
                format!("output `{}` has no single-bit function", excerpt(&pin.name)),
            ));
        }
    }
    cell.check_functions().map_err(|cause| Fault::new(group.line, cause))
}

/// The attributes that can say what a pin drives.
const FUNCTIONS: [&str; 3] = ["function", "state_function", "internal_node"];

fn state(group: &Group, slice: Slice, names: &mut Names) -> Result<State, Fault> {
    let (kind, clock, next) = match group.kind {
        "ff" | "ff_bank" => (StateKind::FlipFlop, "clocked_on", "next_state"),
        _ => (StateKind::Latch, "enable", "data_in"),
    };
    if group.attribute("clocked_on_also").or(group.attribute("enable_also")).is_some() {
        return Err(Fault::new(group.line, "a second clock is not modelled"));
    }
    let function = |name| names.function(group, name, slice);
    let clock = function(clock)?;
    let next = function(next)?;
    let clear = function("clear")?;
    let preset = function("preset")?;
    let [forced, forced_inverse] = ["clear_preset_var1", "clear_preset_var2"].map(|name| group.text(name));
    let preset_wins = forced == Some("H");
    // Many flip-flops drive both outputs to one level while both controls are active.
    if matches!(forced, Some("H" | "L")) && forced == forced_inverse {
        let both = Expr::And(vec![clear.clone(), preset.clone()]);
        if both.vars().len() != both.pins().len() {
            return Err(Fault::new(group.line, "a clear and a preset that read stored bits are not modelled"));
        }
        let inverse = group.arguments.get(1).and_then(|inverse| names.bit_mut(inverse, slice));
        if let Some(meaning) = inverse.filter(|meaning| meaning.pins().is_empty()) {
            *meaning = Expr::mux(both, meaning.clone(), Expr::Const(preset_wins));
        }
    }
    let clear = if preset_wins { Expr::And(vec![clear, !preset.clone()]) } else { clear };
    Ok(State { kind, clock, next, clear, preset })
}

/// A gate that only its kind, such as `latch_posedge_precontrol`, and the roles of its pins describe.
fn clock_gate(kind: &str, described: &[Described], cell: &mut Cell) -> Option<()> {
    let role = |name: &str| described.iter().position(|pin| pin.attribute(name).is_some_and(|is| is.text() == "true"));
    let input = |name: &str| role(name).filter(|&pin| cell.pins[pin].direction == Direction::Input).map(Expr::pin);
    let (rests_low, control) = match kind.strip_prefix("latch_")?.split_at_checked(7)? {
        ("posedge", control) => (true, control),
        ("negedge", control) => (false, control),
        _ => return None,
    };
    let clock = input("clock_gate_clock_pin")?;
    let enable = input("clock_gate_enable_pin")?;
    let held = Expr::Var(Var::State(0));
    let (next, passes, pin_count) = match control {
        "" => (enable, held, 3),
        "_precontrol" => (Expr::Or(vec![enable, input("clock_gate_test_pin")?]), held, 4),
        "_postcontrol" => (enable, Expr::Or(vec![held, input("clock_gate_test_pin")?]), 4),
        _ => return None,
    };
    let output = role("clock_gate_out_pin")?;
    if cell.pins.len() != pin_count || cell.pins[output].direction != Direction::Output {
        return None;
    }
    let (open, value) = if rests_low {
        (!clock.clone(), Expr::And(vec![clock, passes]))
    } else {
        (clock.clone(), Expr::Or(vec![clock, !passes]))
    };
    cell.states = vec![State::new(StateKind::Latch, open, next)];
    cell.pins[output].drive = Some(Drive::new(value));
    Some(())
}
