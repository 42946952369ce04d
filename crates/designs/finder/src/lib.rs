//! Finds the gates of a Trojan in a netlist, with no golden copy.
//!
//! It outlines every piece of the design that the rest could do without in normal operation, weighs each by function
//! and structure, and lets a learned [`Model`] rank them. The crate reads no files, and gives no verdict.
//!
//! ```
//! use laocoon_finder::{Model, find};
//! use laocoon_insert::{Host, Payload, Settings, Trigger, example_host};
//! use laocoon_netlist::{Circuit, Connectivity};
//!
//! let settings = Settings { trigger: Some(Trigger::RareNets), payload: Some(Payload::Flip), ..Settings::default() };
//! let trojan = Host::new(&example_host()).insert(&settings)?;
//! let wiring = Connectivity::new(&trojan.netlist);
//! let found = find(&wiring, &Circuit::new(&wiring), Model::built_in(), 0);
//! assert_eq!(found[0].gates, trojan.gates);
//! # Ok::<(), laocoon_insert::InsertError>(())
//! ```

mod calibration;
mod evidence;
mod explain;
mod gates;
mod graph;
mod kinship;
mod labels;
mod lesson;
mod model;
mod outline;
mod support;
mod survey;
mod training;

use evidence::Evidence;
use foldhash::HashSet;
use gates::GateMap;
use itertools::Itertools;
pub use labels::{LabelError, labelled_gates};
use laocoon_netlist::{Circuit, Connectivity, GateId};
pub use lesson::Lesson;
pub use model::{Model, ModelError};
use outline::Seed;
use rayon::prelude::*;
use survey::Survey;
pub use training::{KindResult, Trained, TrainingError, by_kind, train};

/// Outlines below this rank are not looked at again.
const SHORTLIST: usize = 1000;
/// Of outlines that overlap, the best fit is chosen; suspicion counts this much beside fit.
const SUSPICION_IN_FIT: f64 = 0.3;
/// A candidate is returned, up to this many, even when clean designs usually hold a worse one.
const CLOSEST_CALLS: usize = 3;

/// A piece of a design that may be a Trojan.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// The model's log odds.
    pub score: f64,
    /// The share of clean designs whose best candidate scores as high. A design larger than any that the model was
    /// calibrated on counts as several.
    pub p_value: f64,
    /// The same, with no allowance for size.
    pub p_value_alone: f64,
    pub gates: Vec<GateId>,
    /// What speaks against it, in short sentences.
    pub evidence: Vec<String>,
}

/// Every outline of the design, with its evidence.
fn weigh(survey: &Survey) -> Vec<(Seed, Evidence)> {
    let weighed = outline::seeds(survey).into_par_iter().filter_map(|seed| {
        laocoon_core::stop::check();
        let evidence = Evidence::of(survey, &seed, &seed.outline(&survey.graph)?);
        Some((seed, evidence))
    });
    weighed.collect()
}

/// The most suspect pieces of the design, best first. No two share a gate. `seed` sets the random simulation.
pub fn find(wiring: &Connectivity, circuit: &Circuit, model: &Model, seed: u64) -> Vec<Candidate> {
    let survey = Survey::new(wiring, circuit, seed);
    let weighed = weigh(&survey);
    let scores = model.suspicion(weighed.iter().map(|(_, evidence)| evidence));
    let ranked = scores.into_iter().zip(&weighed).k_largest_by(SHORTLIST, |a, b| a.0.total_cmp(&b.0)).collect_vec();
    let fits = model.fit(ranked.iter().map(|(_, (_, evidence))| evidence));
    let map = GateMap::new(wiring, circuit.logic());
    let gates_of = |seed: &Seed| seed.outline(&survey.graph).map(|outline| map.gates(&survey.graph, &outline));
    let gates: Vec<_> = ranked.par_iter().map(|(_, (seed, _))| gates_of(seed).unwrap_or_default()).collect();

    let (mut found, mut taken) = (Vec::new(), HashSet::default());
    for (place, &(score, _)) in ranked.iter().enumerate() {
        let p_value = model.p_value(score, survey.size);
        if found.len() >= CLOSEST_CALLS && p_value > 0.5 {
            break;
        }
        let is_free = |other: usize| !gates[other].iter().any(|gate| taken.contains(gate));
        if !is_free(place) {
            continue;
        }
        let own: HashSet<_> = gates[place].iter().collect();
        let overlaps = |&other: &usize| gates[other].iter().any(|gate| own.contains(gate)) && is_free(other);
        let worth = |other: usize| fits[other] + SUSPICION_IN_FIT * ranked[other].0;
        let rivals = (place..ranked.len()).filter(overlaps);
        if let Some(best) = rivals.max_by(|&a, &b| worth(a).total_cmp(&worth(b))) {
            taken.extend(gates[place].iter().chain(&gates[best]).copied());
            let (p_value_alone, (_, (_, evidence))) = (model.p_value(score, 1), ranked[best]);
            found.push(Candidate {
                score,
                p_value,
                p_value_alone,
                gates: gates[best].clone(),
                evidence: evidence.explain(),
            });
        }
    }
    found
}
