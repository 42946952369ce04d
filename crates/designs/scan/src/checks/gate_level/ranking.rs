//! The most suspect subcircuits of a design.

use foldhash::HashSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::features::CandidateFeatures;
use super::gates::GateMap;
use super::model::Model;
use super::node_stats::NodeStats;
use super::subcircuit::{CandidateRoot, roots};
use crate::candidate::Candidate;
use crate::checks::contract::CLOSEST_CALLS;
use crate::design::Design;

/// Subcircuits below this rank are not looked at again.
const SHORTLIST: usize = 1000;
/// Of subcircuits that overlap, the best fit is chosen; suspicion counts this much beside fit.
const SUSPICION_IN_FIT: f64 = 0.3;

/// Every subcircuit of the design, with its features.
fn measure_all(stats: &NodeStats) -> Vec<(CandidateRoot, CandidateFeatures)> {
    let measured = roots(stats).into_par_iter().filter_map(|root| {
        laocoon_core::stop::check();
        let features = CandidateFeatures::of(stats, &root, &root.subcircuit(&stats.graph)?);
        Some((root, features))
    });
    measured.collect()
}

/// Best first. No two share a gate. `seed` sets the random simulation.
pub(super) fn rank(design: &Design, model: &Model, seed: u64) -> Vec<Candidate> {
    let stats = NodeStats::new(&design.wiring, &design.circuit, seed);
    let measured = measure_all(&stats);
    let scores = model.suspicion(measured.iter().map(|(_, features)| features));
    let ranked = scores.into_iter().zip(&measured).k_largest_by(SHORTLIST, |a, b| a.0.total_cmp(&b.0)).collect_vec();
    let fits = model.fit(ranked.iter().map(|(_, (_, features))| features));
    let map = GateMap::new(&design.wiring, design.circuit.logic());
    let gates_of =
        |root: &CandidateRoot| root.subcircuit(&stats.graph).map(|subcircuit| map.gates(&stats.graph, &subcircuit));
    let gates: Vec<_> = ranked.par_iter().map(|(_, (root, _))| gates_of(root).unwrap_or_default()).collect();

    let mut found = Vec::new();
    let mut taken = HashSet::default();
    for (place, &(score, _)) in ranked.iter().enumerate() {
        let p_value = model.p_value(score, stats.size);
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
            let (_, (_, features)) = ranked[best];
            found.push(Candidate {
                gates: gates[best].iter().map(|&gate| (gate, None)).collect(),
                score: Some(score),
                p_value: Some(p_value),
                evidence: features.explain(),
                ..Candidate::default()
            });
        }
    }
    found
}
