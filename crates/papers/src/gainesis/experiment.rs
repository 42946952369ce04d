//! Everything that the paper does with one split. Only its training side is tuned on, or taught to a GAN.

use itertools::Itertools;
use laocoon_learn::augment::{Augmenter, TableGenerator};
use laocoon_learn::neural::{Gan, GanKind, History};
use laocoon_learn::validate::{Metric, Outcomes, Scheme, Split};
use laocoon_learn::{
    Choice, ClassWeight, Classifier, Dataset, Entry, FittedPipeline, Learner, Pipeline, Recipe, Result,
};
use laocoon_train::Curve;
use rayon::prelude::*;
use serde::Serialize;

pub const OURS: &str = "relatives";
/// The paper's name for each synthetic set, and its rows of each class.
const SIZES: [(usize, usize); 3] = [(200, 216), (400, 432), (600, 648)];
/// The places of the number of cells and the total power among the features.
const PLOTTED: [usize; 2] = [2, 10];

/// The seven classifiers, boosting first. Each grid is a few points of the paper's ranges.
const CLASSIFIERS: [(&str, &[(&str, &str)]); 7] = [
    ("gradient-boosting", &[("learning_rate", "0.05,1"), ("rounds", "10,100"), ("max_depth", "3,11")]),
    ("knn", &[("k", "1,3,10,60"), ("weighting", "uniform,distance")]),
    ("logistic-elastic-net", &[("c", "0.01,1,1000"), ("l1_ratio", "0,1")]),
    ("mlp", &[("learning_rate", "0.001,0.01")]),
    ("random-forest", &[("trees", "200"), ("max_depth", "2,10"), ("min_leaf", "2")]),
    ("svm", &[("kernel", "rbf,polynomial"), ("c", "0.1,20")]),
    ("regularised-boosting", &[("learning_rate", "0.25,1"), ("rounds", "10,60"), ("max_depth", "5")]),
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Setting {
    pub name: &'static str,
    pub splits: usize,
    /// Minibatches for each GAN; with 0 they are left out.
    pub steps: usize,
    /// How each classifier is tuned, inside the training rows of a random split.
    pub tuning: Scheme,
}

impl Setting {
    pub const QUICK: Self =
        Self { name: "quick", splits: 20, steps: 1000, tuning: Scheme::Folds { folds: 3, repeats: 1 } };
    pub const FULL: Self =
        Self { name: "full", splits: 1, steps: 50_000, tuning: Scheme::Folds { folds: 10, repeats: 50 } };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Group {
    Baseline,
    /// One of the paper's seven.
    Tuned,
    /// The tuned boosting, with class weights or SMOTE.
    Rebalanced,
    /// The tuned boosting, on generated rows alone.
    Synthetic,
    /// The tuned boosting, on generated and real rows.
    Mixed,
    Ours,
}

/// A method's results on the split's real test side.
pub struct MethodResult {
    pub method: String,
    pub group: Group,
    pub outcomes: Outcomes,
    pub inconclusive: usize,
    pub own_test: Option<f64>,
    pub chosen: String,
}

/// The real designs or a generator's largest set, with its test rows and the boosting trained on the rest.
struct Set {
    name: String,
    kind: Option<GanKind>,
    data: Dataset<'static>,
    test: Vec<usize>,
    model: FittedPipeline,
}

#[derive(Default)]
pub struct SplitResults {
    pub tested: Vec<MethodResult>,
    pub generators: Vec<(GanKind, History)>,
    pub scatter: Vec<(String, Curve)>,
    sets: Vec<Set>,
}

impl SplitResults {
    /// Each set's classifier on each set's test rows, for the real designs and these generators.
    pub fn cross_tests(&self, kinds: &[GanKind]) -> Result<Vec<(String, String, Outcomes)>> {
        let sets = self.sets.iter().filter(|set| set.kind.is_none_or(|kind| kinds.contains(&kind)));
        let test = |(a, b): (&Set, &Set)| Ok((a.name.clone(), b.name.clone(), outcomes(&a.model, &b.data, &b.test)?));
        sets.clone().cartesian_product(sets).map(test).collect()
    }

    fn absorb(&mut self, other: Self) {
        self.tested.extend(other.tested);
        self.generators.extend(other.generators);
        self.scatter.extend(other.scatter);
        self.sets.extend(other.sets);
    }
}

fn outcomes(model: &FittedPipeline, data: &Dataset, rows: &[usize]) -> Result<Outcomes> {
    let mut outcomes = Outcomes::new(data.classes());
    outcomes.add(data, rows, model.scores_of(&data.features().select_rows(rows)?)?.view());
    Ok(outcomes)
}

fn scatter(name: &str, rows: &laocoon_learn::Features) -> (String, Curve) {
    (name.to_owned(), rows.iter().map(|row| (row[PLOTTED[0]], row[PLOTTED[1]])).collect())
}

pub struct Experiment<'a> {
    data: &'a Dataset<'static>,
    split: &'a Split,
    train: Dataset<'static>,
    setting: Setting,
    seed: u64,
}

impl<'a> Experiment<'a> {
    pub fn new(data: &'a Dataset<'static>, split: &'a Split, setting: Setting, seed: u64) -> Result<Self> {
        Ok(Self { data, split, train: data.select_rows(&split.train)?.0, setting, seed })
    }

    pub fn run(self) -> Result<SplitResults> {
        let tune = |&(name, grid): &(&str, &[(&str, &str)])| {
            let recipe = Entry::named(name)?.configured(&[("class_weight", "none")], grid, false)?;
            Recipe { metric: Metric::MacroF1, scheme: self.setting.tuning, ..recipe }.choose(&self.train, self.seed)
        };
        let choices = CLASSIFIERS.par_iter().map(tune).collect::<Result<Vec<Choice>>>()?;
        let mut found = SplitResults::default();
        for ((name, _), Choice { winner, .. }) in CLASSIFIERS.iter().zip(&choices) {
            found.tested.push(MethodResult {
                chosen: winner.label.clone(),
                ..self.fit_and_test(name, Group::Tuned, &winner.pipeline)?
            });
        }
        let boosting = &choices[0].winner.pipeline;
        for (name, group, pipeline) in [
            ("class-weights", Group::Rebalanced, Pipeline { class_weight: ClassWeight::Balanced, ..boosting.clone() }),
            ("smote", Group::Rebalanced, Pipeline { augment: Some(Augmenter::Smote), ..boosting.clone() }),
            (OURS, Group::Ours, Pipeline::named(OURS)?),
        ] {
            found.tested.push(self.fit_and_test(name, group, &pipeline)?);
        }
        let method = "always-infected".to_owned();
        let outcomes = found.tested[0].outcomes.always(1);
        found.tested.insert(
            0,
            MethodResult {
                method,
                group: Group::Baseline,
                outcomes,
                inconclusive: 0,
                own_test: None,
                chosen: String::new(),
            },
        );
        if self.setting.steps > 0 {
            let model = boosting.fit(&self.train, self.seed)?;
            found.sets.push(Set {
                name: "real".to_owned(),
                kind: None,
                data: self.data.clone(),
                test: self.split.test.clone(),
                model,
            });
            found.scatter.push(scatter("real", self.train.features()));
            for part in
                GanKind::ALL.par_iter().map(|&kind| self.generate(kind, boosting)).collect::<Result<Vec<_>>>()?
            {
                found.absorb(part);
            }
        }
        Ok(found)
    }

    fn fit_and_test(&self, method: &str, group: Group, pipeline: &Pipeline) -> Result<MethodResult> {
        self.test(method, group, &pipeline.fit(&self.train, self.seed)?)
    }

    fn test(&self, method: &str, group: Group, model: &FittedPipeline) -> Result<MethodResult> {
        let inconclusive = model.unfamiliar(&self.data.features().select_rows(&self.split.test)?)?.len();
        let outcomes = outcomes(model, self.data, &self.split.test)?;
        Ok(MethodResult {
            method: method.to_owned(),
            group,
            outcomes,
            inconclusive,
            own_test: None,
            chosen: String::new(),
        })
    }

    /// Trains one generator, and `boosting` on four fifths of each of its six sets.
    fn generate(&self, kind: GanKind, boosting: &Pipeline) -> Result<SplitResults> {
        let generator =
            TableGenerator::fit(&Gan { steps: self.setting.steps, ..Gan::new(kind) }, &self.train, self.seed)?;
        let mut found =
            SplitResults { generators: vec![(kind, generator.history().clone())], ..SplitResults::default() };
        for (position, (size, rows)) in SIZES.into_iter().enumerate() {
            let synthetic = generator.sample(&[rows; 2], self.seed)?;
            if position == 0 {
                found.scatter.push(scatter(kind.name(), &synthetic.rows));
            }
            let mixed = synthetic.mixed_with(&self.train)?;
            let alone = Dataset::from_features(synthetic.rows, synthetic.labels)?;
            for (group, infix, data) in [(Group::Synthetic, "", alone), (Group::Mixed, "-mixed", mixed)] {
                let Split { train, test } =
                    Scheme::HoldOut { test_share: 0.2, repeats: 1 }.splits(&data, self.seed)?.remove(0);
                let name = format!("{}{infix}-{size}", kind.name());
                let model = boosting.fit(&data.select_rows(&train)?.0, self.seed)?;
                let own_test = outcomes(&model, &data, &test)?.value(Metric::MacroF1);
                found.tested.push(MethodResult { own_test, ..self.test(&name, group, &model)? });
                if position + 1 == SIZES.len() {
                    found.sets.push(Set { name, kind: Some(kind), data, test, model });
                }
            }
        }
        Ok(found)
    }
}
