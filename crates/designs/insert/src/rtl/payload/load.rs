//! Payloads that reach no output, and only draw power.

use itertools::Itertools;

use super::leak::{lfsr, secret, serialised};
use crate::rtl::draft::Draft;
use crate::rtl::host::Bus;
use crate::rtl::logic::{ELSE, Register, first_of, operand, provided, set};

type Load = fn(&mut Draft, Option<&String>) -> Option<()>;

pub fn write(draft: &mut Draft, fire: Option<&String>, load: Load) -> Option<()> {
    if draft.dice.chance(0.6) {
        return load(draft, fire);
    }
    draft.in_own_module(|draft| load(draft, fire).map(|()| None)).map(drop)
}

/// Each of some bits of the secret, masked, is copied to several flip-flops.
pub fn masked_bank(draft: &mut Draft, fire: Option<&String>) -> Option<()> {
    let dice = draft.dice;
    let secret = secret(draft)?;
    let gates_noise = dice.chance(0.5);
    let noise =
        if dice.chance(0.75) { lfsr(draft, if gates_noise { fire } else { None })? } else { self::secret(draft)? };
    let bits = dice.pick(&[4, 8, 8, 16]).min(secret.width).min(noise.width);
    let copies = dice.pick(&[1, 2, 4, 8, 8]);
    let masked = |bit: usize| match noise.name == secret.name {
        true => format!("{} & {}", secret.bit(bit), secret.bit(secret.width - 1 - bit)),
        false => format!("{} ^ {}", secret.bit(bit), noise.bit(bit)),
    };
    let bank = draft.name("bank", bits * copies);
    let value = if noise.name != secret.name && dice.chance(0.4) {
        format!("{{{copies}{{{} ^ {}}}}}", secret.slice(0, bits), noise.slice(0, bits))
    } else {
        format!("{{{}}}", (0..bits).rev().map(|bit| format!("{{{copies}{{{}}}}}", masked(bit))).join(", "))
    };
    draft.machine(vec![Register::new(&bank, bits * copies)], provided(fire, vec![set(&bank, value)]))
}

pub fn drain(draft: &mut Draft, fire: Option<&String>) -> Option<()> {
    let dice = draft.dice;
    let width = dice.pick(&[16, 32, 64, 100, 128, 128, 256]);
    let load = Bus::new(&draft.name("load", width), width);
    let name = &load.name;
    let register = Register::new(name, width).starting_at(format!("{{{}{{2'b10}}}}", width / 2));
    let moved = dice.pick(&[
        load.rotated(1),
        load.rotated(width - 1),
        format!("~{name}"),
        load.shifted_up(1, &format!("~{}", load.top())),
    ]);
    let steps = match fire {
        Some(fire) if dice.chance(0.25) => {
            vec![first_of([(fire.clone(), set(name, moved)), (ELSE, set(name, &register.start))])]
        }
        // It runs only while a bit of the secret is 1, so the power tells the bit.
        _ if fire.is_none() || dice.chance(0.25) => {
            let secret = secret(draft)?;
            let bit = serialised(draft, &secret, 1, fire)?;
            let conditions: Vec<String> = fire.into_iter().cloned().chain([bit]).collect();
            provided(Some(&draft.all(&conditions)), vec![set(name, moved)])
        }
        _ => provided(fire, vec![set(name, moved)]),
    };
    draft.machine(vec![register], steps)
}

/// A ring, or a chain that a bit of the secret drives.
pub fn inverters(draft: &mut Draft, fire: Option<&String>) -> Option<()> {
    let dice = draft.dice;
    let stages = 2 * dice.within(1..=7) + 1;
    let is_ring = fire.is_some() && dice.chance(0.5);
    let names: Vec<String> = if dice.chance(0.5) {
        let bus = Bus::new(&draft.name("ring", stages), stages);
        draft.declare("wire", &bus.name);
        (0..stages).map(|stage| bus.bit(stage)).collect()
    } else {
        let names: Vec<String> = (0..stages).map(|_| draft.name("stage", 1)).collect();
        names.iter().for_each(|name| draft.declare("wire", name));
        names
    };
    let input = if is_ring {
        names[stages - 1].clone()
    } else {
        let secret = secret(draft)?;
        serialised(draft, &secret, 1, fire)?
    };
    let conditions: Vec<String> = fire.into_iter().cloned().chain([input]).collect();
    draft.assign(&names[0], &format!("~{}", operand(&draft.all(&conditions))));
    for pair in names.windows(2) {
        draft.assign(&pair[1], &format!("~{}", pair[0]));
    }
    Some(())
}
