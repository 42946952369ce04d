//! How near the ring that a method ranks first lies to the Trojan.

use itertools::{Itertools, izip};
use laocoon_learn::cluster::Clusterer;
use laocoon_screen::rings::paper::{Samples, ring_scores, shares_by_chip};
use laocoon_screen::{ScreenError, Verdict};
use laocoon_simulate::rings::Trojan;
use laocoon_tables::stats::mean;
use serde::Serialize;

use super::experiment::{Case, FIVE_CLUSTERS};

pub(super) const METHODS: [&str; 2] = ["the paper's ranking, after AGNES on rings", "laocoon's default"];

#[derive(Clone, Debug, Serialize)]
pub struct Localisation {
    pub method: &'static str,
    /// The infected chips that it flagged, of which the rest are shares.
    pub finds: usize,
    pub nearest_ring: f64,
    pub within_two_spacings: f64,
}

impl Localisation {
    /// `misses` are in ring spacings.
    pub(super) fn of(method: &'static str, misses: &[f64]) -> Self {
        let within = |distance: f64| mean(misses.iter().map(|&miss| f64::from(miss <= distance)));
        Self { method, finds: misses.len(), nearest_ring: within(0.5), within_two_spacings: within(2.0) }
    }
}

/// For each of [`METHODS`], the distance from the Trojan to the top ring of each infected chip that it flags.
pub(super) fn misses(
    case: &Case,
    rings: &Samples,
    trojans: &[Option<Trojan>],
    seed: u64,
) -> Result<[Vec<f64>; 2], ScreenError> {
    let positions = case.floorplan.as_ref().expect("a simulated lot has one").positions();
    let shares = shares_by_chip(&rings.cluster(Clusterer::Agnes, FIVE_CLUSTERS, seed)?, rings.per_chip);
    let scores = ring_scores(&case.readings(), &shares.iter().positions(|&share| share <= 0.5).collect_vec())?;
    let by_paper = izip!(shares, scores.rows()).map(|(share, scores)| {
        let top = scores.iter().position_max_by(|a, b| a.total_cmp(b))?;
        if share > 0.5 { Some(positions[top]) } else { None }
    });
    let by_default = case
        .screened()?
        .screening
        .chips
        .into_iter()
        .map(|chip| if chip.verdict == Verdict::Suspect { chip.locations.first()?.position } else { None });
    let miss = |(top, trojan): (Option<[f64; 2]>, &Option<Trojan>)| {
        let [x, y] = top?;
        trojan.map(|trojan| (x - trojan.position[0]).hypot(y - trojan.position[1]))
    };
    Ok([by_paper.collect_vec(), by_default.collect()].map(|tops| izip!(tops, trojans).filter_map(miss).collect()))
}
