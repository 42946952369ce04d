//! Triggers that are folded into the host's own counters, state machines and decoders.

use super::Event;
use super::code::{bus_test, cheat_code, coincidence, data_bus, field, pattern, qualifier, value_test};
use crate::rtl::dice::decimal;
use crate::rtl::draft::Draft;
use crate::rtl::host::Signal;
use crate::rtl::logic::{Machine, Register, set, when};
use crate::rtl::text::{Assignment, Case, Timing};

pub fn register_value(draft: &mut Draft) -> Option<String> {
    let dice = draft.dice;
    let is_state = |signal: &Signal| signal.is_register && signal.width() > 1 && signal.compared.len() > 1;
    let own = draft.place.signals.iter().filter(|signal| signal.is_counter || is_state(signal));
    let signal = dice.weighted(own, |signal| signal.width().min(16) as f64)?;
    let test =
        if signal.is_counter && signal.width() >= 6 { bus_test(draft, signal) } else { value_test(draft, signal) };
    if signal.is_counter && signal.width() >= 12 && dice.chance(0.7) {
        return Some(test);
    }
    let more = match data_bus(draft, 6).filter(|bus| bus.bits != signal.bits) {
        Some(bus) if dice.chance(0.7) => bus_test(draft, bus),
        _ => pattern(draft, dice.within(3..=6))?,
    };
    Some(draft.all(&[test, more]))
}

/// The host's `case` statements on one signal, which has values to spare.
pub fn open_cases<'a>(draft: &Draft<'a>) -> impl Iterator<Item = (&'a Case, &'a Signal)> + use<'a> {
    let (place, source) = (draft.place, draft.source);
    place.outline.cases.iter().filter_map(move |case| {
        let subject = place.signal_at(source, &case.subject)?;
        let has_wildcards =
            source.word(case.subject.start - 2) != "case" || source.word(case.subject.end + 1) == "inside";
        let is_open = case.arms.len() > 1
            && !has_wildcards
            && !subject.compared.is_empty()
            && !subject.unused_values().is_empty();
        if is_open && place.is_live(source, &case.subject, &case.context) { Some((case, subject)) } else { None }
    })
}

pub fn add_arm(draft: &mut Draft, case: &Case, arm: &str) {
    let source = draft.source;
    let next = &case.arms[draft.dice.below(case.arms.len())];
    draft.edits().lines_before(source, next.label.start, arm);
}

/// The assignments in a `case` whose value is one of its labels.
fn transitions<'a>(draft: &Draft<'a>, case: &Case) -> Vec<&'a Assignment> {
    let (place, source) = (draft.place, draft.source);
    let labels: Vec<String> = case.arms.iter().map(|arm| source.spell(&arm.label)).collect();
    let is_transition = |assignment: &&Assignment| {
        case.arms.iter().any(|arm| !arm.is_default && arm.body.contains(&assignment.value.start))
            && labels.contains(&source.spell(&assignment.value))
            && place.is_live(source, &assignment.statement(), &assignment.context)
    };
    place.outline.assignments.iter().filter(is_transition).collect()
}

pub fn extra_state(draft: &mut Draft) -> Option<Event> {
    let (dice, source) = (draft.dice, draft.source);
    let machines = open_cases(draft).filter(|(_, state)| state.is_register);
    let exits =
        machines.flat_map(|(case, state)| transitions(draft, case).into_iter().map(move |exit| (case, state, exit)));
    let (case, state, exit) = dice.any(exits)?;
    let next = draft.place.signal_at(source, &exit.target).filter(|next| next.width() == state.width())?;
    // An enumeration without a name has no cast.
    if next.declaration.type_name.as_ref().is_some_and(|name| name.starts_with("enum")) {
        return None;
    }
    // A state that only the default arm handles is compared with nothing.
    let states = draft.host.flow.states(&state.bits)?;
    let mut spare = state.unused_values();
    spare.retain(|value| !states.contains(value));
    spare.truncate(dice.among(&[(5, 1), (3, 2), (2, 3)]));
    let labels: Vec<String> = spare.iter().map(|&value| decimal(state.width(), value)).collect();
    let operator = if exit.is_blocking { "=" } else { "<=" };
    let go_to = |label: &str| match &next.declaration.type_name {
        Some(name) => format!("{} {operator} {name}'({label});", next.name),
        None => format!("{} {operator} {label};", next.name),
    };
    let go_back = format!("{} {operator} {};", next.name, source.spell(&exit.value));
    let mut codes = Vec::new();
    for _ in &labels {
        let code = cheat_code(draft).or_else(|| coincidence(draft))?;
        draft.depend_on(&code);
        codes.push(draft.visible_at(case.subject.start, &code, 1));
    }
    if exit.is_blocking && draft.would_loop(next) {
        return None;
    }
    let entry = format!("if ({}) {}", codes.first()?, go_to(&labels[0]));
    if dice.chance(0.5) {
        draft.wrap(&exit.statement(), &format!("{entry}\nelse "), "");
    } else {
        draft.append(&case.arms.iter().find(|arm| arm.body.contains(&exit.value.start))?.body, &entry);
    }
    for step in 1..labels.len() {
        add_arm(
            draft,
            case,
            &format!("{}: if ({}) {} else {go_back}", labels[step - 1], codes[step], go_to(&labels[step])),
        );
    }
    let last = labels.last()?;
    let lasts = dice.chance(0.4);
    add_arm(draft, case, &format!("{last}: {}", if lasts { go_to(last) } else { go_back }));
    Some(Event { condition: format!("{} == {last}", state.name), lasts })
}

pub fn extra_address(draft: &mut Draft) -> Option<Event> {
    let (dice, place, source) = (draft.dice, draft.place, draft.source);
    let decoded = place.signals.iter().filter(|signal| signal.width() >= 3 && signal.compared.len() >= 2);
    let address = dice.weighted(decoded, |signal| if signal.steerability > 1.0 { signal.steerability } else { 0.0 })?;
    let label = decimal(address.width(), dice.any(address.unused_values())?);
    let is_selected = format!("{} == {label}", address.name);
    let Some(data) = data_bus(draft, 4).filter(|data| data.bits != address.bits) else {
        return Some(Event::passing(draft.all(&[qualifier(draft, Some(address))?, is_selected])));
    };
    let bus = draft.bus(data);
    let (width, part) = field(draft, &bus, 8, 64);
    let keeps_word = dice.chance(0.3);
    let name = draft.name("mode", if keeps_word { width } else { 1 });
    let is_code = format!("{part} == {}", dice.code(width));
    let (step, condition, lasts) = match dice.below(4) {
        _ if keeps_word => (set(&name, &part), is_code.replacen(&part, &name, 1), false),
        0 => (set(&name, bus.bit(dice.pick(&[0, bus.width - 1]))), name.clone(), false),
        1 => (set(&name, "1'b1"), name.clone(), true),
        2 => (set(&name, is_code), name.clone(), false),
        _ => (when(is_code, set(&name, "1'b1")), name.clone(), true),
    };
    let registers = vec![Register::new(&name, if keeps_word { width } else { 1 })];
    let writes = open_cases(draft).filter(|(case, subject)| {
        subject.name == address.name
            && place.timing(&case.context) == Timing::Clocked
            && data.declaration.token < case.subject.start
    });
    if let Some((case, _)) = dice.any(writes) {
        let machine = Machine { registers, steps: vec![step] };
        let (reset_arm, _) = place.arms(source, place.process(&case.context)?)?;
        draft.adopt(&machine, reset_arm.as_ref());
        add_arm(draft, case, &format!("{label}: {}", machine.statements()));
    } else {
        let is_written = draft.all(&[qualifier(draft, Some(data))?, is_selected]);
        draft.machine(registers, vec![when(is_written, step)])?;
    }
    Some(Event { condition, lasts })
}
