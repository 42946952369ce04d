//! Payloads that interfere with the host's control.

use itertools::Itertools;

use super::site::{Change, choose, connected, statement};
use crate::rtl::dice::{decimal, ones};
use crate::rtl::draft::Draft;
use crate::rtl::host::Signal;
use crate::rtl::logic::{not, operand};
use crate::rtl::text::{Assignment, Context, Timing, Tokens};

const FLAGS: [&str; 16] = [
    "valid", "vld", "ready", "rdy", "en", "we", "wr", "ack", "done", "irq", "int", "err", "priv", "lock", "grant", "tx",
];

pub fn flag(draft: &mut Draft, fire: &str) -> Option<()> {
    let site = choose(draft, |site| match site.signal {
        Some(signal) if signal.width() == 1 => 1.0 + 3.0 * f64::from(signal.is_named(&FLAGS)),
        _ => 0.0,
    })?;
    let block = Change::Become(decimal(1, 0));
    let force = Change::Become(ones(1));
    // A constant can only be changed to the other one.
    let change = match draft.source.word(site.token()) {
        "0" | "1'b0" | "1'h0" | "'0" | "1'd0" => force,
        "1" | "1'b1" | "1'h1" | "'1" | "1'd1" => block,
        _ if draft.dice.chance(0.1) => Change::Become(site.delayed(draft)?),
        _ if draft.dice.chance(0.25) => Change::Operate('^', ones(1)),
        _ if draft.dice.chance(0.6) => block,
        _ => force,
    };
    site.change(draft, fire, &change)
}

fn assignments_in<'a>(draft: &Draft<'a>, tokens: &Tokens) -> impl Iterator<Item = &'a Assignment> + use<'a> {
    let all = &draft.place.outline.assignments;
    let first = all.partition_point(|assignment| assignment.value.end <= tokens.start);
    let end = tokens.end;
    all[first..].iter().take_while(move |assignment| assignment.value.start < end)
}

fn assigned_in<'a>(draft: &Draft<'a>, tokens: &Tokens) -> Vec<&'a Signal> {
    let names = assignments_in(draft, tokens).map(|assignment| draft.source.word(assignment.target.start));
    names.unique().filter_map(|name| draft.place.signal(name)).collect()
}

/// How much a statement's signals matter: 0 if the payload may not change them.
fn importance(draft: &Draft, statement: &Tokens, context: &Context) -> f64 {
    let signals = assigned_in(draft, statement);
    let is_stored = draft.place.timing(context) == Timing::Clocked;
    let is_barred = |signal: &&Signal| draft.targets.contains(&signal.name) || !is_stored && draft.would_loop(signal);
    if signals.iter().any(is_barred) || !draft.place.is_live(draft.source, statement, context) {
        return 0.0;
    }
    signals.iter().map(|signal| signal.importance).fold(0.0, f64::max)
}

fn note_targets(draft: &mut Draft, statement: &Tokens) {
    let signals = assigned_in(draft, statement);
    draft.targets.extend(signals.iter().map(|signal| signal.name.clone()));
}

pub fn bypass(draft: &mut Draft, fire: &str) -> Option<()> {
    let (place, source) = (draft.place, draft.source);
    let branches = place.outline.branches.iter().filter(|branch| {
        !place.is_reset_test(source, &branch.condition) && !place.is_constant(source, &branch.condition)
    });
    let branch = draft.dice.weighted(branches, |branch| importance(draft, &branch.statement(), &branch.context))?;
    let fire = draft.visible_at(branch.condition.start, fire, 1);
    let after =
        if draft.dice.chance(0.6) { format!(") && {}", not(&fire)) } else { format!(") || {}", operand(&fire)) };
    draft.wrap(&branch.condition, "(", &after);
    note_targets(draft, &branch.then);
    Some(())
}

pub fn stall(draft: &mut Draft, fire: &str) -> Option<()> {
    let (dice, place, source) = (draft.dice, draft.place, draft.source);
    let is_control = |signal: &Signal| signal.width() > 1 && (signal.is_counter || signal.compared.len() > 1);
    let processes = draft.open_processes();
    let (_, _, main) = dice.weighted(processes, |(process, _, main)| {
        let controls = assigned_in(draft, main).into_iter().any(is_control);
        importance(draft, main, &process.context) * if controls { 10.0 } else { 1.0 }
    })?;
    let fire = draft.visible_at(main.start, fire, 1);
    let loads =
        assignments_in(draft, &main).filter(|assignment| !assignment.is_blocking && !assignment.context.in_loop);
    let loads =
        loads.filter_map(|load| Some((load, place.signal_at(source, &load.target).filter(|it| is_control(it))?)));
    let chosen = dice.any(loads);
    let Some((load, signal)) = chosen.filter(|_| dice.chance(0.75)) else {
        draft.wrap(&main, &format!("if ({}) begin ", not(&fire)), " end");
        note_targets(draft, &main);
        return Some(());
    };
    let state = match dice.any(&signal.compared) {
        _ if dice.chance(0.4) => signal.name.clone(),
        _ if place.is_constant(source, &load.value) => source.spell(&load.value),
        Some(&value) if signal.is_plain() => decimal(signal.width(), value),
        _ => signal.name.clone(),
    };
    let jam = format!("if ({fire}) {}", statement(draft, load, &state));
    if dice.chance(0.5) {
        draft.append(&main, &jam);
    } else {
        draft.wrap(&main, &format!("{jam}\nelse "), "");
    }
    draft.targets.push(signal.name.clone());
    Some(())
}

pub fn limit(draft: &mut Draft, fire: &str) -> Option<()> {
    let (dice, place, source) = (draft.dice, draft.place, draft.source);
    let in_branches = place.outline.branches.iter().map(|it| (&it.condition, it.statement(), &it.context));
    let in_values = place.outline.assignments.iter().map(|it| (&it.value, it.statement(), &it.context));
    let mut tests = Vec::new();
    for (expression, statement, context) in in_branches.chain(in_values) {
        for token in expression.clone() {
            let is_test = matches!(source.word(token + 1), "==" | "!=" | "<" | ">=" | ">")
                && matches!(source.word(token - 1), "(" | "=" | "<=" | "&&" | "||" | "&" | "|")
                && matches!(source.word(token + 3), ")" | ";" | "&&" | "||" | "?" | "&" | "|");
            if let Some(counter) = place.signal(source.word(token)).filter(|signal| is_test && signal.is_counter) {
                tests.push((token + 2..token + 3, counter, statement.clone(), context));
            }
        }
    }
    let (end, counter, statement, _) =
        dice.weighted(tests, |(_, _, statement, context)| importance(draft, statement, context))?;
    let fire = draft.visible_at(end.start, fire, 1);
    let width = counter.width();
    if dice.chance(0.6) {
        let other = decimal(width, dice.number(dice.within(1..=width.min(16))));
        draft.wrap(&end, &format!("({} ? {other} : ", operand(&fire)), ")");
    } else {
        draft.wrap(&end, "(", &format!(" {} {})", dice.pick(&["+", "-"]), operand(&fire)));
    }
    note_targets(draft, &statement);
    Some(())
}

pub fn seize(draft: &mut Draft, fire: &str) -> Option<()> {
    let (dice, place, source) = (draft.dice, draft.place, draft.source);
    let mut uses: Vec<usize> = Vec::new();
    for instance in &place.outline.instances {
        let globals =
            connected(draft, instance).into_iter().filter(|(_, signal, port)| signal.is_global && port.is_input());
        uses.extend(globals.map(|(value, ..)| value.start));
    }
    for (process, reset_arm, main) in draft.open_processes() {
        if importance(draft, &main, &process.context) > 0.0 {
            uses.push(process.edges[0]);
            if let (Some(arm), [_]) = (reset_arm, &process.edges[..]) {
                uses.extend((process.body.start..arm.start).find(|&token| place.signal(source.word(token)).is_some()));
            }
        }
    }
    let token = dice.any(uses)?;
    let name = source.word(token);
    let gated = match &place.reset {
        Some(reset) if reset.name == name && reset.is_high => format!("{name} | {}", operand(fire)),
        Some(reset) if reset.name == name => format!("{name} & ~{}", operand(fire)),
        _ if place.clock.as_deref() != Some(name) => return None,
        _ => dice.pick(&[format!("{name} & ~{}", operand(fire)), format!("{} ? 1'b0 : {name}", operand(fire))]),
    };
    if draft.targets.iter().any(|target| target == name) {
        return None;
    }
    let wire = draft.wire("gated", 1, &gated);
    draft.edits().replace(source, token, &wire);
    draft.targets.push(name.to_owned());
    Some(())
}
