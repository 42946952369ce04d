//! Gain and level as evidence. The other tests take both out of each trace, as a bench may have set them; here they are
//! weighed against how much clean chips and batches differ in them.

use itertools::Itertools;
use laocoon_core::Moments;
use laocoon_tables::stats::median;

use super::features::LEVELS_SHARE;
use super::finding::Judgement;
use super::reason::TraceReason;
use super::result::{Sensitivity, Window};
use super::split::{Cut, Prior, is_large};
use super::summary::Facts;
use crate::TraceSignature;
use crate::population::MIN_REFERENCE;
use crate::tail::{Tail, normal_score};

/// Standard deviations, as shares of the gain: what a probe's contact may always change, and what is assumed of
/// batches and of chips where the reference has too few to show it.
const CONTACT_ALLOWANCE: f64 = 0.015;
const BATCH_ALLOWANCE: f64 = 0.05;
const CHIP_ALLOWANCE: f64 = 0.1;
/// The level is allowed the same share of itself, and this many times that share of the traces' swing.
const SWINGS: f64 = 5.0;
/// Real chips' currents have heavier tails than a normal distribution's.
const MOST_FREEDOM: f64 = 30.0;

#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Gain,
    Level,
}

/// How a clean capture's value is distributed.
struct Expected {
    centre: f64,
    tail: Tail,
    /// Whether the reference shows how chips differ, and in this capture's batch or in enough others.
    is_measured: bool,
}

pub(super) struct Levels {
    /// Flat traces have no gain.
    pub is_flat: bool,
    pub false_alarm: f64,
    /// The lot's captures, which share the chance of being sent back for nothing.
    pub captures: usize,
    pub samples: usize,
}

fn chips(captures: &[&Facts]) -> usize {
    captures.iter().map(|capture| &capture.chip).unique().count()
}

fn batches(captures: &[&Facts]) -> usize {
    captures.iter().map(|capture| &capture.batch).unique().count()
}

impl Quantity {
    fn of(self, capture: &Facts) -> f64 {
        match self {
            Self::Gain => capture.scale.ln(),
            Self::Level => capture.level,
        }
    }

    /// What an allowance of 100% comes to.
    fn extent(self, reference: &[&Facts]) -> f64 {
        match self {
            Self::Gain => 1.0,
            Self::Level => median(reference.iter().map(|other| other.level.hypot(SWINGS * other.swing))),
        }
    }

    fn signature(self) -> TraceSignature {
        match self {
            Self::Gain => TraceSignature::Gain,
            Self::Level => TraceSignature::Level,
        }
    }

    /// A difference as it is reported: a ratio of gains, or in the traces' unit.
    fn size(self, difference: f64) -> f64 {
        match self {
            Self::Gain => difference.exp(),
            Self::Level => difference,
        }
    }

    fn expected(self, capture: &Facts, reference: &[&Facts]) -> Expected {
        let mut values = Moments::<1>::default();
        reference.iter().for_each(|other| values.push(self.of(other)));
        let count = reference.len() as f64;
        let seen = if reference.len() > 1 { values.variance() * (1.0 + 1.0 / count) } else { 0.0 };
        let same_chip = reference.iter().all(|other| other.chip == capture.chip);
        let alongside = reference.iter().filter(|other| other.batch == capture.batch).count();
        let many_batches = batches(reference) >= MIN_REFERENCE;
        let enough = if same_chip { reference.len() } else { chips(reference) } >= MIN_REFERENCE;
        let allowance = if !enough && !same_chip {
            CHIP_ALLOWANCE
        } else if !many_batches && (same_chip || alongside == 0) {
            BATCH_ALLOWANCE
        } else {
            CONTACT_ALLOWANCE
        };
        let allowed = (allowance * self.extent(reference)).powi(2);
        let tail = if enough {
            let freedom = ((count - 1.0) * (1.0 + allowed / seen).powi(2)).min(MOST_FREEDOM);
            Tail { scale: (seen + allowed).sqrt(), degrees_of_freedom: freedom }
        } else {
            Tail { scale: seen.max(allowed).sqrt(), degrees_of_freedom: 1e4 }
        };
        // With no names to say so, the reference may be of another day.
        let is_measured = enough && capture.batch.is_some() && (many_batches || alongside >= MIN_REFERENCE);
        Expected { centre: values.mean(), tail, is_measured }
    }
}

impl Levels {
    fn quantities(&self) -> impl Iterator<Item = Quantity> {
        [Quantity::Gain, Quantity::Level].into_iter().skip(usize::from(self.is_flat))
    }

    /// The captures that stand apart from the others in a quantity.
    fn apart(&self, quantity: Quantity, captures: &[&Facts]) -> Vec<usize> {
        if chips(captures) <= MIN_REFERENCE {
            return Vec::new();
        }
        let few_batches = (2..MIN_REFERENCE).contains(&batches(captures));
        let allowance = if few_batches { BATCH_ALLOWANCE } else { CONTACT_ALLOWANCE };
        let prior = Prior { floor: (allowance * quantity.extent(captures)).powi(2), ..Prior::default() };
        let values = captures.iter().map(|capture| quantity.of(capture)).collect_vec();
        let split = Cut::best(&values).split(1, prior);
        split.filter(|split| split.ln_p <= (self.false_alarm / 4.0).ln()).map_or(Vec::new(), |split| split.smaller)
    }

    /// Clean captures, without a few that stand apart.
    fn usual<'a>(&self, quantity: Quantity, captures: &[&'a Facts]) -> Vec<&'a Facts> {
        let apart = self.apart(quantity, captures);
        let is_kept = |place: &usize| is_large(apart.len(), captures.len()) || !apart.contains(place);
        (0..captures.len()).filter(is_kept).map(|place| captures[place]).collect()
    }

    /// Each of the lot against the same clean captures, but for any of its own chip where `others_only`.
    pub fn against(&self, reference: &[&Facts], others_only: bool, lot: &mut [(&Facts, &mut Judgement)]) {
        for quantity in self.quantities() {
            let usual = self.usual(quantity, reference);
            for (capture, judgement) in &mut *lot {
                let others = usual.iter().copied().filter(|other| !others_only || other.chip != capture.chip);
                self.weigh(quantity, capture, &others.collect_vec(), judgement);
            }
        }
    }

    pub fn among(&self, lot: &mut [(&Facts, &mut Judgement)]) {
        let captures = lot.iter().map(|(capture, _)| *capture).collect_vec();
        for quantity in self.quantities() {
            let apart = self.apart(quantity, &captures);
            if is_large(apart.len(), captures.len()) {
                let (smaller, larger): (Vec<_>, Vec<_>) = (0..lot.len()).partition(|place| apart.contains(place));
                let groups = [&smaller, &larger].map(|group| group.iter().map(|&place| captures[place]).collect_vec());
                let [own, rest] = groups.each_ref().map(|group| median(group.iter().map(|one| quantity.of(one))));
                for (place, (_, judgement)) in lot.iter_mut().enumerate() {
                    let is_fewer = apart.contains(&place);
                    let reason = TraceReason::divided(chips(&groups[0]), chips(&groups[1]), is_fewer);
                    let window = Window::new(quantity.signature(), 0..self.samples, quantity.size(own - rest));
                    judgement.withhold_clear_at(reason.into(), if is_fewer { Some(window) } else { None });
                }
                return;
            }
        }
        self.against(&captures, true, lot);
    }

    fn weigh(&self, quantity: Quantity, capture: &Facts, reference: &[&Facts], judgement: &mut Judgement) {
        if reference.is_empty() {
            return;
        }
        let Expected { centre, tail, is_measured } = quantity.expected(capture, reference);
        let difference = quantity.of(capture) - centre;
        let beyond = tail.beyond(difference.abs());
        let size = quantity.size(difference);
        let window = Window::new(quantity.signature(), 0..self.samples, size);
        // Two quantities, each on two sides.
        let limit = self.false_alarm / (4 * self.captures) as f64;
        let p_value = 2.0 * beyond / LEVELS_SHARE;
        // A Trojan adds to what a chip draws.
        if is_measured && difference > 0.0 && p_value <= self.false_alarm && !capture.workload.is_foreign_to(reference)
        {
            judgement.convict(p_value, window);
        } else if beyond <= limit {
            let reason = TraceReason::GainOrLevelOutlier { cue: quantity.signature(), size };
            judgement.withhold_clear_at(reason.into(), Some(window));
        }
        let visible = quantity.size(tail.threshold(limit) + normal_score(0.1) * tail.scale);
        judgement.promise(Sensitivity::new(quantity.signature(), self.samples, visible));
    }
}
