//! What one labelled design teaches.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_netlist::{Circuit, Connectivity, GateId, Netlist};

use crate::evidence::Evidence;
use crate::gates::GateMap;
use crate::model::Committee;
use crate::outline::{Seed, seeds};
use crate::survey::Survey;

/// Infected copies repeat their host, so only one in this many of their innocent outlines is kept.
const INNOCENT_STEP: usize = 8;
/// In nodes.
const USUAL_SIZE: f64 = 500.0;
/// The score of a design with nothing to outline.
const NOTHING: f64 = -30.0;

struct Row {
    values: Vec<f64>,
    /// Against the Trojan's gates.
    f1: f64,
}

/// Evidence, the right answer, and its weight.
pub(crate) type Example<'a> = (&'a [f64], bool, f64);

pub struct Lesson {
    pub(crate) family: String,
    pub(crate) is_clean: bool,
    pub(crate) size: usize,
    pub(crate) kinds: Vec<String>,
    rows: Vec<Row>,
    best_f1: f64,
}

impl Lesson {
    /// `trojan` is empty for a clean design. Designs of one `family` share a host, and are never split up.
    pub fn new(netlist: &Netlist, trojan: &[GateId], family: String, seed: u64) -> Self {
        let wiring = Connectivity::new(netlist);
        let circuit = Circuit::new(&wiring);
        let (survey, map) = (Survey::new(&wiring, &circuit, seed), GateMap::new(&wiring, circuit.logic()));
        let trojan: HashSet<_> = trojan.iter().collect();
        let row = |(place, seed): (usize, Seed)| {
            let outline = seed.outline(&survey.graph)?;
            let gates = if trojan.is_empty() { Vec::new() } else { map.gates(&survey.graph, &outline) };
            let shared = gates.iter().filter(|gate| trojan.contains(gate)).count() as f64;
            (trojan.is_empty() || shared > 0.0 || place % INNOCENT_STEP == 0).then(|| Row {
                values: Evidence::of(&survey, &seed, &outline).values(),
                f1: 2.0 * shared / (gates.len() + trojan.len()).max(1) as f64,
            })
        };
        let rows = seeds(&survey).into_iter().enumerate().filter_map(row).collect_vec();
        let best_f1 = rows.iter().map(|row| row.f1).fold(0.0, f64::max);
        Self { family, is_clean: trojan.is_empty(), size: survey.size, kinds: Vec::new(), rows, best_f1 }
    }

    /// Names the kinds of its trigger and payload, for [`by_kind`](crate::by_kind).
    pub fn of_kinds(self, kinds: Vec<String>) -> Self {
        Self { kinds, ..self }
    }

    fn is_best(&self, row: &Row) -> bool {
        row.f1 >= self.best_f1 - 0.02
    }

    /// Outlines that only touch the Trojan are neither guilty nor innocent. A large design has many innocent ones,
    /// which must not teach that large designs are clean.
    pub(crate) fn guilt(&self) -> impl Iterator<Item = Example<'_>> {
        let innocent_weight = (USUAL_SIZE / self.size as f64).min(1.0).sqrt();
        self.rows.iter().filter_map(move |row| match row.f1 {
            0.0 => Some((&row.values[..], false, innocent_weight)),
            f1 => (f1 >= 0.6 && self.is_best(row)).then_some((&row.values[..], true, 1.0)),
        })
    }

    pub(crate) fn fits(&self) -> impl Iterator<Item = Example<'_>> {
        self.rows.iter().filter(|row| row.f1 > 0.0).map(|row| (&row.values[..], self.is_best(row), 1.0))
    }

    /// Of a clean design, its best score; of an infected one, its Trojan's.
    pub(crate) fn score(&self, suspicion: &Committee) -> f64 {
        let rows =
            self.rows.iter().filter(|row| self.is_clean || row.f1 > 0.0).map(|row| &row.values[..]).collect_vec();
        suspicion.scores(&rows).into_iter().fold(NOTHING, f64::max)
    }
}
