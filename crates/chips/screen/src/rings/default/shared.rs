//! A local difference that all chips share against the golden ones, as a Trojan in the mask makes.

use itertools::Itertools;
use laocoon_tables::stats::{mean, robust_spread};
use ndarray::Array1;

use super::compare::{ChipResults, Comparer, joint_p_value};
use super::patches::CleanRows;
use crate::rings::pattern::{Pattern, stack};
use crate::rings::signals::ChipSignals;
use crate::signature::Signal;

/// Its share of a lot's false alarms, beside the test on the chips.
const SHARE: f64 = 0.1;

/// The lot's mean map, tested as one chip.
pub(super) struct SharedResults {
    pub p_value: f64,
    /// With effects and departures in their true size.
    pub results: ChipResults,
}

/// `extra_leverage` is what the fit of conditions adds to the variance of the gap, in chips' variances.
///
/// Real chips have odd places of their own, and one in a golden chip moves the golden mean. So the difference must also
/// hold without the golden chip that adds most to it.
pub(super) fn test(
    lot: &[&ChipSignals],
    golden: &[ChipSignals],
    extra_leverage: f64,
    comparer: &Comparer,
) -> Option<SharedResults> {
    let mut golden = golden.iter().collect_vec();
    let mut shared = test_gap(lot, &golden, extra_leverage, comparer)?;
    let (_, decisive) = joint_p_value(&shared.results.tests)?;
    let rings = shared.results.tests[decisive].score.rings.iter().map(|&(ring, _)| ring).collect_vec();
    let (_, departure) = shared.results.departures.first()?;
    let maps = stack(golden.iter().map(|chip| chip.map(Signal::Slowing)), departure.len());
    let residuals = Pattern::mean(maps.view()).residuals(maps.view());
    let pull = |&chip: &usize| {
        let pulls = rings.iter().map(|&ring| -residuals[[chip, ring]] * departure[ring]);
        pulls.filter(|pull| !pull.is_nan()).sum::<f64>()
    };
    golden.remove((0..golden.len()).max_by(|a, b| pull(a).total_cmp(&pull(b)))?);
    shared.p_value = shared.p_value.max(test_gap(lot, &golden, extra_leverage, comparer)?.p_value);
    Some(shared)
}

fn test_gap(
    lot: &[&ChipSignals],
    golden: &[&ChipSignals],
    extra_leverage: f64,
    comparer: &Comparer,
) -> Option<SharedResults> {
    let rings = golden[0].map(Signal::Slowing).len();
    let maps = |chips: &[&ChipSignals]| stack(chips.iter().map(|chip| chip.map(Signal::Slowing)), rings);
    let golden_maps = maps(golden);
    let usual = Pattern::mean(golden_maps.view());
    let gap = &Pattern::mean(maps(lot).view()).0 - &usual.0;
    let of_golden = 1.0 / golden.len() as f64;
    // The gap, made as noisy as one chip is.
    let mut gain = ((1.0 + of_golden) / (1.0 / lot.len() as f64 + of_golden + extra_leverage)).sqrt();
    // Another wafer run differs a little everywhere. A place must stand out from that too.
    let chip_roughness =
        mean(usual.residuals(golden_maps.view()).rows().into_iter().map(|chip| robust_spread(chip.iter().copied())));
    let allowed = (1.0 + 2.0 / (rings as f64).sqrt()) * chip_roughness;
    gain /= (gain * robust_spread(gap.iter().copied()) / allowed).max(1.0);
    let map: Array1<f64> = &usual.0 + &(gap * gain);
    let as_chip = ChipSignals::of_slowing(&map, golden[0].error);
    let chips = std::iter::once(&as_chip).chain(golden.iter().copied()).collect_vec();
    let mut results = comparer.test_signal(Signal::Slowing, &chips, CleanRows::From(1)).chips.swap_remove(0);
    results.tests.retain(|test| test.id.width.is_some());
    results.tests.iter_mut().for_each(|test| test.score.effect /= gain);
    results.departures.iter_mut().for_each(|(_, map)| *map /= gain);
    let (p_value, _) = joint_p_value(&results.tests)?;
    Some(SharedResults { p_value: (p_value / SHARE).min(1.0), results })
}
