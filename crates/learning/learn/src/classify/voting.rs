use rayon::prelude::*;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::contract::{Classifier, Learner, ScoreScale, best_classes};
use crate::dataset::Dataset;
use crate::error::{Result, consistent, require};
use crate::features::Features;
use crate::numeric::add_scaled;
use crate::pipeline::{ClassWeight, FittedPipeline, Pipeline};
use crate::random::derive_seed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Vote {
    /// Each member votes for one class. A tie goes to the earlier class.
    Hard,
    /// The members' probabilities are averaged.
    Soft,
}

/// An ensemble whose members each have their own preprocessing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Voting {
    /// As a setting, also names joined by `+`.
    #[serde(deserialize_with = "names_or_pipelines")]
    pub members: Vec<Pipeline>,
    pub vote: Vote,
}

impl Default for Voting {
    fn default() -> Self {
        Self { members: named("knn+svm+naive-bayes").expect("registered names"), vote: Vote::Hard }
    }
}

fn named(names: &str) -> Result<Vec<Pipeline>> {
    // The ensemble's own class weights reach its members.
    names.split('+').map(|name| Ok(Pipeline { class_weight: ClassWeight::None, ..Pipeline::named(name)? })).collect()
}

fn names_or_pipelines<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Pipeline>, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(names) => named(&names).map_err(D::Error::custom),
        pipelines => serde_json::from_value(pipelines).map_err(D::Error::custom),
    }
}

/// A fitted [`Voting`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Voters {
    members: Vec<FittedPipeline>,
    vote: Vote,
}

impl Learner for Voting {
    type Model = Voters;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Voters> {
        require(!self.members.is_empty(), "members", "at least one model")?;
        let members =
            self.members.par_iter().enumerate().map(|(index, member)| member.fit(data, derive_seed(seed, index)));
        Ok(Voters { members: members.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?, vote: self.vote })
    }
}

impl Classifier for Voters {
    fn columns(&self) -> usize {
        self.members.first().map_or(0, Classifier::columns)
    }

    fn classes(&self) -> usize {
        self.members.first().map_or(0, Classifier::classes)
    }

    fn scale(&self) -> ScoreScale {
        ScoreScale::Share
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        let mut shares = vec![0.0; features.rows() * self.classes()];
        let say = 1.0 / self.members.len() as f64;
        for member in &self.members {
            match self.vote {
                Vote::Soft => {
                    add_scaled(&mut shares, say, &member.probabilities(features.view())?.into_raw_vec_and_offset().0)
                }
                Vote::Hard => {
                    let votes = best_classes(member.scores_of(features)?.view());
                    shares.chunks_exact_mut(self.classes()).zip(votes).for_each(|(shares, class)| shares[class] += say);
                }
            }
        }
        Ok(shares)
    }

    fn check(&self) -> Result<()> {
        self.members.iter().try_for_each(Classifier::check)?;
        let alike =
            self.members.iter().all(|member| (member.columns(), member.classes()) == (self.columns(), self.classes()));
        consistent(!self.members.is_empty() && alike, "its voters do not match")
    }
}
