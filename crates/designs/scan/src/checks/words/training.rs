//! From labelled designs to a word-level [`Model`]. `examples/train_words.rs` builds the built-in ones with this.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_learn::RegularisedBoosting;
use laocoon_netlist::{GateId, Location, Netlist};
use rayon::prelude::*;

use super::candidates::Candidate;
use super::examine::{Measured, analyse, analyse_gates, examine};
use super::features::Features;
use super::gates::GateMap;
use super::graph::Kind;
pub use super::model::Model;
use super::model::distinct;
use super::source::Source;
use crate::checks::learned::calibration::Calibration;
use crate::checks::learned::ensemble::{Ensemble, Example, Recipe};
use crate::checks::learned::folds::{FOLDS, folds};
use crate::design::Design;

/// A candidate is an example of a Trojan if this share of it is the Trojan's,
const LEAST_PRECISION: f64 = 0.4;
/// and it covers the Trojan nearly as well as the best one does.
const LEAST_SHARE_OF_BEST: f64 = 0.8;
/// A clean design weighs no more than this many candidates.
const MOST_CLEAN_WEIGHT: f64 = 300.0;
const MOST_POOR_FITS: usize = 10;
/// The score of a design with no candidate.
const NOTHING: f64 = -30.0;

/// A clean design's candidates, or those of an infected one that are its Trojan.
#[derive(Default)]
pub struct LabelledDesign {
    /// Designs of one project stay on one side of every split.
    pub project: String,
    /// Of its Trojan, beside others.
    pub weight: f64,
    /// Whether it counts in the calibration and in the figures, and not in training alone.
    pub is_tested: bool,
    pub is_clean: bool,
    rows: Vec<Vec<f64>>,
    /// Of an infected design, the candidates that have some of the Trojan, and too little of it or too much else.
    poor_fits: Vec<Vec<f64>>,
}

fn bits_of(row: &[f64]) -> Vec<u64> {
    row.iter().map(|value| value.to_bits()).collect()
}

impl LabelledDesign {
    /// `overlap` gives how much of a candidate is the Trojan's, and how much there is of it.
    fn new(measured: &[Measured], trojan_size: usize, overlap: impl Fn(&Measured) -> (usize, usize)) -> Self {
        let distinct = |chosen: &mut dyn Iterator<Item = &Measured>| {
            chosen.map(|measured| measured.features.values()).unique_by(|row| bits_of(row)).collect_vec()
        };
        let mut design = Self { weight: 1.0, is_tested: true, is_clean: trojan_size == 0, ..Self::default() };
        if design.is_clean {
            design.rows = distinct(&mut measured.iter());
            return design;
        }
        let mut fits = Vec::new();
        for measured in measured {
            let (shared, size) = overlap(measured);
            let is_precise = shared as f64 >= LEAST_PRECISION * size as f64;
            if shared > 0 {
                fits.push((measured, if is_precise { shared as f64 / (size + trojan_size) as f64 } else { 0.0 }));
            }
        }
        let least = LEAST_SHARE_OF_BEST * fits.iter().map(|&(_, fit)| fit).fold(0.0, f64::max);
        let (good, poor): (Vec<_>, Vec<_>) = fits.into_iter().partition(|&(_, fit)| fit > 0.0 && fit >= least);
        design.rows = distinct(&mut good.into_iter().map(|(measured, _)| measured));
        let step = poor.len().div_ceil(MOST_POOR_FITS).max(1);
        design.poor_fits = distinct(&mut poor.into_iter().step_by(step).map(|(measured, _)| measured));
        design
    }

    /// With the lines of its Trojan. `None` if the design is not RTL.
    pub fn of_rtl(netlist: &Netlist, trojan: &[Location]) -> Option<Self> {
        let (design, module) = netlist.words().zip(netlist.flat_words())?;
        let (analysis, bits) = analyse(netlist, module);
        let source = Source::new(module, bits);
        let measured = examine(&analysis, |signal| source.place(signal));
        let line_of =
            |signal| source.span(signal).map(|span| (span.file, span.line, trojan.contains(&design.locate(span))));
        let lines = (0..analysis.graph.signals.len()).map(line_of).collect_vec();
        Some(Self::new(&measured, trojan.len(), |measured| {
            let own = measured.signals.iter().filter_map(|&signal| lines[signal]).unique().collect_vec();
            (own.iter().filter(|(.., is_trojan)| *is_trojan).count(), own.len())
        }))
    }

    /// With its Trojan's flip-flops or, if that has none, some of its gates.
    pub fn of_netlist(netlist: &Netlist, trojan: &[GateId]) -> Self {
        let design = Design::new(netlist);
        let (analysis, values) = analyse_gates(netlist, &design.circuit);
        let graph = &analysis.graph;
        let measured = examine(&analysis, |signal| (signal as u64, 0));
        let map = GateMap::new(&design, &analysis, &values);
        let marked: HashSet<_> =
            (1..graph.len()).filter(|&node| map.makers(node).iter().any(|gate| trojan.contains(gate))).collect();
        let words: HashSet<_> = marked.iter().map(|&node| graph.signal_id(node)).collect();
        Self::new(&measured, trojan.len(), |measured| {
            if !measured.signals.iter().any(|signal| words.contains(signal)) {
                return (0, 1);
            }
            let nodes = Candidate::new(&analysis, measured.anchor.clone()).map_or(Vec::new(), |own| own.nodes);
            let counted = nodes.iter().filter(|&&node| marked.contains(&node) || graph.kind(node) == Kind::Register);
            (counted.clone().filter(|node| marked.contains(node)).count(), counted.count().max(1))
        })
    }

    fn examples(&self) -> impl Iterator<Item = Example<'_>> {
        let rows = self.rows.len() as f64;
        let weight = if self.is_clean { (MOST_CLEAN_WEIGHT / rows).min(1.0) } else { self.weight / rows };
        self.rows.iter().map(move |row| (&row[..], !self.is_clean, weight))
    }

    fn fit_examples(&self) -> impl Iterator<Item = Example<'_>> {
        let labelled = [(&self.rows, true), (&self.poor_fits, false)];
        labelled
            .into_iter()
            .flat_map(|(rows, label)| rows.iter().map(move |row| (&row[..], label, 1.0 / rows.len() as f64)))
    }

    fn scored(&self, ensemble: &Ensemble) -> Scored {
        let scores = ensemble.scores(Features::NAMES, &self.rows.iter().map(Vec::as_slice).collect_vec());
        Scored { best: scores.iter().copied().fold(NOTHING, f64::max), size: distinct(&scores) }
    }
}

#[derive(Clone, Copy)]
struct Scored {
    best: f64,
    size: usize,
}

fn suspicion<'a>(designs: impl Iterator<Item = &'a LabelledDesign>) -> Result<Ensemble, String> {
    let boosting =
        RegularisedBoosting { rounds: 100, learning_rate: 0.17, max_depth: 5, lambda: 5.0, ..Default::default() };
    let recipe = Recipe { members: 8, seen_by_all: 4, seen_share: 0.45, boosting };
    Ensemble::train(Features::NAMES, designs.flat_map(LabelledDesign::examples), &recipe, 0)
}

fn fit(designs: &[LabelledDesign]) -> Result<Ensemble, String> {
    let boosting =
        RegularisedBoosting { rounds: 80, learning_rate: 0.2, max_depth: 5, lambda: 5.0, ..Default::default() };
    let recipe = Recipe { members: 2, seen_by_all: 4, seen_share: 0.8, boosting };
    let infected = designs.iter().filter(|design| !design.is_clean && !design.rows.is_empty());
    Ensemble::train(Features::NAMES, infected.flat_map(LabelledDesign::fit_examples), &recipe, 0)
}

/// The model, and each tested design's p-value under a model that never saw its project.
pub fn train(designs: &[LabelledDesign], provenance: String) -> Result<(Model, Vec<Option<f64>>), String> {
    let projects = designs.iter().map(|design| design.project.as_str()).collect_vec();
    let folds = folds(&projects).map_err(|projects| format!("{projects} projects are too few to split"))?;
    let mut held_out = HashMap::default();
    for fold in 0..FOLDS {
        let (tested, rest): (Vec<_>, Vec<_>) = (0..designs.len()).partition(|&index| folds[index] == fold);
        let ensemble = suspicion(rest.into_iter().map(|index| &designs[index]))?;
        let tested = tested.into_par_iter().filter(|&index| designs[index].is_tested);
        held_out.extend(tested.map(|index| (index, designs[index].scored(&ensemble))).collect::<Vec<_>>());
    }
    // Designs that hold the same module, and stand or fall by it, count once.
    let clean = (0..designs.len()).filter(|&index| designs[index].is_clean && designs[index].is_tested);
    let scores = clean.map(|index| (projects[index], held_out[&index])).filter(|(_, scored)| scored.size > 0);
    let scores = scores.sorted_by_key(|(_, scored)| std::cmp::Reverse(scored.size));
    let scores = scores.unique_by(|&(project, scored)| (project, scored.best.to_bits()));
    let scores = scores.map(|(_, scored)| (scored.best, scored.size)).collect_vec();
    if scores.is_empty() {
        return Err("there is no clean design to calibrate on".into());
    }
    let model = Model {
        provenance,
        suspicion: suspicion(designs.iter())?,
        fit: fit(designs)?,
        calibration: Calibration::new(&scores),
    };
    let p_values = (0..designs.len())
        .map(|index| held_out.get(&index).map(|scored| model.p_value(scored.best, scored.size)))
        .collect();
    Ok((model, p_values))
}
