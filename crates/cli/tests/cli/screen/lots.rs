//! Small tables of simulated chips.

use serde_json::Value;

use crate::workspace::Workspace;

pub struct Chips {
    /// A row for each reading.
    pub values: Vec<Vec<f64>>,
    names: Vec<String>,
    columns: Vec<(&'static str, Vec<String>)>,
}

/// About normal, and the same for a seed on every machine.
fn normals(seed: u64) -> impl FnMut() -> f64 {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut uniform = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    move || (0..12).map(|_| uniform()).sum::<f64>() - 6.0
}

impl Chips {
    /// Chips differ by 3%, and their columns by 0.4%. `name` has `#` for a column's number.
    pub fn new(seed: u64, count: usize, columns: usize, name: &str) -> Self {
        let mut design = normals(0);
        let pattern: Vec<f64> = (0..columns).map(|_| 0.005 * design()).collect();
        let mut normal = normals(seed);
        let mut chip = || {
            let speed = 0.03 * normal();
            pattern.iter().map(|usual| 200.0 * (speed + usual + 0.004 * normal()).exp()).collect()
        };
        let names = (1..=columns).map(|column| name.replace('#', &column.to_string())).collect();
        Self { values: (0..count).map(|_| chip()).collect(), names, columns: Vec::new() }
    }

    /// `factor` takes a row and a column.
    pub fn scaled(mut self, factor: impl Fn(usize, usize) -> f64) -> Self {
        for (row, values) in self.values.iter_mut().enumerate() {
            values.iter_mut().enumerate().for_each(|(column, value)| *value *= factor(row, column));
        }
        self
    }

    /// Each row so many times, with a little noise.
    pub fn repeated(mut self, times: usize) -> Self {
        self.values = self.values.iter().flat_map(|row| vec![row.clone(); times]).collect();
        self.scaled(|row, column| 1.0 + 1e-4 * ((row * 31 + column * 17) as f64).sin())
    }

    pub fn with<T: ToString>(mut self, name: &'static str, cell: impl Fn(usize) -> T) -> Self {
        self.columns.push((name, (0..self.values.len()).map(|row| cell(row).to_string()).collect()));
        self
    }

    pub fn csv(&self) -> String {
        let header = self.columns.iter().map(|(name, _)| name.to_string()).chain(self.names.clone());
        let row = |(row, values): (usize, &Vec<f64>)| {
            let cells = self.columns.iter().map(|(_, cells)| cells[row].clone());
            cells.chain(values.iter().map(|value| format!("{value:.4}"))).collect::<Vec<_>>()
        };
        let rows = std::iter::once(header.collect()).chain(self.values.iter().enumerate().map(row));
        rows.map(|cells| cells.join(",") + "\n").collect()
    }
}

pub fn rings(seed: u64, count: usize) -> Chips {
    Chips::new(seed, count, 16, "ro#")
}

/// The JSON of `screen lot.csv`, with `other.csv` beside it.
pub fn screened(lot: &Chips, other: Option<&Chips>, flags: &str) -> Value {
    let workspace = Workspace::new();
    workspace.write("lot.csv", lot.csv()).write("other.csv", other.map(Chips::csv).unwrap_or_default());
    workspace.run(&format!("screen lot.csv {flags} --format json")).json()
}

pub fn against_golden(lot: &Chips, golden: &Chips) -> Value {
    screened(lot, Some(golden), "--golden other.csv")
}

/// Asserts the lot's verdict, that exactly these chips are inconclusive, and that these and at most two more are suspect.
#[track_caller]
pub fn expect(result: &Value, lot: &str, suspects: &[usize], inconclusive: impl IntoIterator<Item = usize>) {
    let chips = result["chips"].as_array().unwrap();
    let with = |verdict: &str| (0..chips.len()).filter(|&chip| chips[chip]["verdict"] == verdict).collect::<Vec<_>>();
    let found = with("suspect");
    let unjudged: Vec<_> = inconclusive.into_iter().filter(|chip| !found.contains(chip)).collect();
    let reasons: Vec<_> =
        chips.iter().filter(|chip| chip["verdict"] != "clear").map(|chip| &chip["reason"]).take(5).collect();
    assert_eq!((&result["lot"]["verdict"], with("inconclusive")), (&lot.into(), unjudged), "{reasons:?}");
    assert!(
        suspects.iter().all(|chip| found.contains(chip)) && found.len() <= suspects.len() + 2,
        "{found:?} {reasons:?}"
    );
}

/// A factor for these rows and columns, and 1 elsewhere.
pub fn at(rows: std::ops::Range<usize>, columns: &'static [usize], factor: f64) -> impl Fn(usize, usize) -> f64 {
    move |row, column| {
        if rows.contains(&row) && (columns.is_empty() || columns.contains(&column)) { factor } else { 1.0 }
    }
}
