//! Conditions on the host's signals in one cycle: cheat codes, events and coincidences.

use itertools::Itertools;

use crate::rtl::dice::{decimal, ones};
use crate::rtl::draft::Draft;
use crate::rtl::host::{Bus, Signal};
use crate::rtl::logic::{Register, joined, not, operand, set};

pub const STROBES: [&str; 12] =
    ["valid", "vld", "_en", "we", "wr", "stb", "req", "start", "load", "sel", "done", "ack"];

/// A bus that an outsider can steer, of at least this width.
pub fn data_bus<'a>(draft: &Draft<'a>, least_width: usize) -> Option<&'a Signal> {
    let buses = draft.place.signals.iter().filter(|signal| signal.width() >= least_width && !signal.is_counter);
    draft.dice.weighted(buses, |signal| signal.steerability * (signal.width().min(32) as f64).sqrt())
}

/// A one-bit signal, most likely a strobe.
pub fn control<'a>(draft: &Draft<'a>) -> Option<&'a Signal> {
    let flags = draft.place.signals.iter().filter(|signal| signal.width() == 1);
    draft.dice.weighted(flags, |signal| signal.steerability.sqrt() * if signal.is_named(&STROBES) { 4.0 } else { 1.0 })
}

/// One of the host's own conditions, most likely one under which it takes in a signal.
fn host_condition(draft: &Draft, taken: Option<&Signal>) -> Option<String> {
    let (place, source) = (draft.place, draft.source);
    let branches = place.outline.branches.iter().filter(|branch| {
        branch.condition.len() <= 16
            && place.is_live(source, &branch.then, &branch.context)
            && place.is_portable(source, &branch.condition)
            && !place.is_constant(source, &branch.condition)
    });
    let takes = |body| taken.is_some_and(|signal| source.words(body).any(|word| word == signal.name));
    let branch = draft.dice.weighted(branches, |branch| if takes(&branch.then) { 20.0 } else { 1.0 })?;
    let condition = source.spell(&branch.condition);
    let is_one_bit =
        source.names(&branch.condition).all(|token| place.signal(source.word(token)).is_some_and(|it| it.width() == 1));
    Some(if is_one_bit || condition.contains("==") { condition } else { format!("|{}", operand(&condition)) })
}

/// A condition under which a bus is valid.
pub fn qualifier(draft: &Draft, bus: Option<&Signal>) -> Option<String> {
    if draft.dice.chance(0.4)
        && let Some(condition) = host_condition(draft, bus)
    {
        return Some(condition);
    }
    let count = draft.dice.among(&[(3, 1), (1, 2)]);
    let names: Vec<String> = (0..count).filter_map(|_| control(draft)).map(|it| it.name.clone()).unique().collect();
    if names.is_empty() { None } else { Some(draft.all(&names)) }
}

pub fn maybe_qualifier(draft: &Draft, bus: &Signal, probability: f64) -> Option<String> {
    if draft.dice.chance(probability) { qualifier(draft, Some(bus)) } else { None }
}

/// Some bits of a bus: its width and its text.
pub fn field(draft: &Draft, bus: &Bus, least_width: usize, most_width: usize) -> (usize, String) {
    let dice = draft.dice;
    let most_width = most_width.min(bus.width);
    let round =
        [4, 8, 8, 12, 16, 16, 24, 32, 32, 64].into_iter().filter(|width| (least_width..=most_width).contains(width));
    let width = match dice.any(round) {
        _ if dice.chance(0.6) => most_width,
        Some(width) if dice.chance(0.8) => width,
        _ => dice.within(least_width.min(most_width)..=most_width),
    };
    let spare = bus.width - width;
    let low = dice.among(&[(5, 0), (2, spare), (1, dice.within(0..=spare))]);
    (width, bus.slice(low, width))
}

/// A test of one bus that few values pass.
pub fn bus_test(draft: &mut Draft, signal: &Signal) -> String {
    let dice = draft.dice;
    let bus = draft.bus(signal);
    let (width, part) = field(draft, &bus, 8, 128);
    let code = dice.code(width);
    let is_wide = width >= 12;
    match dice.below(30) {
        0 | 1 if is_wide => {
            let mask = dice.number(width.min(64)) | dice.number(width.min(64));
            format!("({part} & {width}'h{mask:x}) == {width}'h{:x}", mask & dice.number(width.min(64)))
        }
        2 => format!("({part} ^ {code}) == {}", dice.pick(&[decimal(width, 0), dice.irregular(width)])),
        3 => {
            dice.pick(&[format!("~|({part} ^ {code})"), format!("&({part} ~^ {code})"), format!("!({part} - {code})")])
        }
        4 if bus.width >= 16 => {
            let half = (bus.width / 2).min(64);
            let operator = dice.pick(&["^", "+", "-"]);
            format!("({} {operator} {}) == {}", bus.slice(half, half), bus.slice(0, half), dice.code(half))
        }
        5 | 6 if is_wide && width <= 64 => {
            let low = dice.number(width) & !0xff;
            let high = low + dice.pick(&[3, 7, 15, 16, 100, 255]);
            let [above, below] = dice.pick(&[[">=", "<="], [">", "<"]]);
            format!("{part} {above} {width}'h{low:x} && {part} {below} {width}'h{high:x}")
        }
        7 if is_wide && width <= 64 => format!("{part} > {width}'h{:x}", (u64::MAX >> (64 - width)) - dice.number(4)),
        8 | 9 => {
            let bits =
                (0..dice.within(8..=20)).map(|_| dice.below(bus.width)).chain(0..bus.width.min(4)).sorted().dedup();
            let literal = |bit| if dice.chance(0.6) { bus.bit(bit) } else { format!("~{}", bus.bit(bit)) };
            bits.map(literal).join(" & ")
        }
        10 | 11 if bus.width >= 16 => {
            let size = dice.pick(&[4, 8, bus.width.min(64) / 2]);
            let test = |low| format!("{} == {}", bus.slice(low, size), dice.code(size));
            draft.all(&[test(bus.width - size), test(0)])
        }
        12 => dice.pick(&[format!("&{part}"), format!("{part} == {}", ones(width))]),
        13 if is_wide => joined("||", &[format!("{part} == {code}"), format!("{part} == {}", dice.irregular(width))]),
        _ => format!("{part} == {code}"),
    }
}

pub fn cheat_code(draft: &mut Draft) -> Option<String> {
    let dice = draft.dice;
    let signal = data_bus(draft, 8)?;
    let mut terms = Vec::new();
    let other = data_bus(draft, 3).filter(|other| other.bits != signal.bits);
    match other {
        Some(other) if other.width() == signal.width() && other.width() <= 128 && dice.chance(0.2) => {
            let operator = dice.pick(&["^", "+"]);
            let [left, right] = [signal, other].map(|signal| draft.bus(signal).name);
            terms.push(format!("({left} {operator} {right}) == {}", dice.code(signal.width())));
        }
        Some(other) if dice.chance(if signal.width() < 16 { 0.6 } else { 0.3 }) => {
            terms.extend([bus_test(draft, other), bus_test(draft, signal)]);
        }
        _ => terms.push(bus_test(draft, signal)),
    }
    if let Some(valid) = maybe_qualifier(draft, signal, 0.55) {
        terms.insert(dice.pick(&[0, terms.len()]), valid);
    }
    Some(draft.all(&terms))
}

/// A narrow signal's test for a value that the host knows, or any other.
pub fn value_test(draft: &mut Draft, signal: &Signal) -> String {
    let dice = draft.dice;
    if signal.width() == 1 {
        return if dice.chance(0.7) { signal.name.clone() } else { not(&signal.name) };
    }
    let value = match dice.any(&signal.compared) {
        Some(&value) => decimal(signal.width(), value),
        None => dice.code(signal.width()),
    };
    format!("{} == {value}", signal.name)
}

/// Something that happens now and then.
pub fn event(draft: &mut Draft) -> Option<String> {
    let dice = draft.dice;
    match dice.below(10) {
        0 | 1 => {
            let signal = data_bus(draft, 4)?;
            let mut terms = vec![bus_test(draft, signal)];
            terms.extend(maybe_qualifier(draft, signal, 0.6));
            Some(draft.all(&terms))
        }
        2 | 3 => {
            let decoded = draft.place.signals.iter().filter(|signal| signal.width() > 1 && !signal.compared.is_empty());
            let signal = dice.weighted(decoded, |signal| signal.steerability)?;
            let count = dice.among(&[(3, 1), (1, dice.within(2..=8))]);
            let values: Vec<String> = (0..count).map(|_| value_test(draft, signal)).unique().collect();
            let mut terms = vec![joined("||", &values)];
            terms.extend(maybe_qualifier(draft, signal, 0.5));
            Some(draft.all(&terms))
        }
        4 => {
            let signal = if dice.chance(0.7) { control(draft)? } else { data_bus(draft, 4)? };
            let (name, width) = (&signal.name, signal.width());
            let before = draft.name("before", width);
            draft.machine(vec![Register::new(&before, width)], vec![set(&before, name)])?;
            Some(if width == 1 { format!("{name} && !{before}") } else { format!("{name} != {before}") })
        }
        _ => qualifier(draft, None),
    }
}

/// Tests of several narrow signals, with at least `least_bits` bits among them.
pub fn pattern(draft: &mut Draft, least_bits: usize) -> Option<String> {
    let mut narrow: Vec<&Signal> = draft.place.signals.iter().filter(|signal| signal.width() <= 6).collect();
    let mut terms = Vec::new();
    let mut bits = 0;
    while bits < least_bits {
        let signal = draft.dice.weighted(narrow.iter().copied(), |signal| signal.steerability.powi(2))?;
        narrow.retain(|other| !other.bits.iter().any(|bit| signal.bits.contains(bit)));
        terms.push(value_test(draft, signal));
        bits += signal.width();
    }
    Some(draft.all(&terms))
}

pub fn coincidence(draft: &mut Draft) -> Option<String> {
    pattern(draft, draft.dice.within(6..=14))
}
