//! A whole experiment: golden chips, and a lot in which some chips are infected.

use laocoon_traces::Capture;
use rand::seq::index::sample;

use super::recording::generator;
use super::{Design, Simulation};
use crate::error::PlanError;

const MAX_CHIPS: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub struct LotPlan {
    pub golden: usize,
    pub chips: usize,
    pub infected: usize,
    pub traces: usize,
    /// Chips take the batches in turn. `None` captures each chip on a day of its own.
    pub batches: Option<usize>,
    /// Another number captures the same chips again, on other days.
    pub run: u64,
}

impl Default for LotPlan {
    fn default() -> Self {
        Self { golden: 16, chips: 8, infected: 2, traces: 200, batches: None, run: 0 }
    }
}

pub struct SimulatedLot {
    pub golden: Vec<Capture>,
    pub lot: Vec<Capture>,
}

impl LotPlan {
    /// The infected chips are chosen by `seed`, and are labelled `trojan`; the rest are labelled `clean`.
    pub fn simulate(
        &self,
        simulation: &Simulation,
        clean: &dyn Design,
        infected: &dyn Design,
    ) -> Result<SimulatedLot, PlanError> {
        if self.infected > self.chips {
            return Err(PlanError::TooManyInfected { infected: self.infected, chips: self.chips });
        }
        if !(1..=MAX_CHIPS).contains(&self.chips)
            || self.golden > MAX_CHIPS
            || !(1..=1 << 31).contains(&self.traces)
            || self.batches == Some(0)
        {
            return Err(PlanError::LotSize { most_chips: MAX_CHIPS });
        }
        let mut is_infected = vec![false; self.chips];
        sample(&mut generator(simulation.seed(), &[5]), self.chips, self.infected)
            .into_iter()
            .for_each(|chip| is_infected[chip] = true);
        let capture = |name: &str, place: usize, number: usize, is_infected: bool| {
            let day = self.batches.map_or(number, |batches| place % batches);
            let batch =
                if self.run == 0 { format!("batch{}", day + 1) } else { format!("run{}-batch{}", self.run, day + 1) };
            let (design, label) = if is_infected { (infected, "trojan") } else { (clean, "clean") };
            let recording =
                simulation.record_beside(design, clean, number as u64, self.run << 32 | day as u64, self.traces);
            Capture::new(&format!("{name}{}", place + 1), Some(label), Some(&batch), recording)
        };
        Ok(SimulatedLot {
            golden: (0..self.golden).map(|place| capture("golden", place, self.chips + place, false)).collect(),
            lot: (0..self.chips).map(|place| capture("chip", place, place, is_infected[place])).collect(),
        })
    }
}
