//! The settings of a selection, and its result.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::classify::Knn;
use crate::error::{Result, require};
use crate::pipeline::Pipeline;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    #[default]
    Auto,
    Whale,
    Bat,
    Cuckoo,
    Jaya,
    HarrisHawks,
    Salp,
    TopT,
    Mrmr,
}

impl Method {
    /// Each method with its name and a line of help.
    pub const ALL: [(Self, &str, &str); 9] = [
        (
            Self::Auto,
            "auto",
            "The filters at every size, and on narrow tables a whale search; the best in cross-validation",
        ),
        (Self::Whale, "whale", "Binary whale optimisation"),
        (Self::Bat, "bat", "Bat algorithm"),
        (Self::Cuckoo, "cuckoo", "Cuckoo search"),
        (Self::Jaya, "jaya", "Jaya"),
        (Self::HarrisHawks, "harris-hawks", "Harris hawks optimisation"),
        (Self::Salp, "salp", "Salp swarm"),
        (Self::TopT, "top-t", "The columns with the largest t; for several classes, F"),
        (Self::Mrmr, "mrmr", "Minimum redundancy, maximum relevance"),
    ];
    pub const SWARMS: [Self; 6] = [Self::Whale, Self::Bat, Self::Cuckoo, Self::Jaya, Self::HarrisHawks, Self::Salp];
}

impl fmt::Display for Method {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        output.write_str(Self::ALL[*self as usize].1)
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|(_, name, _)| *name == text).map(|(method, ..)| method);
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.iter().map(|(_, name, _)| name).join(", ")))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selector {
    pub method: Method,
    /// The classifier that scores a subset.
    pub evaluator: Pipeline,
    pub agents: usize,
    pub iterations: usize,
    /// How many columns `top-t` and `mrmr` keep; by default the square root of their number.
    pub count: Option<usize>,
}

impl Default for Selector {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            evaluator: Pipeline::new(Knn::default()),
            agents: 10,
            iterations: 100,
            count: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Selection {
    /// In rising order; never empty.
    pub columns: Vec<usize>,
    /// What made the choice, such as `whale` or `top 12 by t`.
    pub found_by: String,
    /// A swarm's best fitness, at the start and after each iteration.
    pub convergence: Vec<f64>,
}

impl Selection {
    pub(crate) fn new(mut columns: Vec<usize>, found_by: impl ToString) -> Self {
        columns.sort_unstable();
        Self { columns, found_by: found_by.to_string(), convergence: Vec::new() }
    }
}

impl Selector {
    pub fn of(method: Method) -> Self {
        Self { method, ..Self::default() }
    }

    pub(super) fn check(&self) -> Result<()> {
        require((2..=1000).contains(&self.agents), "agents", "from 2 to 1000")?;
        require((1..=100_000).contains(&self.iterations), "iterations", "from 1 to 100000")?;
        require(self.count != Some(0), "count", "at least 1")
    }
}
