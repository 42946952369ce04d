use laocoon_screen::rings::RingScreening;
use laocoon_simulate::rings::{Simulated, Trojan};
use serde::Serialize;

use crate::{DataTable, Document, Report};

/// What was put into a simulated lot.
#[derive(Serialize)]
pub struct SimulationSummary {
    simulated: bool,
    chips: usize,
    rings: usize,
    readings: usize,
    trojans: Vec<Infected>,
}

#[derive(Serialize)]
struct Infected {
    chip: String,
    #[serde(flatten)]
    trojan: Trojan,
}

impl SimulationSummary {
    pub fn new(Simulated { lot, trojans, .. }: &Simulated) -> Self {
        let infected = lot
            .chips
            .iter()
            .zip(trojans)
            .filter_map(|(chip, trojan)| Some(Infected { chip: chip.id.clone(), trojan: (*trojan)? }));
        Self {
            simulated: true,
            chips: lot.chips.len(),
            rings: lot.rings.len(),
            readings: lot.chips[0].readings.nrows(),
            trojans: infected.collect(),
        }
    }
}

impl Report for SimulationSummary {
    fn document(&self) -> Document {
        let Self { chips, rings, readings, trojans, .. } = self;
        let document = Document::new(format!(
            "Simulated {chips} chips x {rings} rings x {readings} readings; {} infected",
            trojans.len()
        ));
        if trojans.is_empty() { document } else { document.table(self.csv()) }
    }

    fn csv(&self) -> DataTable {
        DataTable::new(["chip", "size_percent", "x", "y", "spread", "activity"]).with_rows(self.trojans.iter().map(
            |Infected { chip, trojan }| {
                let figures =
                    [trojan.size_percent, trojan.position[0], trojan.position[1], trojan.spread, trojan.activity];
                std::iter::once(chip.into())
                    .chain(figures.map(|figure| crate::Cell::shown_as(figure, figure.to_string())))
            },
        ))
    }
}

/// The screening of a simulated lot, beside the truth.
#[derive(Serialize)]
pub struct Demo {
    #[serde(flatten)]
    pub result: RingScreening,
    pub truth: SimulationSummary,
}

impl Report for Demo {
    fn document(&self) -> Document {
        super::screening::document(&self.result, "Ring-oscillator screening of a simulated lot")
            .heading("What the simulator put in")
            .table(self.truth.csv())
    }

    fn csv(&self) -> DataTable {
        self.result.csv()
    }
}
