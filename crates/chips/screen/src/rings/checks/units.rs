//! Chips whose numbers are on another scale than the rest.

use itertools::Itertools;
use laocoon_tables::stats::median;

use super::{CheckedChip, Role};
use crate::ScreenError;

/// Neither a process corner nor a working Trojan changes a whole chip's speed by more than this factor.
const MAX_SPEED_RATIO: f64 = 1.7;

pub(super) fn require_frequencies(chips: &[CheckedChip]) -> Result<(), ScreenError> {
    let lows = chips.iter().flat_map(|chip| &chip.lows);
    if 2 * lows.clone().filter(|&&low| low < 0.0).count() > lows.count() {
        return Err(ScreenError(
            "most columns hold negative values, so they are not ring frequencies; pass the raw readings".to_owned(),
        ));
    }
    Ok(())
}

/// Converts between Hz, kHz, MHz and GHz, and refuses any other change of scale.
pub(super) fn reconcile(chips: &mut [CheckedChip]) {
    let speeds = chips.iter().map(|chip| median(chip.means.iter().copied())).collect_vec();
    // A middle chip's speed, as the mean of two in different units is in neither.
    let usual = |wanted: fn(Role) -> bool| {
        let of_role = chips.iter().zip(&speeds).filter(|(chip, speed)| wanted(chip.role) && !speed.is_nan());
        let sorted = of_role.map(|(_, &speed)| speed).sorted_by(f64::total_cmp).collect_vec();
        sorted.get(sorted.len() / 2).copied()
    };
    let (Some(usual), others) = (match usual(|role| role != Role::Lot) {
        Some(reference) => (Some(reference), "the reference's"),
        None => (usual(|role| role == Role::Lot), "the other chips'"),
    }) else {
        return;
    };
    for (chip, speed) in chips.iter_mut().zip(speeds).filter(|(_, speed)| !speed.is_nan()) {
        let ratio = speed / usual;
        let thousands = (ratio.log10() / 3.0).round();
        let factor = 1000_f64.powf(thousands);
        if (ratio / factor).ln().abs() > MAX_SPEED_RATIO.ln() {
            let times = ratio.max(ratio.recip());
            let direction = if ratio > 1.0 { "larger" } else { "smaller" };
            chip.refuse(format!(
                "readings are about {times:.0} times {direction} than {others}: different units, gate time or design"
            ));
        } else if thousands != 0.0 {
            chip.change(|_, value| value / factor);
            chip.remarks.notes.push(format!(
                "readings are in different units from {others}, and were multiplied by 1e{}",
                -3.0 * thousands
            ));
        }
    }
}
