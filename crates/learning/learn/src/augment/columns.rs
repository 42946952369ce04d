//! What values each column of a table can take, and a scale on which a network can learn them.

use itertools::{Itertools, izip};

use crate::error::Result;
use crate::features::Features;

#[derive(Clone, Debug)]
struct Column {
    lowest: f64,
    highest: f64,
    whole: bool,
    /// For a column that is more symmetric in logarithms, its smallest value above 0.
    log_unit: Option<f64>,
    centre: f64,
    spread: f64,
}

/// Mean, deviation and skewness.
fn moments(values: &[f64]) -> [f64; 3] {
    let count = values.len() as f64;
    let mean = values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / count;
    let spread = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
    [mean, spread, values.iter().map(|value| ((value - mean) / spread).powi(3)).sum::<f64>() / count]
}

impl Column {
    fn of(values: &[f64]) -> Self {
        let (lowest, highest) =
            values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        let unit = values.iter().copied().filter(|&value| value > 0.0).fold(f64::MAX, f64::min);
        let plain = moments(values);
        let logged = moments(&values.iter().map(|value| (value / unit).ln_1p()).collect_vec());
        // The margin leaves alone a column of two values, which is as skewed on any scale.
        let log_unit = if lowest >= 0.0 && logged[2].abs() + 0.1 < plain[2].abs() { Some(unit) } else { None };
        let [centre, spread, _] = if log_unit.is_some() { logged } else { plain };
        Self { lowest, highest, whole: values.iter().all(|value| value.fract() == 0.0), log_unit, centre, spread }
    }

    fn encode(&self, value: f64) -> f64 {
        let shaped = self.log_unit.map_or(value, |unit| (value / unit).ln_1p());
        if self.spread > 0.0 { (shaped - self.centre) / self.spread } else { 0.0 }
    }

    fn decode(&self, code: f64) -> f64 {
        let shaped = self.centre + code * self.spread;
        self.valid(self.log_unit.map_or(shaped, |unit| unit * shaped.exp_m1()))
    }

    fn valid(&self, value: f64) -> f64 {
        // Adding 0 turns -0 into 0.
        if self.whole { value.round() } else { value }.clamp(self.lowest, self.highest) + 0.0
    }
}

#[derive(Clone, Debug)]
pub struct Columns(Vec<Column>);

impl Columns {
    pub fn of(table: &Features) -> Self {
        Self(
            (0..table.columns()).map(|column| Column::of(&table.iter().map(|row| row[column]).collect_vec())).collect(),
        )
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Rows on the scale where each column has mean 0 and deviation 1.
    pub fn encode(&self, table: &Features) -> Result<Features<'static>> {
        let codes = table.iter().flat_map(|row| izip!(&self.0, row).map(|(column, &value)| column.encode(value)));
        Features::from_rows(codes.collect(), self.count())
    }

    /// Valid rows from rows of codes laid end to end.
    pub fn decode(&self, codes: &[f32]) -> Vec<f64> {
        izip!(self.0.iter().cycle(), codes).map(|(column, &code)| column.decode(code.into())).collect()
    }

    /// The nearest value that is within the column's range, and whole if all of its values are.
    pub fn valid(&self, column: usize, value: f64) -> f64 {
        self.0[column].valid(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_give_back_their_rows_and_any_code_gives_a_valid_value() {
        // A count over four decades, a constant, a signed value, and a reading with a large offset.
        let rows = [
            [0.0, 7.5, -1.5, 1e9 + 0.25],
            [3.0, 7.5, 0.5, 1e9 + 1.5],
            [40.0, 7.5, 2.25, 1e9],
            [9000.0, 7.5, 0.0, 1e9 + 1.0],
        ];
        let table = Features::from_rows(rows.concat(), 4).unwrap();
        let columns = Columns::of(&table);
        assert_eq!(columns.0.iter().map(|column| column.log_unit).collect_vec(), [Some(3.0), None, None, None]);
        let codes = columns.encode(&table).unwrap().iter().flatten().map(|&code| code as f32).collect_vec();
        for (found, expected) in columns.decode(&codes).iter().zip(rows.concat()) {
            assert!((found - expected).abs() < 1e-6, "{found} for {expected}");
        }
        assert_eq!(columns.decode(&[-1e30; 4]), [0.0, 7.5, -1.5, 1e9]);
        assert_eq!(columns.decode(&[1e30; 4]), [9000.0, 7.5, 2.25, 1e9 + 1.5]);
    }
}
