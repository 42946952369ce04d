//! One design's training examples.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Circuit, Connectivity};
use laocoon_netlist::{GateId, Netlist};

use super::features::CandidateFeatures;
use super::gates::GateMap;
use super::node_stats::NodeStats;
use super::subcircuit::{CandidateRoot, roots};
use crate::checks::learned::ensemble::{Ensemble, Example};

/// Infected copies repeat their host, so only one in this many of their negative examples is kept.
const NEGATIVE_STEP: usize = 8;
/// In nodes.
const USUAL_SIZE: f64 = 500.0;
/// The score of a design with no candidate.
const NOTHING: f64 = -30.0;

struct Row {
    values: Vec<f64>,
    /// Against the Trojan's gates.
    f1: f64,
}

pub struct LabelledDesign {
    pub(crate) family: String,
    pub(crate) is_clean: bool,
    pub(crate) size: usize,
    pub(crate) kinds: Vec<String>,
    rows: Vec<Row>,
    best_f1: f64,
}

impl LabelledDesign {
    /// `trojan` is empty for a clean design. Designs of one `family` share a host, and are never split up.
    pub fn new(netlist: &Netlist, trojan: &[GateId], family: String, seed: u64) -> Self {
        let wiring = Connectivity::new(netlist);
        let circuit = Circuit::new(&wiring);
        let stats = NodeStats::new(&wiring, &circuit, seed);
        let map = GateMap::new(&wiring, circuit.logic());
        let trojan: HashSet<_> = trojan.iter().collect();
        let row = |(place, root): (usize, CandidateRoot)| {
            let subcircuit = root.subcircuit(&stats.graph)?;
            let gates = if trojan.is_empty() { Vec::new() } else { map.gates(&stats.graph, &subcircuit) };
            let shared = gates.iter().filter(|gate| trojan.contains(gate)).count() as f64;
            if !trojan.is_empty() && shared == 0.0 && place % NEGATIVE_STEP != 0 {
                return None;
            }
            Some(Row {
                values: CandidateFeatures::of(&stats, &root, &subcircuit).values(),
                f1: 2.0 * shared / (gates.len() + trojan.len()).max(1) as f64,
            })
        };
        let rows = roots(&stats).into_iter().enumerate().filter_map(row).collect_vec();
        let best_f1 = rows.iter().map(|row| row.f1).fold(0.0, f64::max);
        Self { family, is_clean: trojan.is_empty(), size: stats.size, kinds: Vec::new(), rows, best_f1 }
    }

    /// Names the kinds of its trigger and payload, for [`by_kind`](crate::training::by_kind).
    pub fn of_kinds(self, kinds: Vec<String>) -> Self {
        Self { kinds, ..self }
    }

    fn is_best(&self, row: &Row) -> bool {
        row.f1 >= self.best_f1 - 0.02
    }

    /// Subcircuits that only touch the Trojan are left out. A large design has many negative examples,
    /// which must not teach that large designs are clean.
    pub(crate) fn suspicion_examples(&self) -> impl Iterator<Item = Example<'_>> {
        let negative_weight = (USUAL_SIZE / self.size as f64).min(1.0).sqrt();
        self.rows.iter().filter_map(move |row| match row.f1 {
            0.0 => Some((&row.values[..], false, negative_weight)),
            f1 if f1 >= 0.6 && self.is_best(row) => Some((&row.values[..], true, 1.0)),
            _ => None,
        })
    }

    pub(crate) fn fit_examples(&self) -> impl Iterator<Item = Example<'_>> {
        self.rows.iter().filter(|row| row.f1 > 0.0).map(|row| (&row.values[..], self.is_best(row), 1.0))
    }

    /// Of a clean design, its best score; of an infected one, its Trojan's.
    pub(crate) fn score(&self, suspicion: &Ensemble) -> f64 {
        let rows =
            self.rows.iter().filter(|row| self.is_clean || row.f1 > 0.0).map(|row| &row.values[..]).collect_vec();
        suspicion.scores(CandidateFeatures::NAMES, &rows).into_iter().fold(NOTHING, f64::max)
    }
}
