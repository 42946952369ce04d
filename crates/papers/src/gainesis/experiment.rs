//! Everything that the paper does with one split. Only its training side is tuned on, or taught to a GAN.

use itertools::Itertools;
use laocoon_learn::augment::{Augmenter, Fidelity};
use laocoon_learn::neural::{Gan, History};
use laocoon_learn::validate::{Metric, Outcomes, Scheme, Split};
use laocoon_learn::{
    Choice, ClassWeight, Classifier, Dataset, Entry, FittedPipeline, Learner, Pipeline, Recipe, Result,
};
use laocoon_tables::stats::mean;
use laocoon_train::Curve;
use rayon::prelude::*;
use serde::Serialize;

use super::generators::{DesignGenerator, Source};
use super::grids::{self, CLASSIFIERS};

pub const OURS: &str = "relatives";
/// The paper's name for each synthetic set, and its rows of each class.
const SIZES: [(usize, usize); 3] = [(200, 216), (400, 432), (600, 648)];
/// The places of the number of cells and the total power among the features.
const PLOTTED: [usize; 2] = [2, 10];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Setting {
    pub name: &'static str,
    pub splits: usize,
    /// Minibatches for each GAN; with 0 they are left out.
    pub steps: usize,
    /// How each classifier is tuned, inside the training rows of a random split.
    pub tuning: Scheme,
    /// How boosting is tuned again on each synthetic or mixed set.
    pub set_tuning: Scheme,
    /// Whether to search the paper's grids and its GANs' settings, or a few points of the grids.
    pub full_search: bool,
}

impl Setting {
    pub const QUICK: Self = Self {
        name: "quick",
        splits: 20,
        steps: 1000,
        tuning: Scheme::Folds { folds: 3, repeats: 1 },
        set_tuning: Scheme::HoldOut { test_share: 0.2, repeats: 1 },
        full_search: false,
    };
    pub const FULL: Self = Self {
        name: "full",
        splits: 1,
        steps: 50_000,
        tuning: Scheme::Folds { folds: 10, repeats: 50 },
        set_tuning: Scheme::Folds { folds: 10, repeats: 1 },
        full_search: true,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Group {
    Baseline,
    /// One of the paper's seven.
    Tuned,
    /// The tuned boosting, with class weights or SMOTE.
    Rebalanced,
    /// Boosting, tuned and trained on generated rows alone.
    Synthetic,
    /// The same on generated and real rows.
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
    source: Option<Source>,
    data: Dataset<'static>,
    test: Vec<usize>,
    model: FittedPipeline,
}

pub struct Generated {
    pub source: Source,
    pub gan: Gan,
    pub history: History,
    pub gap_to_real: f64,
}

#[derive(Default)]
pub struct SplitResults {
    pub tested: Vec<MethodResult>,
    pub generators: Vec<Generated>,
    pub scatter: Vec<(String, Curve)>,
    sets: Vec<Set>,
}

impl SplitResults {
    /// Each set's classifier on each set's test rows, for the real designs and these generators.
    pub fn cross_tests(&self, sources: &[Source]) -> Result<Vec<(String, String, Outcomes)>> {
        let sets = self.sets.iter().filter(|set| set.source.is_none_or(|source| sources.contains(&source)));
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
    hosts: &'a [usize],
    split: &'a Split,
    train: Dataset<'static>,
    setting: Setting,
    seed: u64,
}

impl<'a> Experiment<'a> {
    /// `hosts` has each row's host.
    pub fn new(
        data: &'a Dataset<'static>,
        hosts: &'a [usize],
        split: &'a Split,
        setting: Setting,
        seed: u64,
    ) -> Result<Self> {
        Ok(Self { data, hosts, split, train: data.select_rows(&split.train)?.0, setting, seed })
    }

    fn tune(&self, classifier: &grids::Classifier, data: &Dataset, scheme: Scheme) -> Result<Choice> {
        let grid = if self.setting.full_search { classifier.full } else { classifier.quick };
        let recipe = Entry::named(classifier.name)?.configured(&[("class_weight", "none")], grid, false)?;
        Recipe { metric: Metric::MacroF1, scheme, ..recipe }.choose(data, self.seed)
    }

    pub fn run(self) -> Result<SplitResults> {
        let tune = |classifier| self.tune(classifier, &self.train, self.setting.tuning);
        let choices = CLASSIFIERS.par_iter().map(tune).collect::<Result<Vec<Choice>>>()?;
        let mut found = SplitResults::default();
        for (grids::Classifier { name, .. }, Choice { winner, .. }) in CLASSIFIERS.iter().zip(&choices) {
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
                source: None,
                data: self.data.clone(),
                test: self.split.test.clone(),
                model,
            });
            found.scatter.push(scatter("real", self.train.features()));
            for part in Source::all().into_par_iter().map(|source| self.generate(source)).collect::<Result<Vec<_>>>()? {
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

    /// Trains one generator. Boosting is then tuned and trained on four fifths of each of its six sets.
    fn generate(&self, source: Source) -> Result<SplitResults> {
        let hosts = self.split.train.iter().map(|&row| self.hosts[row]).collect_vec();
        let generator = DesignGenerator::fit(source, &self.train, &hosts, self.setting, self.seed)?;
        let mut found = SplitResults::default();
        for (position, (size, rows)) in SIZES.into_iter().enumerate() {
            let synthetic = generator.sample(rows, self.seed)?;
            if position == 0 {
                found.scatter.push(scatter(&source.name(), &synthetic.rows));
                let fidelity = Fidelity::measure(&self.train, &synthetic)?;
                found.generators.push(Generated {
                    source,
                    gan: generator.gan.clone(),
                    history: generator.history().clone(),
                    gap_to_real: mean(fidelity.iter().map(|class| class.median_gaps()[0])),
                });
            }
            let mixed = synthetic.mixed_with(&self.train)?;
            let alone = Dataset::from_features(synthetic.rows, synthetic.labels)?;
            for (group, infix, data) in [(Group::Synthetic, "", alone), (Group::Mixed, "-mixed", mixed)] {
                let Split { train, test } =
                    Scheme::HoldOut { test_share: 0.2, repeats: 1 }.splits(&data, self.seed)?.remove(0);
                let name = format!("{}{infix}-{size}", source.name());
                let train = data.select_rows(&train)?.0;
                let winner = self.tune(&CLASSIFIERS[0], &train, self.setting.set_tuning)?.winner;
                let model = winner.pipeline.fit(&train, self.seed)?;
                let own_test = outcomes(&model, &data, &test)?.value(Metric::MacroF1);
                found.tested.push(MethodResult { own_test, chosen: winner.label, ..self.test(&name, group, &model)? });
                if position + 1 == SIZES.len() {
                    found.sets.push(Set { name, source: Some(source), data, test, model });
                }
            }
        }
        Ok(found)
    }
}
