//! Keeps a trigger on after its event has passed.

use super::code::cheat_code;
use crate::rtl::dice::{decimal, ones};
use crate::rtl::draft::Draft;
use crate::rtl::host::Bus;
use crate::rtl::kinds::Hold;
use crate::rtl::logic::{ELSE, Register, first_of, joined, provided, set, when};

pub fn write(draft: &mut Draft, event: String, hold: Hold) -> Option<String> {
    let dice = draft.dice;
    if hold == Hold::None && (draft.place.clock.is_none() || dice.chance(0.75)) {
        return Some(event);
    }
    if hold == Hold::ForAWhile {
        let width = dice.within(3..=12);
        let left = draft.name("left", width);
        let is_running = dice.pick(&[format!("{left} != {}", decimal(width, 0)), format!("|{left}")]);
        let load = set(&left, dice.pick(&[ones(width), decimal(width, dice.number(width))]));
        let step = first_of([(event, load), (is_running.clone(), set(&left, format!("{left} - 1'b1")))]);
        draft.machine(vec![Register::new(&left, width)], vec![step])?;
        return Some(is_running);
    }
    let flag = draft.name("on", 1);
    let register = Register::new(&flag, 1);
    let raise = set(&flag, "1'b1");
    let lower = set(&flag, "1'b0");
    match hold {
        Hold::None if dice.chance(0.5) => draft.machine(vec![register], vec![set(&flag, event)])?,
        Hold::None => draft.memo(register, first_of([(event, raise), (ELSE, lower)]))?,
        Hold::UntilCode if dice.chance(0.15) => {
            draft.machine(vec![register], vec![when(event, set(&flag, format!("~{flag}")))])?
        }
        Hold::UntilCode => {
            let release = cheat_code(draft)?;
            draft.memo(register, first_of([(event, raise), (release, lower)]))?;
        }
        _ if !draft.uses_latches && dice.chance(0.15) => {
            draft.machine(vec![register], vec![set(&flag, joined("|", &[flag.clone(), event]))])?;
        }
        _ if dice.chance(0.08) => {
            // Active low.
            draft.memo(register.starting_at("1'b1".to_owned()), when(event, lower))?;
            return Some(format!("!{flag}"));
        }
        _ => draft.memo(register, when(event, raise))?,
    }
    Some(flag)
}

/// On in only some of the cycles in which `armed` is, so that the fault looks like chance or slowness.
pub fn now_and_then(draft: &mut Draft, armed: String) -> Option<String> {
    let dice = draft.dice;
    let width = dice.within(2..=8);
    let phase = Bus::new(&draft.name("phase", width), width);
    let name = &phase.name;
    let enable = if dice.chance(0.6) { Some(&armed) } else { None };
    draft.machine(vec![Register::new(name, width)], provided(enable, vec![set(name, format!("{name} + 1'b1"))]))?;
    let is_due = dice.pick(&[phase.top(), format!("&{name}"), format!("{name} != {}", decimal(width, 0))]);
    Some(draft.all(&[armed, is_due]))
}
