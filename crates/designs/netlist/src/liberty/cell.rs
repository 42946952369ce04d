//! A Liberty `cell` group's pins, functions and stored bits.

use foldhash::HashMap;

use super::syntax::{Attribute, Group};
use super::{Context, power, state_table};
use crate::cell::{Cell, Direction, Drive, Expr, Origin, Pin, State, StateKind, Var, function};
use crate::limits;
use crate::source::{Fault, excerpt};

/// Each stored bit's functions may embed those of the bit before it, so their number bounds the growth.
const MOST_STATES: usize = 8;

/// What each name in a cell's functions means.
#[derive(Default)]
pub(super) struct Names<'a>(HashMap<&'a str, Expr>);

impl Names<'_> {
    pub fn parse(&self, attribute: &Attribute) -> Result<Expr, Fault> {
        function::parse(attribute.text(), &mut |name| self.get(name)).map_err(|cause| attribute.fault(cause))
    }

    pub fn get(&self, name: &str) -> Option<Expr> {
        self.0.get(name).cloned()
    }

    pub fn pin(&self, name: &str) -> Option<usize> {
        if let Some(Expr::Var(Var::Pin(pin))) = self.0.get(name) { Some(*pin) } else { None }
    }

    fn function(&self, group: &Group, attribute: &str) -> Result<Option<Expr>, Fault> {
        group.attribute(attribute).map(|attribute| self.parse(attribute)).transpose()
    }
}

pub(super) fn read(group: &Group, context: &Context) -> Result<Cell, Fault> {
    let mut cell = Cell::new(group.name(), Origin::Library(context.name.to_owned()), Vec::new());
    cell.area = group.number("area")?;
    let mut names = Names::default();
    let pin_groups = read_pins(group, context, &mut cell, &mut names)?;
    // One cell that cannot be modelled must not cost the user the library: it fails only where it is used.
    if let Err(fault) = read_functions(group, &pin_groups, &mut cell, &mut names) {
        cell.opaque = Some(format!("line {} of its library: {}", fault.line, fault.cause));
        cell.states.clear();
        cell.pins.iter_mut().for_each(|pin| pin.drive = None);
    }
    cell.power = power::read(group, &pin_groups, &names, context)?;
    Ok(cell)
}

/// Adds the pins, and returns the group that describes each.
fn read_pins<'a>(
    group: &'a Group<'a>,
    context: &Context,
    cell: &mut Cell,
    names: &mut Names<'a>,
) -> Result<Vec<&'a Group<'a>>, Fault> {
    let mut pin_groups = Vec::new();
    for member in &group.groups {
        let (pin_names, width) = match member.kind {
            "pin" => (&member.arguments[..], 1),
            "bus" => (&member.arguments[..], bus_width(member, group, context)?),
            "bundle" => (member.attribute("members").map_or(&[][..], |members| &members.values), 1),
            // Functions may mention a supply; the cell is taken to be powered.
            "pg_pin" => {
                let ground =
                    member.text("pg_type").is_some_and(|kind| kind.contains("ground") || kind.contains("pwell"));
                names.0.insert(member.name(), Expr::Const(!ground));
                continue;
            }
            _ => continue,
        };
        let stated = member.text("direction").or_else(|| member.groups("pin").find_map(|pin| pin.text("direction")));
        let implied = if member.attribute("function").is_some() { "output" } else { "input" };
        let direction = match stated.unwrap_or(implied) {
            "internal" => continue,
            word => Direction::from_keyword(word)
                .ok_or_else(|| Fault::new(member.line, format!("unknown direction `{}`", excerpt(word))))?,
        };
        let default = if direction == Direction::Input { context.default_capacitance } else { 0.0 };
        let capacitance_f = member.number("capacitance")?.unwrap_or(default) * context.farads.unwrap_or(0.0);
        for &name in pin_names {
            if cell.pins.len() + width > limits::TERMINALS {
                return Err(Fault::new(member.line, format!("more than {} pins", limits::TERMINALS)));
            }
            if member.kind != "bus" {
                names.0.insert(name, Expr::pin(cell.pins.len()));
            }
            cell.pins.extend(std::iter::repeat_n(Pin { capacitance_f, ..Pin::new(name, direction) }, width));
            pin_groups.extend(std::iter::repeat_n(member, width));
        }
    }
    Ok(pin_groups)
}

fn bus_width(bus: &Group, cell: &Group, context: &Context) -> Result<usize, Fault> {
    let name = bus.text("bus_type").unwrap_or_default();
    let layout = cell
        .groups("type")
        .find(|layout| layout.name() == name)
        .or_else(|| context.definitions.get(&("type", name)).copied());
    let layout = layout.ok_or_else(|| Fault::new(bus.line, format!("unknown bus type `{}`", excerpt(name))))?;
    let span = (layout.number("bit_from")?.unwrap_or(0.0) - layout.number("bit_to")?.unwrap_or(0.0)).abs() + 1.0;
    Ok(layout.number("bit_width")?.unwrap_or(span).clamp(1.0, limits::BUS_BITS as f64) as usize)
}

fn read_functions<'a>(
    group: &'a Group<'a>,
    pin_groups: &[&Group],
    cell: &mut Cell,
    names: &mut Names<'a>,
) -> Result<(), Fault> {
    if let Some(bank) = group.groups.iter().find(|member| matches!(member.kind, "ff_bank" | "latch_bank" | "memory")) {
        return Err(Fault::new(bank.line, format!("`{}` groups are not modelled", bank.kind)));
    }
    let stored: Vec<_> = group.groups.iter().filter(|member| matches!(member.kind, "ff" | "latch")).collect();
    // Libraries that give both a latch and a state table say the same thing twice.
    let stored = if stored.is_empty() { group.groups("statetable").collect() } else { stored };
    if stored.len() > MOST_STATES {
        return Err(Fault::new(group.line, format!("more than {MOST_STATES} stored bits")));
    }
    for (index, member) in stored.iter().enumerate() {
        let bit = Expr::Var(Var::State(index));
        let own_names =
            if member.kind == "statetable" { member.arguments.get(1..).unwrap_or_default() } else { &member.arguments };
        names.0.extend(own_names.iter().map(|name| name.trim()).zip([bit.clone(), !bit]));
    }
    for pin in group.groups("pin").filter(|pin| pin.text("direction") == Some("internal")) {
        if let Some(meaning) = pin.text("internal_node").and_then(|node| names.get(node)) {
            names.0.insert(pin.name(), meaning);
        }
    }
    for member in stored {
        cell.states.push(if member.kind == "statetable" {
            state_table::latch(member, names)?
        } else {
            state(member, names)?
        });
    }
    for (pin, member) in cell.pins.iter_mut().zip(pin_groups).filter(|(pin, _)| pin.direction != Direction::Input) {
        let stated = ["function", "state_function", "internal_node"].iter().find_map(|name| member.attribute(name));
        match stated.filter(|_| member.kind == "pin") {
            Some(value) => {
                let floats = names.function(member, "three_state")?.unwrap_or(Expr::FALSE);
                pin.drive = Some(Drive::tristate(names.parse(value)?, floats));
            }
            None if pin.direction == Direction::Output => {
                return Err(Fault::new(
                    member.line,
                    format!("output `{}` has no single-bit function", excerpt(&pin.name)),
                ));
            }
            None => {}
        }
    }
    cell.check_functions().map_err(|cause| Fault::new(group.line, cause))
}

fn state<'a>(group: &Group<'a>, names: &mut Names<'a>) -> Result<State, Fault> {
    let (kind, clock, next) = match group.kind {
        "ff" => (StateKind::FlipFlop, "clocked_on", "next_state"),
        _ => (StateKind::Latch, "enable", "data_in"),
    };
    if group.attribute("clocked_on_also").or(group.attribute("enable_also")).is_some() {
        return Err(Fault::new(group.line, "a second clock is not modelled"));
    }
    let function = |name| Ok::<_, Fault>(names.function(group, name)?.unwrap_or(Expr::FALSE));
    let (clear, preset) = (function("clear")?, function("preset")?);
    let (clock, next) = (function(clock)?, function(next)?);
    let [forced, forced_inverse] = ["clear_preset_var1", "clear_preset_var2"].map(|name| group.text(name));
    let preset_wins = forced == Some("H");
    // Many flip-flops drive both outputs to one level while both controls are active.
    if let (Some("H" | "L"), Some(&inverse)) = (forced.filter(|_| forced == forced_inverse), group.arguments.get(1)) {
        let both = Expr::And(vec![clear.clone(), preset.clone()]);
        if let Some(meaning) = names.0.get_mut(inverse).filter(|meaning| meaning.pins().is_empty()) {
            *meaning = Expr::mux(both, meaning.clone(), Expr::Const(preset_wins));
        }
    }
    let clear = if preset_wins { Expr::And(vec![clear, !preset.clone()]) } else { clear };
    Ok(State { kind, clock, next, clear, preset })
}
