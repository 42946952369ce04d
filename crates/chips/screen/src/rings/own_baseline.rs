//! Lots whose files hold each chip's clean readings among its others.

use itertools::Itertools;
use laocoon_tables::syntax::{parse_rows, spell_rows};
use laocoon_tables::{Chip, Lot};
use ndarray::Axis;

use super::checks::repeats::levels;
use super::inputs::{Drift, Inputs};
use crate::ScreenError;

impl Inputs {
    /// Takes these readings of every chip, such as `1` or `1-10`, as its baseline. Where the rest disagree, each run
    /// of them that agrees is judged alone, as `die7:2-5`.
    pub fn with_baseline_rows(self, rows: &str, drift: Drift) -> Result<Self, ScreenError> {
        if self.baseline.is_some() {
            return Err(ScreenError::TwoBaselines);
        }
        let mut baseline = Vec::new();
        let mut later = Vec::new();
        let bits = |chip: &Chip| chip.readings.iter().map(|value| value.to_bits()).collect_vec();
        let copies = self.lot.chips.iter().map(bits).counts();
        for chip in &self.lot.chips {
            let mut clean =
                parse_rows(rows, chip.readings.nrows(), chip.id.as_ref()).map_err(ScreenError::BaselineRows)?;
            clean.sort_unstable();
            let rest = (0..chip.readings.nrows()).filter(|row| clean.binary_search(row).is_err()).collect_vec();
            if rest.is_empty() {
                return Err(ScreenError::BaselineRows(format!("{} has no other reading to judge", chip.id)));
            }
            baseline.push(part(chip, chip.id.clone(), &clean));
            // Single readings can agree by chance, so copies stay whole for the data checks to know them.
            let states = if copies[&bits(chip)] > 1 { vec![rest] } else { states(chip, &rest, drift) };
            match &states[..] {
                [only] => later.push(part(chip, chip.id.clone(), only)),
                several => later.extend(several.iter().map(|rows| {
                    part(chip, format!("{}:{}", chip.id, spell_rows(rows.iter().copied()).join(" ")), rows)
                })),
            }
        }
        let baseline = Lot { chips: baseline, notes: Default::default(), ..self.lot.clone() };
        Ok(Self { lot: Lot { chips: later, ..self.lot }, baseline: Some(baseline), ..self })
    }
}

fn part(chip: &Chip, id: String, rows: &[usize]) -> Chip {
    Chip { id, ..chip.with_readings(rows) }
}

/// All of `rows` if they agree; else cut wherever the die's speed jumps.
fn states(chip: &Chip, rows: &[usize], drift: Drift) -> Vec<Vec<usize>> {
    let readings = chip.readings.select(Axis(0), rows).mapv_into(|value| if value > 0.0 { value } else { f64::NAN });
    let (levels, noise) = levels(readings.view());
    let (low, high) = levels.fold((f64::NAN, f64::NAN), |(low, high), &level| (low.min(level), high.max(level)));
    let disagree = high - low > drift.in_log_frequency().max(noise);
    let jump = if disagree { (drift.in_log_frequency() / 4.0).max(noise / 2.0) } else { f64::INFINITY };
    let mut states = vec![vec![rows[0]]];
    for (&row, (before, level)) in rows[1..].iter().zip(levels.iter().tuple_windows()) {
        match states.last_mut() {
            Some(state) if (level - before).abs() <= jump || (level - before).is_nan() => state.push(row),
            _ => states.push(vec![row]),
        }
    }
    states
}
