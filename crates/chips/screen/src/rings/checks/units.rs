//! Chips whose numbers are on another scale than the rest.

use itertools::Itertools;
use laocoon_tables::stats::median;

use super::inspection::Inspection;
use crate::assumptions::MAX_SPEED_RATIO;
use crate::{DataFault, Role, ScreenError};

pub(super) fn require_frequencies(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let lows = inspection.chips.iter().flat_map(|chip| &chip.lows);
    if 2 * lows.clone().filter(|&&low| low < 0.0).count() > lows.count() {
        return Err(ScreenError::NotFrequencies);
    }
    Ok(())
}

/// Converts between Hz, kHz, MHz and GHz, and refuses any other change of scale.
pub(super) fn reconcile(inspection: &mut Inspection) -> Result<(), ScreenError> {
    let chips = &mut inspection.chips;
    let speeds = chips.iter().map(|chip| median(chip.means.iter().copied())).collect_vec();
    // A middle chip's speed, as the mean of two in different units is in neither.
    let usual = |wanted: fn(Role) -> bool| {
        let of_role = chips.iter().zip(&speeds).filter(|(chip, speed)| wanted(chip.role) && !speed.is_nan());
        let sorted = of_role.map(|(_, &speed)| speed).sorted_by(f64::total_cmp).collect_vec();
        sorted.get(sorted.len() / 2).copied()
    };
    let of_reference = usual(|role| role != Role::Lot);
    let against_reference = of_reference.is_some();
    let Some(usual) = of_reference.or_else(|| usual(|role| role == Role::Lot)) else { return Ok(()) };
    for (chip, speed) in chips.iter_mut().zip(speeds).filter(|(_, speed)| !speed.is_nan()) {
        let ratio = speed / usual;
        let thousands = (ratio.log10() / 3.0).round();
        let factor = 1000_f64.powf(thousands);
        if (ratio / factor).ln().abs() > MAX_SPEED_RATIO.ln() {
            chip.refuse(DataFault::ScaleMismatch { ratio, against_reference });
        } else if thousands != 0.0 {
            chip.change(|_, value| value / factor);
            chip.quality
                .notes
                .push(DataFault::UnitsConverted { power_of_ten: -3 * thousands as i32, against_reference });
        }
    }
    Ok(())
}
