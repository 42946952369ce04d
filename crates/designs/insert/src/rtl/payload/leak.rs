//! Payloads that show a secret on a port.

use super::site::{Change, Site, choose, statement};
use super::word::some_bit;
use crate::rtl::dice::{decimal, width_of};
use crate::rtl::draft::Draft;
use crate::rtl::host::{Bus, Signal};
use crate::rtl::logic::{ELSE, Register, first_of, not, operand, provided, set, when};
use crate::rtl::text::names_in;
use crate::rtl::trigger::{STROBES, add_arm, control, open_cases};

const SECRETS: [&str; 7] = ["key", "secret", "seed", "pass", "priv", "nonce", "plain"];

/// A wide register or input, most likely one that no output shows.
pub fn secret(draft: &mut Draft) -> Option<Bus> {
    let wide = draft
        .place
        .signals
        .iter()
        .filter(|signal| signal.width() >= 8 && signal.steerability > 0.0 && signal.importance > 0.0);
    let stored =
        wide.filter(|signal| (signal.is_register || signal.is_input()) && !draft.targets.contains(&signal.name));
    let signal = draft.dice.weighted(stored, |signal| {
        let worth = if signal.is_named(&SECRETS) { 20.0 } else { 1.0 };
        worth * signal.width().min(128) as f64 * if signal.is_shown { 0.3 } else { 1.0 }
    })?;
    draft.leaked.push(signal.name.clone());
    Some(draft.bus(signal))
}

pub fn lfsr(draft: &mut Draft, enable: Option<&String>) -> Option<Bus> {
    let dice = draft.dice;
    // Taps of maximal sequences, counted from 1.
    let taps: &[usize] =
        dice.pick(&[&[8, 6, 5, 4][..], &[16, 15, 13, 4], &[20, 17], &[24, 23, 22, 17], &[32, 22, 2, 1]]);
    let width = taps[0];
    let lfsr = Bus::new(&draft.name("noise", width), width);
    let next = if dice.chance(0.75) {
        let feedback: Vec<String> = taps.iter().map(|tap| lfsr.bit(tap - 1)).collect();
        lfsr.shifted_up(1, &feedback.join(" ^ "))
    } else {
        let mask: u64 = taps.iter().map(|tap| 1 << (tap - 1)).sum();
        format!("({} >> 1) ^ ({} ? {width}'h{mask:x} : {width}'h0)", lfsr.name, lfsr.bit(0))
    };
    let register = Register::new(&lfsr.name, width).starting_at(decimal(width, dice.number(width)));
    draft.machine(vec![register], provided(enable, vec![set(&lfsr.name, next)]))?;
    Some(lfsr)
}

/// A bus that shows the secret `width` bits at a time.
pub fn serialised(draft: &mut Draft, secret: &Bus, width: usize, fire: Option<&String>) -> Option<String> {
    let dice = draft.dice;
    let index_width = width_of((secret.width / width) as u64) - 1;
    if index_width > 0 && secret.lowest == 0 && (fire.is_none() || dice.chance(0.45)) {
        let slowing = dice.among(&[(3, 0), (1, dice.within(2..=16))]);
        let counter = Bus::new(&draft.name("index", index_width + slowing), index_width + slowing);
        let step = set(&counter.name, format!("{} + 1'b1", counter.name));
        draft.machine(vec![Register::new(&counter.name, counter.width)], provided(fire, vec![step]))?;
        let index = counter.slice(slowing, index_width);
        return Some(match width {
            1 => format!("{}[{index}]", secret.name),
            _ => format!("{}[{index} * {width} +: {width}]", secret.name),
        });
    }
    let copy = Bus::new(&draft.name("copy", secret.width), secret.width);
    let (moved, end) = match dice.below(3) {
        0 => (format!("{} >> {width}", copy.name), 0),
        1 => (copy.shifted_up(width, &decimal(width, 0)), copy.width - width),
        _ => (copy.rotated(width), copy.width - width),
    };
    let loads = match fire {
        Some(fire) if dice.chance(0.8) => not(fire),
        _ => control(draft)?.name.clone(),
    };
    let step = first_of([(loads, set(&copy.name, &secret.name)), (ELSE, set(&copy.name, moved))]);
    draft.machine(vec![Register::new(&copy.name, copy.width)], vec![step])?;
    Some(copy.slice(end, width))
}

/// What a channel of this width carries.
fn message(draft: &mut Draft, width: usize, fire: Option<&String>) -> Option<String> {
    let dice = draft.dice;
    let mut secret = secret(draft)?;
    if dice.chance(0.2) {
        // Kept from when it passed, to be shown later.
        let kept = Bus::new(&draft.name("kept", secret.width), secret.width);
        let strobe = match fire {
            Some(fire) if dice.chance(0.5) => fire.clone(),
            _ => control(draft)?.name.clone(),
        };
        draft
            .machine(vec![Register::new(&kept.name, kept.width)], vec![when(strobe, set(&kept.name, &secret.name))])?;
        secret = kept;
    }
    let serial = if width <= 2 { 0.85 } else { 0.35 };
    let plain = if secret.width >= 2 * width && dice.chance(serial) {
        serialised(draft, &secret, width, fire)?
    } else if secret.width >= width {
        secret.slice(dice.pick(&[0, 0, secret.width - width]), width)
    } else {
        format!("{{{}, {}}}", decimal(width - secret.width, 0), secret.name)
    };
    Some(match dice.below(12) {
        0 | 1 => {
            let noise = lfsr(draft, None)?;
            format!("{plain} ^ {}", noise.slice(0, width.min(noise.width)))
        }
        2 => format!("{plain} ^ {}", dice.code(width)),
        _ => plain,
    })
}

fn channel<'a>(draft: &mut Draft<'a>) -> Option<Site<'a>> {
    choose(draft, |site| match site.signal {
        Some(signal) if signal.is_shown => signal.importance * (site.width.min(8) as f64).sqrt(),
        _ => 0.0,
    })
}

pub fn on_output(draft: &mut Draft, fire: Option<&String>) -> Option<()> {
    let dice = draft.dice;
    if dice.chance(0.5) && at_read_address(draft, fire)? {
        return Some(());
    }
    let site = channel(draft)?;
    let is_one_bit = site.width > 1 && dice.chance(0.3);
    let width = if is_one_bit { 1 } else { site.width };
    let message = message(draft, width, fire)?;
    let message = site.read(draft, &message, width)?;
    let mut conditions: Vec<String> = fire.into_iter().cloned().collect();
    if fire.is_none() && !is_one_bit && dice.chance(0.15) {
        return site.mix_in(draft, &message);
    }
    if fire.is_none() || dice.chance(0.2) {
        // Only in idle cycles, or at an address that nothing has.
        let decoded =
            draft.place.signals.iter().filter(|signal| signal.compared.len() > 2 && signal.steerability > 1.0);
        let unseen = match dice.any(decoded) {
            Some(address) if dice.chance(0.5) => {
                format!("{} == {}", address.name, decimal(address.width(), dice.any(address.unused_values())?))
            }
            _ => {
                let is_strobe =
                    |signal: &&Signal| signal.width() == 1 && signal.is_named(&STROBES) && signal.name != site.name;
                let strobes = draft.place.signals.iter().filter(is_strobe);
                not(&dice.weighted(strobes, |signal| signal.importance.powi(2))?.name)
            }
        };
        conditions.push(site.read(draft, &unseen, 1)?);
    }
    let change = match dice.below(5) {
        _ if is_one_bit => Change::Splice(some_bit(draft, site.width), message),
        0 => Change::Operate('^', operand(&message)),
        _ => Change::Become(message),
    };
    site.change(draft, &draft.all(&conditions), &change)
}

/// Adds an arm to a `case` that reads registers back. False if the module has none.
fn at_read_address(draft: &mut Draft, fire: Option<&String>) -> Option<bool> {
    let (place, source) = (draft.place, draft.source);
    let read_backs =
        open_cases(draft).filter(|(_, address)| address.steerability > 1.0).filter_map(|(case, address)| {
            let default = case.arms.iter().find(|arm| arm.is_default)?;
            let mut inside = place.outline.assignments.iter().filter(|it| default.body.contains(&it.value.start));
            let fallback = inside.next().filter(|_| inside.next().is_none())?;
            let data = place.signal_at(source, &fallback.target)?;
            let is_free =
                data.is_plain() && data.width() > 1 && data.importance > 0.0 && !draft.targets.contains(&data.name);
            if is_free { Some((case, address, fallback, data)) } else { None }
        });
    let Some((case, address, fallback, data)) = draft.dice.any(read_backs) else { return Some(false) };
    draft.targets.push(data.name.clone());
    let mut value = message(draft, data.width(), fire)?;
    if let Some(fire) = fire {
        value = format!("{} ? {} : {}", operand(fire), operand(&value), operand(&source.spell(&fallback.value)));
    }
    draft.depend_on(&value);
    if fallback.is_blocking && draft.would_loop(data) {
        return None;
    }
    let value = draft.visible_at(case.subject.start, &value, data.width());
    let label = decimal(address.width(), draft.dice.any(address.unused_values())?);
    add_arm(draft, case, &format!("{label}: {}", statement(draft, fallback, &value)));
    Some(true)
}

pub fn on_new_port(draft: &mut Draft, fire: Option<&String>) -> Option<()> {
    let dice = draft.dice;
    if draft.place.scopes != [0] {
        return None;
    }
    let width = dice.among(&[(6, 1), (2, 8), (1, 32), (1, 64)]);
    let mut value = message(draft, width, fire)?;
    // A plain copy on a port, at all times, is a debugging aid as much as a Trojan.
    if fire.is_none() && names_in(&value).iter().all(|name| draft.place.signal(name).is_some()) {
        return None;
    }
    if width == 1 && dice.chance(0.25) {
        // Keyed on a carrier, for an antenna.
        let divider = Bus::new(&draft.name("carrier", 16), 16);
        draft.machine(
            vec![Register::new(&divider.name, 16)],
            vec![set(&divider.name, format!("{} + 1'b1", divider.name))],
        )?;
        value = format!("{} & {} & {}", operand(&value), divider.top(), divider.bit(dice.below(6)));
    }
    if let Some(fire) = fire {
        value = format!("{} ? {} : {}", operand(fire), operand(&value), decimal(width, 0));
    }
    if dice.chance(0.4) {
        let register = draft.name("shown", width);
        draft.machine(vec![Register::new(&register, width)], vec![set(&register, value)])?;
        value = register;
    }
    let port = draft.name("pin", width);
    draft.add_port("output", &port)?;
    draft.assign(&port, &value);
    Some(())
}
