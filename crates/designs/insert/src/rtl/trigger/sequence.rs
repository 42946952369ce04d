//! Knocks: several codes, in order.

use super::Event;
use super::code::{cheat_code, control, data_bus, field, maybe_qualifier, pattern, qualifier};
use crate::rtl::dice::{decimal, one_hot, width_of};
use crate::rtl::draft::Draft;
use crate::rtl::host::Bus;
use crate::rtl::logic::{ELSE, Register, Step, first_of, joined, provided, set, when};

pub fn knock(draft: &mut Draft) -> Option<Event> {
    let dice = draft.dice;
    let style = dice.below(20);
    if style < 2 {
        return serial_pattern(draft);
    }
    let mut length = dice.among(&[(4, 2), (6, 3), (6, 4), (1, 5), (1, 6), (1, 8)]);
    let Some(signal) = data_bus(draft, 4).filter(|signal| signal.steerability >= 1.0) else {
        let steps: Option<Vec<String>> = (0..length + 1).map(|_| pattern(draft, dice.within(2..=5))).collect();
        return state_machine(draft, steps?, None);
    };
    if style >= 18 {
        let steps: Option<Vec<String>> = (0..length).map(|_| cheat_code(draft)).collect();
        return state_machine(draft, steps?, None);
    }
    let bus = draft.bus(signal);
    let (width, part) = field(draft, &bus, 8, 128);
    length = length.max(16_usize.div_ceil(width));
    let valid = maybe_qualifier(draft, signal, 0.65);
    let codes: Vec<String> = (0..length).map(|_| dice.code(width)).collect();
    let tests = codes.iter().map(|code| format!("{part} == {code}")).collect();
    match style {
        2..=5 if width <= 32 => history(draft, &part, width, &codes, valid),
        _ if style < 9 || draft.uses_latches => chained_flags(draft, tests, valid),
        _ => state_machine(draft, tests, valid),
    }
}

fn state_machine(draft: &mut Draft, tests: Vec<String>, valid: Option<String>) -> Option<Event> {
    let dice = draft.dice;
    let length = tests.len();
    let is_one_hot = dice.chance(0.12);
    let width = if is_one_hot { length + 1 } else { width_of(length as u64) + dice.among(&[(4, 0), (1, 1)]) };
    let state = draft.name("state", width);
    let label = |step: usize| if is_one_hot { one_hot(width, step) } else { decimal(width, step as u64) };
    let go_to = |step: usize| set(&state, label(step));
    let falls_back = dice.chance(0.65);
    let lasts = dice.chance(0.55);
    let mut registers = vec![Register::new(&state, width).starting_at(label(0))];
    let mut condition = format!("{state} == {}", label(length));
    let mut last = go_to(length);
    let has_flag = lasts && dice.chance(0.5);
    if has_flag {
        condition = draft.name("armed", 1);
        registers.push(Register::new(&condition, 1));
        last = set(&condition, "1'b1");
    }
    let advance = |step: usize| if step + 1 == length { last.clone() } else { go_to(step + 1) };
    let body = if dice.chance(0.6) {
        let restarts = dice.chance(0.25);
        let arm = |step: usize| {
            let mut choices = vec![(tests[step].clone(), advance(step))];
            if falls_back && step > 0 {
                if restarts {
                    choices.push((tests[0].clone(), go_to(1)));
                }
                choices.push((ELSE, go_to(0)));
            }
            (label(step), vec![first_of(choices)])
        };
        let mut arms: Vec<_> = (0..length).map(arm).collect();
        if lasts && !has_flag {
            arms.push((label(length), vec![go_to(length)]));
        }
        if !lasts || dice.chance(0.7) {
            arms.push(("default".to_owned(), vec![go_to(0)]));
        }
        Step::Case(state.clone(), arms)
    } else {
        let counts = !is_one_hot && dice.chance(0.2);
        let choice = |step: usize| {
            let next = if counts && step + 1 < length { set(&state, format!("{state} + 1'b1")) } else { advance(step) };
            (joined("&&", &[format!("{state} == {}", label(step)), tests[step].clone()]), next)
        };
        let mut choices: Vec<_> = (0..length).map(choice).collect();
        match (falls_back, lasts && !has_flag) {
            (true, true) => choices.push((format!("{state} != {}", label(length)), go_to(0))),
            (true, false) => choices.push((ELSE, go_to(0))),
            (false, _) if !lasts => choices.push((condition.clone(), go_to(0))),
            (false, _) => {}
        }
        first_of(choices)
    };
    let mut steps = provided(valid.as_ref(), vec![body]);
    if !falls_back && dice.chance(0.3) {
        // The whole knock must come within a time.
        let width = dice.within(4..=10);
        let waited = draft.name("waited", width);
        let is_idle = format!("{state} == {}", label(0));
        steps.push(first_of([
            (is_idle, set(&waited, decimal(width, 0))),
            (ELSE, set(&waited, format!("{waited} + 1'b1"))),
        ]));
        steps.push(when(format!("&{waited} && {state} != {}", label(length)), go_to(0)));
        registers.push(Register::new(&waited, width));
    }
    draft.machine(registers, steps)?;
    Some(Event { condition, lasts })
}

fn chained_flags(draft: &mut Draft, tests: Vec<String>, valid: Option<String>) -> Option<Event> {
    // Flags that are not kept need the codes in consecutive cycles.
    let lasts = draft.uses_latches || draft.dice.chance(0.6);
    let mut flags: Vec<String> = Vec::new();
    for test in tests {
        let flag = draft.name("seen", 1);
        let terms: Vec<String> = flags.last().cloned().into_iter().chain([test]).collect();
        let register = Register::new(&flag, 1);
        if lasts {
            let terms: Vec<String> = valid.iter().cloned().chain(terms).collect();
            draft.memo(register, when(draft.all(&terms), set(&flag, "1'b1")))?;
        } else {
            draft.machine(vec![register], provided(valid.as_ref(), vec![set(&flag, draft.all(&terms))]))?;
        }
        flags.push(flag);
    }
    let condition = if lasts && draft.dice.chance(0.4) { draft.all(&flags) } else { flags.pop()? };
    Some(Event { condition, lasts })
}

fn history(draft: &mut Draft, part: &str, width: usize, codes: &[String], valid: Option<String>) -> Option<Event> {
    if draft.dice.chance(0.5) {
        return shift_register(draft, part, width, width * codes.len(), valid);
    }
    let mut stages = vec![part.to_owned()];
    stages.extend((1..codes.len()).map(|_| draft.name("past", width)));
    draft.delay_line(&stages, width, valid.as_ref())?;
    let tests: Vec<String> = stages.iter().zip(codes).map(|(stage, code)| format!("{stage} == {code}")).collect();
    Some(Event::passing(draft.all(&tests)))
}

fn shift_register(draft: &mut Draft, part: &str, step: usize, width: usize, valid: Option<String>) -> Option<Event> {
    let past = Bus::new(&draft.name("past", width), width);
    let shifted = match draft.dice.below(10) {
        0..=6 => past.shifted_up(step, part),
        7 | 8 => format!("{{{part}, {}}}", past.slice(step, width - step)),
        // A signature of all that has passed.
        _ => format!("{} ^ {part}", past.rotated(draft.dice.within(1..=width - 1))),
    };
    draft.machine(vec![Register::new(&past.name, width)], provided(valid.as_ref(), vec![set(&past.name, shifted)]))?;
    Some(Event::passing(format!("{} == {}", past.name, draft.dice.code(width))))
}

fn serial_pattern(draft: &mut Draft) -> Option<Event> {
    let line = &control(draft)?.name;
    let valid = if draft.dice.chance(0.5) { qualifier(draft, None) } else { None };
    let valid = valid.filter(|valid| !valid.contains(line.as_str()));
    shift_register(draft, line, 1, draft.dice.pick(&[8, 12, 16, 16, 24, 32, 32, 64]), valid)
}
