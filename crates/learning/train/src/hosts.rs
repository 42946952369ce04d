//! Testing a detector of designs on hosts that it has not seen.
//!
//! Knowing a variant of a design is most of the answer, so a model is tested both with and without
//! that knowledge, and guesses about unknown hosts only if the second test beats chance.

use laocoon_learn::validate::{Scheme, cross_validate};
use laocoon_learn::{Families, Pipeline};
use serde::{Deserialize, Serialize};

use crate::designs::families;
use crate::evaluation::Scorecard;
use crate::labelled::Labelled;
use crate::missing::{Filled, Filling};

const FOLDS: usize = 5;

/// What a detector of designs knows of hosts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hosts {
    pub count: usize,
    /// With whole hosts held out. `None` if that was not measured.
    pub held_out: Option<Scorecard>,
}

impl Hosts {
    pub fn judges_unseen_hosts(&self) -> bool {
        self.held_out.as_ref().is_some_and(Scorecard::beats_baseline)
    }
}

impl Labelled {
    /// The same rows, grouped by host, if they are designs and enough hosts hold each class to test on.
    pub(crate) fn by_host(&self) -> Option<Self> {
        let hosts = self.hosts.clone()?;
        let mut regrouped = self.clone();
        regrouped.summary.split_by = "host".to_owned();
        regrouped.summary.groups = hosts.iter().max()? + 1;
        regrouped.data = regrouped.data.with_groups(hosts).ok()?;
        if regrouped.untestable().is_some() { None } else { Some(regrouped) }
    }

    /// How `pipeline` does on unknown hosts, and unless it beats chance there, what tells such a host.
    pub(crate) fn test_hosts(
        &self,
        pipeline: &Pipeline,
        validate: bool,
        seed: u64,
    ) -> laocoon_learn::Result<(Option<Hosts>, Option<Filled<Families>>)> {
        // Synthetic designs must not make an unknown host look familiar.
        let real = self.real_rows();
        let Some(hosts) = &real.hosts else { return Ok((None, None)) };
        let test = |regrouped: Self| {
            let splits = Scheme::folds(FOLDS).splits(&regrouped.data, seed).ok()?;
            let outcomes =
                cross_validate(&Filling { learner: pipeline, on_fit: &|| () }, &regrouped.data, &splits, seed).ok()?;
            Some(Scorecard::new(&outcomes, &regrouped.summary, seed))
        };
        let hosts = Hosts {
            count: hosts.iter().max().map_or(0, |last| last + 1),
            held_out: if validate { self.by_host().and_then(test) } else { None },
        };
        let known = if hosts.judges_unseen_hosts() { None } else { Some(families(&real.data)?) };
        Ok((Some(hosts), known))
    }
}
