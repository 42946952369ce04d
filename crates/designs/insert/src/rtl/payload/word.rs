//! Payloads that corrupt a word.

use super::site::{Change, Site, choose};
use crate::rtl::dice::{decimal, ones};
use crate::rtl::draft::Draft;

fn word<'a>(draft: &mut Draft<'a>) -> Option<Site<'a>> {
    choose(draft, |site| if site.width > 1 { (site.width.min(32) as f64).sqrt() } else { 0.0 })
}

/// The lowest bit, the highest, or any.
pub fn some_bit(draft: &Draft, width: usize) -> usize {
    draft.dice.among(&[(5, 0), (2, width - 1), (3, draft.dice.below(width))])
}

pub fn flip(draft: &mut Draft, fire: &str) -> Option<()> {
    let site = word(draft)?;
    let change = match draft.dice.below(10) {
        0..=4 => Change::OperateOnBit('^', some_bit(draft, site.width)),
        5..=7 => Change::Operate('^', ones(site.width)),
        _ => Change::Operate('^', draft.dice.code(site.width)),
    };
    site.change(draft, fire, &change)
}

pub fn force(draft: &mut Draft, fire: &str) -> Option<()> {
    let dice = draft.dice;
    let site = word(draft)?;
    let change = match dice.below(12) {
        0..=3 => Change::Become(decimal(site.width, 0)),
        4 => Change::Become(ones(site.width)),
        5..=8 => Change::Become(dice.code(site.width)),
        9 | 10 => Change::OperateOnBit(dice.pick(&['|', '&']), some_bit(draft, site.width)),
        _ => Change::Operate(dice.pick(&['|', '&']), dice.irregular(site.width)),
    };
    site.change(draft, fire, &change)
}

pub fn replace(draft: &mut Draft, fire: &str) -> Option<()> {
    let site = word(draft)?;
    if draft.dice.chance(0.25) {
        let stale = site.delayed(draft)?;
        return site.change(draft, fire, &Change::Become(stale));
    }
    let others = draft.place.signals.iter().filter(|other| {
        other.width() == site.width && other.name != site.name && draft.source.word(site.token()) != other.name
    });
    let other =
        draft.dice.weighted(others, |other| f64::from(other.is_register || other.is_input()) * other.steerability)?;
    if site.signal.is_some_and(|signal| signal.bits == other.bits) {
        return None;
    }
    let value = site.read(draft, &other.name, site.width)?;
    site.change(draft, fire, &Change::Become(value))
}

pub fn offset(draft: &mut Draft, fire: &str) -> Option<()> {
    let dice = draft.dice;
    let site = word(draft)?;
    let step = dice.among(&[(5, 1), (1, 2), (2, 4), (2, dice.number(dice.within(2..=12)))]);
    let step = step.min(u64::MAX >> (64 - site.width.min(64)));
    site.change(draft, fire, &Change::Operate(dice.pick(&['+', '+', '-']), decimal(site.width, step)))
}

pub fn swap(draft: &mut Draft, fire: &str) -> Option<()> {
    let dice = draft.dice;
    let site = word(draft)?;
    let high = dice.within(1..=site.width - 1);
    let change = match dice.below(3) {
        0 => Change::SwapBits(dice.below(high), high),
        _ => Change::Rotate(dice.pick(&[1, site.width / 2, site.width - 1, high])),
    };
    site.change(draft, fire, &change)
}
