//! From labelled designs to a word-level [`Model`]. `examples/train_words.rs` builds the built-in ones with this.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_learn::RegularisedBoosting;
use laocoon_netlist::{GateId, Location, Netlist};
use rayon::prelude::*;

use super::candidates::{Candidate, anchors};
use super::examine::{analyse, analyse_gates, examine};
use super::features::{Features, Measured, quick_names};
use super::gates::GateMap;
use super::graph::Kind;
pub use super::model::Model;
use super::model::distinct;
use super::source::Source;
use crate::checks::learned::calibration::Calibration;
use crate::checks::learned::ensemble::{Ensemble, Example, Recipe};
use crate::checks::learned::folds::{FOLDS, folds};
use crate::design::Design;

/// A candidate shows a Trojan if this share of it is the Trojan's.
const LEAST_SHOWN: f64 = 0.25;
/// It fits one if this share is, and it covers the Trojan nearly as well as the best one does.
const LEAST_PRECISION: f64 = 0.4;
const LEAST_SHARE_OF_BEST: f64 = 0.8;
/// Of the candidates that show a Trojan, those that a first model scores this close to the best are learned from.
const TELLING_MARGIN: f64 = 1.0;
/// Of the clean candidates that it scores below this, one in so many stands for the others.
const EASY_SCORE: f64 = -6.5;
const EASY_STEP: usize = 6;
/// A clean design weighs no more than this many candidates.
const MOST_CLEAN_WEIGHT: f64 = 1000.0;
const SHORT_COUNTER_BITS: f64 = 10.0;
const MOST_POOR_FITS: usize = 10;
/// The score of a design with no candidate.
const NOTHING: f64 = -30.0;

/// What a model will judge.
#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Rtl,
    Netlist,
}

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
    /// Whether its Trojan is a short counter and no cheat code.
    is_short_counter: bool,
    /// All of a clean design's, and those that show the Trojan of an infected one.
    rows: Vec<Vec<f64>>,
    good_fits: Vec<Vec<f64>>,
    /// Of an infected design, the candidates that have some of the Trojan, and too little of it or too much else.
    poor_fits: Vec<Vec<f64>>,
}

fn bits_of(row: &[f64]) -> Vec<u64> {
    row.iter().map(|value| value.to_bits()).collect()
}

fn is_short_counter(features: &Features) -> bool {
    (1.0..=SHORT_COUNTER_BITS).contains(&features.widest_counter) && features.implied_minority_bits < 3.0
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
        let mut showing = Vec::new();
        for measured in measured {
            let (shared, size) = overlap(measured);
            let is_precise = shared as f64 >= LEAST_PRECISION * size as f64;
            if shared > 0 && shared as f64 >= LEAST_SHOWN * size as f64 {
                showing.push(measured);
            }
            if shared > 0 {
                fits.push((measured, if is_precise { shared as f64 / (size + trojan_size) as f64 } else { 0.0 }));
            }
        }
        let least = LEAST_SHARE_OF_BEST * fits.iter().map(|&(_, fit)| fit).fold(0.0, f64::max);
        let (good, poor): (Vec<_>, Vec<_>) = fits.into_iter().partition(|&(_, fit)| fit > 0.0 && fit >= least);
        design.is_short_counter = good.iter().any(|(measured, _)| is_short_counter(&measured.features));
        design.rows = distinct(&mut showing.into_iter());
        design.good_fits = distinct(&mut good.into_iter().map(|(measured, _)| measured));
        let step = poor.len().div_ceil(MOST_POOR_FITS).max(1);
        design.poor_fits = distinct(&mut poor.into_iter().step_by(step).map(|(measured, _)| measured));
        design
    }

    /// With the lines of its Trojan. `None` if the design is not RTL.
    pub fn of_rtl(netlist: &Netlist, trojan: &[Location]) -> Option<Self> {
        let (design, module) = netlist.words().zip(netlist.flat_words())?;
        let (analysis, bits) = analyse(netlist, module);
        let source = Source::new(module, bits);
        let measured = examine(&analysis, anchors(&analysis), |signal| source.place(signal));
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
        let measured = examine(&analysis, anchors(&analysis), |signal| (signal as u64, 0));
        let map = GateMap::new(&design, &analysis, values);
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

    /// The weight of each of this many examples.
    fn weight_of_each(&self, examples: usize) -> f64 {
        let examples = examples as f64;
        if self.is_clean { (MOST_CLEAN_WEIGHT / examples).min(1.0) } else { self.weight / examples }
    }

    /// With no model yet, a Trojan's examples are the candidates that fit it.
    fn first_examples(&self) -> impl Iterator<Item = Example<'_>> {
        let rows = if self.is_clean { &self.rows } else { &self.good_fits };
        rows.iter().map(|row| (&row[..], !self.is_clean, self.weight_of_each(rows.len())))
    }

    /// One telling candidate finds a Trojan. To insist on its other parts would teach the model that they are odd too.
    fn examples(&self, first: &Ensemble) -> Vec<Example<'_>> {
        let scores = self.scores(first);
        let best = scores.iter().copied().fold(NOTHING, f64::max);
        let least = if self.is_clean { EASY_SCORE } else { best - TELLING_MARGIN };
        let (high, low): (Vec<_>, Vec<_>) = (0..scores.len()).partition(|&row| scores[row] >= least);
        let example = |row: usize, weight: f64| (&self.rows[row][..], !self.is_clean, weight);
        if !self.is_clean {
            return high.iter().map(|&row| example(row, self.weight_of_each(high.len()))).collect();
        }
        let weight = self.weight_of_each(scores.len());
        let easy = low.chunks(EASY_STEP).map(|rows| example(rows[0], weight * rows.len() as f64));
        high.into_iter().map(|row| example(row, weight)).chain(easy).collect()
    }

    fn fit_examples(&self) -> impl Iterator<Item = Example<'_>> {
        let labelled = [(&self.good_fits, true), (&self.poor_fits, false)];
        labelled
            .into_iter()
            .flat_map(|(rows, label)| rows.iter().map(move |row| (&row[..], label, 1.0 / rows.len() as f64)))
    }

    fn scores(&self, ensemble: &Ensemble) -> Vec<f64> {
        ensemble.scores(Features::NAMES, &self.rows.iter().map(Vec::as_slice).collect_vec())
    }

    fn scored(&self, ensemble: &Ensemble) -> Scored {
        let scores = self.scores(ensemble);
        Scored { best: scores.iter().copied().fold(NOTHING, f64::max), size: distinct(&scores) }
    }
}

#[derive(Clone, Copy)]
struct Scored {
    best: f64,
    size: usize,
}

fn boosting(rounds: usize, learning_rate: f64) -> RegularisedBoosting {
    RegularisedBoosting { rounds, learning_rate, max_depth: 5, lambda: 5.0, ..Default::default() }
}

fn suspicion<'a>(
    examples: impl Iterator<Item = Example<'a>>,
    (members, seen_share): (usize, f64),
) -> Result<Ensemble, String> {
    let recipe = Recipe { members, seen_by_all: 4, seen_share, boosting: boosting(120, 0.17) };
    Ensemble::train(Features::NAMES, examples, &recipe, 0)
}

fn sieve<'a>(examples: impl Iterator<Item = Example<'a>>) -> Result<Ensemble, String> {
    let recipe = Recipe { members: 1, seen_by_all: quick_names().len(), seen_share: 0.0, boosting: boosting(50, 0.25) };
    Ensemble::train(quick_names(), examples, &recipe, 0)
}

fn fit(designs: &[LabelledDesign]) -> Result<Ensemble, String> {
    let recipe = Recipe { members: 2, seen_by_all: 4, seen_share: 0.8, boosting: boosting(80, 0.2) };
    let infected = designs.iter().filter(|design| !design.is_clean && !design.good_fits.is_empty());
    Ensemble::train(Features::NAMES, infected.flat_map(LabelledDesign::fit_examples), &recipe, 0)
}

/// The model, and each tested design's p-value under a model that never saw its project.
pub fn train(
    designs: &[LabelledDesign],
    level: Level,
    provenance: String,
) -> Result<(Model, Vec<Option<f64>>), String> {
    // Sets of trees, and the share of the features that each sees.
    let sets = match level {
        Level::Rtl => (8, 0.45),
        Level::Netlist => (4, 0.8),
    };
    // Among gates, clean designs hold the same logic as a Trojan that is only a short counter.
    let is_taught = |design: &&LabelledDesign| level == Level::Rtl || !design.is_short_counter;
    let projects = designs.iter().map(|design| design.project.as_str()).collect_vec();
    let folds = folds(&projects).map_err(|projects| format!("{projects} projects are too few to split"))?;
    let first = suspicion(designs.iter().filter(is_taught).flat_map(LabelledDesign::first_examples), (2, 0.45))?;
    let examples: Vec<_> = designs
        .par_iter()
        .map(|design| if is_taught(&design) { design.examples(&first) } else { Vec::new() })
        .collect();
    let mut held_out = HashMap::default();
    for fold in 0..FOLDS {
        let (tested, rest): (Vec<_>, Vec<_>) = (0..designs.len()).partition(|&index| folds[index] == fold);
        let ensemble = suspicion(rest.into_iter().flat_map(|index| examples[index].iter().copied()), sets)?;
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
        sieve: sieve(examples.iter().flatten().copied())?,
        suspicion: suspicion(examples.iter().flatten().copied(), sets)?,
        fit: fit(designs)?,
        calibration: Calibration::new(&scores),
    };
    let p_values = (0..designs.len())
        .map(|index| held_out.get(&index).map(|scored| model.p_value(scored.best, scored.size)))
        .collect();
    Ok((model, p_values))
}
