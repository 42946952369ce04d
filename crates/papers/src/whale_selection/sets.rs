//! The traces that the selections are compared on.

use itertools::Itertools;
use laocoon_learn::validate::{Metric, Scheme, cross_validate, renumber};
use laocoon_learn::{Dataset, Features, Knn, Pipeline};
use laocoon_netlist::Netlist;
use laocoon_tables::{Table, is_clean_label};
use ndarray::{Array2, Axis, concatenate};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::{Fault, Result};
use crate::netlist_power::HostAndTrojan;
use laocoon_insert::{Host, Payload, Settings, Trigger};
use laocoon_simulate::traces::{Aes, AesTrojan, Bench, Design, Simulation, TrojanState};

pub(super) const TEST_SHARE: f64 = 0.3;
/// The paper's traces of each class, and their samples.
const AES_SIZE: (usize, usize) = (750, 10_000);
const ISCAS_SIZE: (usize, usize) = (500, 5000);
const ISCAS_CYCLES: usize = 20;
const TROJAN_SHARE: f64 = 0.05;
/// The noise is set so that plain kNN scores about this.
const PLAIN_ACCURACY: f64 = 0.775;
/// The length of the planted difference, as a vector, in mV.
const PLANTED_MV: f64 = 60.0;

pub(super) struct Set {
    pub name: String,
    pub about: String,
    pub data: Dataset<'static>,
    /// `None` for measured traces.
    pub noise_mv: Option<f64>,
    pub informative: Option<Vec<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct SetBuilder {
    /// The share of the paper's traces and samples.
    pub scale: f64,
    pub seed: u64,
}

impl SetBuilder {
    /// Noise-free traces of one die on one day, as on the paper's FPGA: clean ones, then infected ones.
    fn record(self, designs: [&dyn Design; 2], (traces, samples): (usize, usize)) -> Result<Array2<f32>> {
        let [traces, samples] = [traces, samples].map(|size| (size as f64 * self.scale).round() as usize);
        let bench = Bench { samples, noise_mv: 0.0, jitter_cycles: 0.002, batch_drift: 0.0, ..Bench::default() };
        let simulation = Simulation::new(bench, self.seed)?;
        let [clean, infected] =
            [0, 1].map(|class| simulation.record(designs[class], 0, class as u64, traces).to_matrix());
        Ok(concatenate(Axis(0), &[clean.view(), infected.view()]).expect("the traces are of one length"))
    }

    fn noisy(signal: &Array2<f32>, noise: &[f32], noise_mv: f64) -> Result<Dataset<'static>> {
        let values =
            signal.iter().zip(noise).map(|(signal, noise)| f64::from(*signal) + noise_mv * f64::from(*noise)).collect();
        let labels = (0..signal.nrows()).map(|row| 2 * row / signal.nrows()).collect();
        Ok(Dataset::from_features(Features::from_rows(values, signal.ncols())?, labels)?)
    }

    /// Sets the noise by bisection, on other noise than the set gets.
    fn with_noise(self, name: String, about: String, signal: &Array2<f32>) -> Result<Set> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut draw = || (&mut rng).sample_iter(StandardNormal).take(signal.len()).collect_vec();
        let pilot = draw();
        let mut low = 0.1_f64;
        let mut high = 100.0_f64;
        for _ in 0..7 {
            let data = Self::noisy(signal, &pilot, (low * high).sqrt())?;
            let splits = Scheme::HoldOut { test_share: TEST_SHARE, repeats: 1 }.splits(&data, self.seed)?;
            let accuracy = cross_validate(&Pipeline::bare(Knn::default()), &data, &splits, 0)?.value(Metric::Accuracy);
            if accuracy > Some(PLAIN_ACCURACY) {
                low = (low * high).sqrt();
            } else {
                high = (low * high).sqrt();
            }
        }
        let noise_mv = (low * high).sqrt();
        Ok(Set {
            name,
            about,
            data: Self::noisy(signal, &draw(), noise_mv)?,
            noise_mv: Some(noise_mv),
            informative: None,
        })
    }

    pub fn aes(self, trojan: AesTrojan) -> Result<Set> {
        let signal = self.record([&Aes::clean(), &Aes::with(&[(trojan, TrojanState::Triggered)], 1.0)], AES_SIZE)?;
        self.with_noise(format!("{trojan:?}"), "simulated AES-128".into(), &signal)
    }

    /// Clean traces, half of them raised at `count` samples.
    pub fn planted(self, count: usize) -> Result<Set> {
        let mut signal = self.record([&Aes::clean(), &Aes::clean()], AES_SIZE)?;
        let (rows, columns) = signal.dim();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed ^ count as u64);
        let informative =
            rand::seq::index::sample(&mut rng, columns, count.min(columns)).into_iter().sorted().collect_vec();
        (rows / 2..rows)
            .cartesian_product(&informative)
            .for_each(|(row, &column)| signal[[row, column]] += (PLANTED_MV / (count as f64).sqrt()) as f32);
        let about = format!("simulated AES-128, raised at {} samples", informative.len());
        Ok(Set { informative: Some(informative), ..self.with_noise(format!("planted-{count}"), about, &signal)? })
    }

    /// A Trojan that rare nets trigger and that flips a net, as near to 5% of the gates as its trigger allows.
    pub fn netlist(self, netlist: &Netlist) -> Result<Set> {
        let host = Host::new(netlist);
        let gates = netlist.gates().len() as f64;
        let insert = |size| {
            host.insert(&Settings {
                trigger: Some(Trigger::RareNets),
                payload: Some(Payload::Flip),
                size: Some(size),
                seed: self.seed,
                ..Settings::default()
            })
        };
        let miss = |added: usize| (added as f64 / gates - TROJAN_SHARE).abs();
        let others = [3, 4, 6, 8, 12, 16].into_iter().map_while(|size| insert(size).ok());
        let trojan = others
            .fold(insert(2)?, |best, next| if miss(next.gates.len()) < miss(best.gates.len()) { next } else { best });
        let HostAndTrojan { clean, infected } =
            HostAndTrojan::new(netlist, &trojan, TrojanState::Triggered, ISCAS_CYCLES)?;
        let about = format!(
            "simulated from the netlist, with a Trojan of {:.1}% of its gates",
            100.0 * trojan.gates.len() as f64 / gates
        );
        self.with_noise(netlist.name().to_owned(), about, &self.record([&clean, &infected], ISCAS_SIZE)?)
    }
}

/// Measured traces split by trace, as the paper does, and by batch if they have batches.
pub(super) fn measured(table: &Table) -> Result<Vec<Set>> {
    let labels = table.label().or(table.chip()).ok_or(Fault::NoLabels)?;
    let labels = labels.iter().map(|label| usize::from(!is_clean_label(label))).collect();
    let data = Dataset::from_features(
        Features::from_rows(table.values().iter().copied().collect(), table.columns().len())?,
        labels,
    )?;
    let set = |name: &str, about: &str, data| Set {
        name: name.into(),
        about: about.into(),
        data,
        noise_mv: None,
        informative: None,
    };
    let mut sets =
        vec![set("measured", "split by trace, so drift between batches can pass for the Trojan", data.clone())];
    if let Some(batches) = table.batch().filter(|batches| batches.levels().len() > 1) {
        sets.push(set(
            "measured-by-batch",
            "tested on other batches than those trained on",
            data.with_groups(renumber(batches.iter()))?,
        ));
    }
    Ok(sets)
}
