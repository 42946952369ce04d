//! A cell's power characterisation, in SI units.

use super::Expr;

#[derive(Clone, Debug, PartialEq)]
pub struct CellPower {
    pub voltage_v: f64,
    /// Leakage in the states that `state_leakage_w` does not cover.
    pub leakage_w: f64,
    pub state_leakage_w: Vec<(Expr, f64)>,
    /// Joules for each transition of a pin, sorted by pin and rail.
    pub energies: Vec<Transition>,
    /// Seconds that an output takes to change.
    pub slews: Vec<Transition>,
}

/// What a rise and a fall of `pin` cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    pub pin: usize,
    /// The input that causes it; `pin` itself if the library names none.
    pub cause: usize,
    pub when: Option<Expr>,
    /// The supply that it draws on. The energies of different rails add up.
    pub rail: String,
    pub rise: Option<Table>,
    pub fall: Option<Table>,
}

impl Transition {
    /// The mean of a rise and a fall, a missing one counting as nothing.
    pub fn mean(&self, slew_s: f64, load_f: f64) -> f64 {
        self.rise.iter().chain(&self.fall).map(|table| table.at(slew_s, load_f)).sum::<f64>() / 2.0
    }
}

/// Values over input slew and output load. An axis that the table ignores has one point.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub slews_s: Vec<f64>,
    pub loads_f: Vec<f64>,
    /// A row for each slew.
    pub values: Vec<f64>,
}

impl Table {
    /// Bilinear, and extrapolating past the ends as timing tools do.
    pub fn at(&self, slew_s: f64, load_f: f64) -> f64 {
        let columns = neighbours(&self.loads_f, load_f);
        let along = |row: usize| -> f64 {
            columns.iter().map(|(column, weight)| weight * self.values[row * self.loads_f.len() + column]).sum()
        };
        neighbours(&self.slews_s, slew_s).iter().map(|&(row, weight)| weight * along(row)).sum()
    }
}

/// The two points to interpolate between, with their weights.
fn neighbours(axis: &[f64], at: f64) -> [(usize, f64); 2] {
    if axis.len() < 2 {
        return [(0, 1.0), (0, 0.0)];
    }
    let high = axis.partition_point(|&point| point < at).clamp(1, axis.len() - 1);
    let gap = axis[high] - axis[high - 1];
    let share = if gap > 0.0 { (at - axis[high - 1]) / gap } else { 0.0 };
    [(high - 1, 1.0 - share), (high, share)]
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn tables_interpolate_and_extrapolate() {
        // 10 x slew + load.
        let table = Table { slews_s: vec![1.0, 2.0], loads_f: vec![1.0, 3.0], values: vec![11.0, 13.0, 21.0, 23.0] };
        assert_eq!(table.at(1.5, 2.0), 17.0);
        assert_eq!(table.at(0.0, 5.0), 5.0);
    }
}
