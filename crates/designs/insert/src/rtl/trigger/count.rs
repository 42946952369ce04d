//! Triggers that count cycles or events.

use super::Event;
use super::code::{self, control};
use crate::rtl::dice::{Dice, decimal, ones, width_of};
use crate::rtl::draft::Draft;
use crate::rtl::host::Bus;
use crate::rtl::logic::{ELSE, Register, Step, first_of, not, provided, set, when};

/// A count of this many bits, as a person picks it.
fn limit(dice: &Dice, bits: usize) -> u64 {
    let any = dice.number(bits);
    match dice.below(10) {
        0..=3 => {
            let unit = 10_u64.pow(any.ilog10());
            any / unit * unit - u64::from(any > 20 && dice.chance(0.2))
        }
        4 | 5 => u64::MAX >> (64 - bits),
        6 => 1 << (bits - 1),
        _ => any,
    }
}

/// Counts the cycles in which `enable` holds, from 0 again whenever `clear` does, to a limit of about `bits` bits.
pub fn count(draft: &mut Draft, enable: Option<String>, clear: Option<String>, bits: usize) -> Option<Event> {
    let dice = draft.dice;
    let limit = limit(dice, bits);
    let roomy = [8, 16, 32, 64].into_iter().filter(|&width| width >= bits).take(2);
    let width = if dice.chance(0.5) { width_of(limit).max(2) } else { dice.any(roomy)? };
    let name = draft.name("count", width);
    let end = decimal(width, limit);
    let zero = decimal(width, 0);
    let one = dice.pick(&["1'b1".to_owned(), "1".to_owned(), decimal(width, 1)]);
    let up = set(&name, format!("{name} + {one}"));
    let mut register = Register::new(&name, width);
    let top = Bus::new(&name, width).bit(width_of(limit) - 1);
    let (step, condition, saturates) = match dice.below(14) {
        0..=2 => (up, format!("{name} == {end}"), false),
        3 | 4 => (when(format!("{name} != {end}"), up), format!("{name} == {end}"), true),
        5 | 6 => (when(format!("{name} < {end}"), up), format!("{name} >= {end}"), true),
        7 => (up, format!("{name} {} {}", dice.pick(&[">", ">="]), decimal(width, limit - 1)), false),
        8 => (when(not(&top), up), top, true),
        9 => (up, dice.pick(&[top, format!("&{name}"), format!("{name} == {}", ones(width))]), false),
        10 | 11 => {
            register = register.starting_at(end);
            let down = set(&name, format!("{name} - {one}"));
            (
                when(format!("{name} != {zero}"), down),
                dice.pick(&[format!("{name} == {zero}"), format!("~|{name}")]),
                true,
            )
        }
        12 if width >= 8 => {
            let start = limit - limit / 4;
            (up, format!("{name} >= {} && {name} < {end}", decimal(width, start)), false)
        }
        _ => {
            let is_full = format!("{name} == {end}");
            (first_of([(is_full.clone(), set(&name, &zero)), (ELSE, up)]), is_full, false)
        }
    };
    let lasts = saturates && clear.is_none();
    let restart = set(&name, &register.start);
    let steps = match (enable, clear) {
        (Some(enable), Some(clear)) if clear.is_empty() => vec![first_of([(enable, step), (ELSE, restart)])],
        (enable, Some(clear)) => vec![first_of([(clear, restart), (enable.unwrap_or(ELSE), step)])],
        (Some(enable), None) if draft.place.signal(&enable).is_some() && dice.chance(0.15) => {
            draft.machine_on_edge(&enable, vec![register], vec![step]);
            return Some(Event { condition, lasts });
        }
        (enable, None) => provided(enable.as_ref(), vec![step]),
    };
    machine_with_flag(draft, register, steps, Event { condition, lasts })
}

/// Adds the counter, at times with a flag beside it that registers its end.
fn machine_with_flag(draft: &mut Draft, counter: Register, mut steps: Vec<Step>, end: Event) -> Option<Event> {
    if draft.dice.chance(0.75) {
        draft.machine(vec![counter], steps)?;
        return Some(end);
    }
    let flag = draft.name("done", 1);
    let lasts = draft.dice.chance(0.7);
    let raise = set(&flag, "1'b1");
    match (lasts, draft.dice.chance(0.5)) {
        (true, true) => steps = vec![Step::If(vec![(end.condition, vec![raise]), (ELSE, steps)])],
        (true, false) => steps.push(when(end.condition, raise)),
        (false, _) => steps.push(set(&flag, end.condition)),
    }
    draft.machine(vec![counter, Register::new(&flag, 1)], steps)?;
    Some(Event { condition: flag, lasts: lasts || end.lasts })
}

pub fn timer(draft: &mut Draft) -> Option<Event> {
    let dice = draft.dice;
    let bits = dice.among(&[(2, dice.within(6..=12)), (6, dice.within(13..=32)), (1, dice.within(33..=64))]);
    let mut enable = None;
    if dice.chance(0.08) {
        let width = dice.within(4..=16);
        let prescaler = draft.name("tick", width);
        draft.machine(vec![Register::new(&prescaler, width)], vec![set(&prescaler, format!("{prescaler} + 1'b1"))])?;
        enable = Some(format!("&{prescaler}"));
    }
    count(draft, enable, None, bits)
}

pub fn event_counter(draft: &mut Draft) -> Option<Event> {
    let dice = draft.dice;
    if draft.uses_latches && dice.chance(0.5) {
        // With no clock: it steps whenever the bus changes.
        let bus = &code::data_bus(draft, 8)?.name;
        let width = dice.pick(&[8, 16, 32, 64, 128]);
        let name = draft.name("count", width);
        draft.memo(Register::new(&name, width), when(format!("|{bus}"), set(&name, format!("{name} + 1"))))?;
        return Some(Event::passing(format!("{name} == {}", ones(width))));
    }
    let event = code::event(draft)?;
    let least_bits = if event.contains("'h") { 2 } else { 6 };
    let bits = dice.among(&[(4, dice.within(least_bits..=10)), (3, dice.within(11..=20)), (1, dice.within(21..=32))]);
    let clear = if dice.chance(0.1) { control(draft).map(|signal| signal.name.clone()) } else { None };
    if clear.as_ref().is_some_and(|clear| event.contains(clear.as_str())) {
        return None;
    }
    count(draft, Some(event), clear, bits)
}

pub fn streak(draft: &mut Draft) -> Option<Event> {
    let event = code::event(draft)?;
    let least_bits = if event.contains("'h") { 2 } else { 4 };
    count(draft, Some(event), Some(ELSE), draft.dice.within(least_bits..=12))
}
