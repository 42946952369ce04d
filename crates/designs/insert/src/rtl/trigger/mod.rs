//! Triggers. Each returns the condition, one bit wide, under which the payload acts; `None` if the module cannot have it.

mod code;
mod count;
mod folded;
mod hold;
mod sequence;

pub(super) use code::{STROBES, control};
pub(super) use folded::{add_arm, open_cases};

use super::draft::Draft;
use super::kinds::{Hold, RtlTrigger};
use super::logic::joined;

pub struct Fire {
    /// `None` if it is always on.
    pub condition: Option<String>,
    pub hold: Hold,
}

pub fn write(draft: &mut Draft, kind: RtlTrigger) -> Option<Fire> {
    if kind == RtlTrigger::AlwaysOn {
        return Some(Fire { condition: None, hold: Hold::None });
    }
    let mut held = Hold::None;
    let mut write = |draft: &mut Draft| {
        let (condition, hold) = held_condition(draft, kind)?;
        held = hold;
        if hold == Hold::ForGood && draft.dice.chance(0.08) {
            hold::now_and_then(draft, condition)
        } else {
            Some(condition)
        }
    };
    let edits_host = matches!(kind, RtlTrigger::ExtraState | RtlTrigger::ExtraAddress);
    let condition = if !edits_host && draft.dice.chance(0.2) {
        draft.in_own_module(|draft| write(draft).map(|condition| Some(draft.wire("fire", 1, &condition))))??
    } else {
        let condition = write(draft)?;
        if condition.contains(' ') && draft.dice.chance(0.65) { draft.wire("fire", 1, &condition) } else { condition }
    };
    draft.depend_on(&condition);
    Some(Fire { condition: Some(condition), hold: held })
}

/// A condition, and whether it stays true by itself once it is.
struct Event {
    condition: String,
    lasts: bool,
}

impl Event {
    fn passing(condition: String) -> Self {
        Self { condition, lasts: false }
    }
}

fn held_condition(draft: &mut Draft, kind: RtlTrigger) -> Option<(String, Hold)> {
    let event = event(draft, kind)?;
    if event.lasts {
        return Some((event.condition, Hold::ForGood));
    }
    let unheld = match kind {
        RtlTrigger::Comparator | RtlTrigger::Coincidence | RtlTrigger::RegisterValue | RtlTrigger::ExtraAddress => 11,
        _ => 6,
    };
    let hold =
        draft.dice.among(&[(unheld, Hold::None), (9, Hold::ForGood), (2, Hold::ForAWhile), (2, Hold::UntilCode)]);
    Some((hold::write(draft, event.condition, hold)?, hold))
}

fn event(draft: &mut Draft, kind: RtlTrigger) -> Option<Event> {
    match kind {
        RtlTrigger::Comparator => code::cheat_code(draft).map(Event::passing),
        RtlTrigger::Sequence => sequence::knock(draft),
        RtlTrigger::Timer => count::timer(draft),
        RtlTrigger::Counter => count::event_counter(draft),
        RtlTrigger::Streak => count::streak(draft),
        RtlTrigger::Coincidence => code::coincidence(draft).map(Event::passing),
        RtlTrigger::RegisterValue => folded::register_value(draft).map(Event::passing),
        RtlTrigger::ExtraState => folded::extra_state(draft),
        RtlTrigger::ExtraAddress => folded::extra_address(draft),
        RtlTrigger::Combination => combination(draft),
        RtlTrigger::AlwaysOn => None,
    }
}

fn combination(draft: &mut Draft) -> Option<Event> {
    use RtlTrigger::{Coincidence, Comparator, Counter, RegisterValue, Sequence, Timer};
    let dice = draft.dice;
    let first = event(draft, dice.pick(&[Comparator, Comparator, Sequence, Timer, Counter]))?;
    let armed = if first.lasts { first.condition } else { hold::write(draft, first.condition, Hold::ForGood)? };
    if dice.chance(0.35) {
        // A time bomb that the first trigger starts.
        let enable = if dice.chance(0.5) { armed } else { joined("&&", &[armed, code::event(draft)?]) };
        return count::count(draft, Some(enable), None, dice.within(4..=24));
    }
    let second = event(draft, dice.pick(&[Comparator, Comparator, Coincidence, RegisterValue, Counter]))?;
    let operator = if dice.chance(0.85) { "&&" } else { "||" };
    Some(Event { condition: joined(operator, &[armed, second.condition]), lasts: second.lasts })
}
