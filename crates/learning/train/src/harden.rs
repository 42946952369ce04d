//! Attacks a detector, trains it on the attacks, and attacks it afresh.

use itertools::Itertools;
use laocoon_core::Warnings;
use laocoon_learn::attack::{Attack, BoundarySearch, Evasions, SignSteps, SuccessCurve};
use laocoon_learn::select::Selecting;
use laocoon_learn::validate::Scheme;
use laocoon_learn::{Classifier, Dataset, Learner, Pipeline, Recipe, derive_seed};
use laocoon_tables::TextColumn;
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
use serde::Serialize;

use crate::detector::{Detector, TrainOptions};
use crate::error::{Fault, Result};
use crate::labelled::{DataSummary, Labelled};
use crate::missing::{filled, medians};
use crate::warning::Warning;

/// Trojan rows attacked for the figures, and for adversarial training.
const MOST_TESTED: usize = 100;
const MOST_TRAINED: usize = 1000;
const STEPS: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub struct Hardening {
    pub model: String,
    pub data: DataSummary,
    /// The largest change allowed, in standard deviations of the columns.
    pub budget: f64,
    /// The attacker's rows, on which every figure is measured.
    pub tested_rows: usize,
    pub adversarial_rows: usize,
    pub before: Robustness,
    pub after: Robustness,
    #[serde(flatten)]
    pub warnings: Warnings<Warning>,
}

/// How one model fares on chips that it has not seen.
#[derive(Clone, Debug, Serialize)]
pub struct Robustness {
    pub true_positive_rate: f64,
    pub false_positive_rate: f64,
    /// Examples made for the first model.
    pub replayed: SuccessCurve,
    /// Examples made for the attacker's own model.
    pub transferred: SuccessCurve,
    /// Algorithm 2, run on this model.
    pub sign_steps: SuccessCurve,
    pub boundary_search: SuccessCurve,
}

/// The labelled rows, filled in and measured in standard deviations.
struct ScaledRows<'a> {
    labelled: &'a Labelled,
    rows: Array2<f64>,
    spreads: Array1<f64>,
    seed: u64,
}

/// Rows to train on: places in the table, and changed copies of some.
struct TrainingRows {
    rows: Vec<usize>,
    copied: Vec<usize>,
    copies: Array2<f64>,
}

type LearnResult<T> = laocoon_learn::Result<T>;

impl ScaledRows<'_> {
    /// At most `most` rows of one side, evenly spread.
    fn side(&self, rows: &[usize], trojan: bool, most: usize) -> (Vec<usize>, Array2<f64>) {
        let all = rows.iter().copied().filter(|&row| (self.labelled.labels()[row] > 0) == trojan).collect_vec();
        let chosen = (0..all.len().min(most)).map(|place| all[place * all.len() / all.len().min(most)]).collect_vec();
        let values = self.rows.select(Axis(0), &chosen);
        (chosen, values)
    }

    fn plain(&self, rows: &[usize]) -> TrainingRows {
        TrainingRows { rows: rows.to_vec(), copied: Vec::new(), copies: Array2::zeros((0, self.rows.ncols())) }
    }

    /// A copy keeps its original's class, weight and group.
    fn dataset(&self, training: &TrainingRows) -> LearnResult<Dataset<'static>> {
        let places = [&training.rows[..], &training.copied].concat();
        let values = concatenate![Axis(0), self.rows.select(Axis(0), &training.rows), training.copies] * &self.spreads;
        let features = laocoon_learn::Features::from_rows(values.iter().copied().collect(), values.ncols())?;
        self.labelled.data.select_rows(&places)?.0.with_features(features)
    }

    fn oracle<'m>(
        &'m self,
        model: &'m impl Classifier,
    ) -> impl Fn(ArrayView2<f64>) -> LearnResult<Vec<bool>> + Sync + 'm {
        |rows: ArrayView2<f64>| {
            Ok(model.predict((&rows * &self.spreads).view())?.into_iter().map(|class| class > 0).collect())
        }
    }

    fn attack(
        &self,
        attack: impl Attack,
        model: &impl Classifier,
        rows: &[usize],
        most: usize,
    ) -> LearnResult<Evasions> {
        attack.run(
            &self.oracle(model),
            self.side(rows, true, most).1.view(),
            self.side(rows, false, MOST_TRAINED).1.view(),
            self.seed,
        )
    }

    /// `rows`, and the examples that Algorithm 2 makes from them against `model`.
    fn adversarial(&self, model: &impl Classifier, rows: &[usize], budget: f64) -> LearnResult<TrainingRows> {
        let (places, sources) = self.side(rows, true, MOST_TRAINED);
        let evasions = self.attack(SignSteps::default(), model, rows, MOST_TRAINED)?;
        let changed = evasions.changed(budget);
        let copies = evasions.applied(sources.view(), budget).select(Axis(0), &changed);
        Ok(TrainingRows {
            rows: rows.to_vec(),
            copied: changed.into_iter().map(|place| places[place]).collect(),
            copies,
        })
    }

    fn robustness(
        &self,
        model: &impl Classifier,
        test: &[usize],
        [replayed, transferred]: [&Evasions; 2],
    ) -> LearnResult<Robustness> {
        let oracle = self.oracle(model);
        let flagged = |trojan| {
            oracle(self.side(test, trojan, usize::MAX).1.view())
                .map(|flags| flags.iter().filter(|&&flag| flag).count() as f64 / flags.len() as f64)
        };
        let sources = self.side(test, true, MOST_TESTED).1;
        Ok(Robustness {
            true_positive_rate: flagged(true)?,
            false_positive_rate: flagged(false)?,
            replayed: replayed.replayed(&oracle, sources.view())?.curve(),
            transferred: transferred.replayed(&oracle, sources.view())?.curve(),
            sign_steps: self.attack(SignSteps::default(), model, test, MOST_TESTED)?.curve(),
            boundary_search: self.attack(BoundarySearch::default(), model, test, MOST_TESTED)?.curve(),
        })
    }

    /// The whole table with adversarial copies, ready for [`Detector::train`].
    fn augmented(&self, training: &TrainingRows) -> LearnResult<Labelled> {
        let Labelled { chips, hosts, warnings, .. } = self.labelled;
        let places = || training.rows.iter().chain(&training.copied);
        let note = Warning::AdversarialRows { rows: training.copied.len() };
        Ok(Labelled {
            data: self.dataset(training)?,
            chips: chips.as_ref().map(|chips| TextColumn::new(chips.name(), places().map(|&row| chips.get(row)))),
            hosts: hosts.as_ref().map(|hosts| places().map(|&row| hosts[row]).collect()),
            warnings: warnings.iter().cloned().chain([note]).collect(),
            ..self.labelled.clone()
        })
    }
}

/// Measures on a third of the groups, which only the attacker holds. Without a `budget`, it is the
/// one at which Algorithm 2 beats half of the training rows that the model flags.
/// With `keep`, also returns a detector hardened on all the rows.
pub fn harden(
    labelled: &Labelled,
    recipe: &Recipe,
    budget: Option<f64>,
    keep: bool,
    options: TrainOptions,
) -> Result<(Hardening, Option<Detector>)> {
    labelled.require_in_memory().map_err(|error| labelled.failure(&recipe.name, error))?;
    // Synthetic rows would carry the defender's chips over to the attacker's side.
    let labelled = labelled.real_rows();
    if !labelled.summary.classes.has_clean {
        return Err(labelled.failure(&recipe.name, Fault::NoCleanClass));
    }
    if let Some(cause) = labelled.untestable() {
        return Err(labelled.failure(&recipe.name, Fault::Untestable(cause)));
    }
    let (hardening, augmented) =
        run(labelled, recipe, budget, keep, options).map_err(|error| labelled.failure(&recipe.name, error))?;
    Ok((hardening, augmented.map(|augmented| Detector::train(&augmented, recipe, options)).transpose()?))
}

fn run(
    labelled: &Labelled,
    recipe: &Recipe,
    budget: Option<f64>,
    keep: bool,
    options: TrainOptions,
) -> Result<(Hardening, Option<Labelled>), Fault> {
    let TrainOptions { seed, progress, .. } = options;
    let values = filled(labelled.data.features(), &medians(labelled.data.features()))?.into_array();

    let spreads = values.std_axis(Axis(0), 0.0).mapv(|spread| if spread > 0.0 { spread } else { 1.0 });
    let scaled = ScaledRows { labelled, rows: values / &spreads, spreads, seed };
    let has_both = |rows: &[usize]| [false, true].iter().all(|&trojan| !scaled.side(rows, trojan, 1).0.is_empty());
    let splits = Scheme::folds(3).splits(&labelled.data, seed)?;
    let split = splits.iter().find(|split| has_both(&split.train) && has_both(&split.test));
    let split = split.ok_or(Fault::TooFewGroupsToAttack)?;

    let defended = scaled.dataset(&scaled.plain(&split.train))?;
    // The choice among candidates is made once, so that before and after differ only in their rows.
    let winner = recipe.choose(&defended, seed)?.winner.pipeline;
    let pipeline = Selecting { selector: labelled.selector.as_ref(), learner: &winner };
    let model = pipeline.fit(&defended, seed)?;
    progress(1, STEPS);
    let on_training = scaled.attack(SignSteps::default(), &model, &split.train, MOST_TRAINED)?.curve();
    let budget = budget.or(on_training.budget_for(on_training.success(0.0).midpoint(1.0))).unwrap_or_default();
    let surrogate =
        Pipeline::named("logistic")?.fit(&scaled.dataset(&scaled.plain(&split.test))?, derive_seed(seed, 1))?;
    let first = scaled.attack(SignSteps::default(), &model, &split.test, MOST_TESTED)?;
    let transferred = scaled.attack(SignSteps::default(), &surrogate, &split.test, MOST_TESTED)?;
    progress(2, STEPS);
    let before = scaled.robustness(&model, &split.test, [&first, &transferred])?;
    progress(3, STEPS);
    let adversarial = scaled.adversarial(&model, &split.train, budget)?;
    let hardened = pipeline.fit(&scaled.dataset(&adversarial)?, seed)?;
    progress(4, STEPS);
    let after = scaled.robustness(&hardened, &split.test, [&first, &transferred])?;
    progress(5, STEPS);

    let augmented = if keep {
        let all = (0..scaled.rows.nrows()).collect_vec();
        let on_all_rows = pipeline.fit(&scaled.dataset(&scaled.plain(&all))?, seed)?;
        Some(scaled.augmented(&scaled.adversarial(&on_all_rows, &all, budget)?)?)
    } else {
        None
    };
    let hardening = Hardening {
        model: recipe.name.clone(),
        data: labelled.summary.clone(),
        budget,
        tested_rows: split.test.len(),
        adversarial_rows: adversarial.copied.len(),
        before,
        after,
        warnings: labelled.warnings.clone().into(),
    };
    Ok((hardening, augmented))
}
