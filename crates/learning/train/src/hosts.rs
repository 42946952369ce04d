//! Tables of area and power figures, whose rows are a few host designs and their infected variants.
//!
//! Knowing a variant of a design is most of the answer, so a model is tested both with and without
//! that knowledge, and guesses about unknown hosts only if the second test beats chance.

use laocoon_learn::validate::{Scheme, cross_validate, renumber};
use laocoon_learn::{Dataset, Families, Learner, Pipeline, Relatives};
use laocoon_tables::{Table, match_columns};
use serde::{Deserialize, Serialize};

use crate::evaluation::Scorecard;
use crate::labelled::Labelled;
use crate::missing::{Filled, Filling};

/// The eleven features of GAINESIS, as `features` names them and as Design Compiler does.
const FIGURES: [[&str; 2]; 11] = [
    ["ports", "Number of ports"],
    ["nets", "Number of nets"],
    ["cells", "Number of cells"],
    ["sequential_cells", "Number of sequential cells"],
    ["references", "Number of references"],
    ["net_switching_power_mw", "Net Switching Power"],
    ["total_dynamic_power_mw", "Total Dynamic Power"],
    ["combinational_switching_power_mw", "Combinational Switching Power"],
    ["combinational_total_power_mw", "Combinational Total Power"],
    ["total_switching_power_mw", "Total Switching Power"],
    ["total_power_mw", "Total Total Power"],
];
/// A table with this many of them describes designs.
const TELLING_FIGURES: usize = 3;
const FOLDS: usize = 5;

/// Each of the eleven features by its name, with its place among `columns`.
pub fn design_figures(columns: &[String]) -> Vec<(&'static str, Option<usize>)> {
    let place = |names: [&str; 2]| match_columns(&names.map(str::to_owned), columns).into_iter().flatten().next();
    FIGURES.into_iter().map(|names| (names[0], place(names))).collect()
}

/// Each row's host, if the rows are designs: by the column `host`, or else by which rows are near each other.
pub(crate) fn hosts_of(table: &Table, data: &Dataset) -> laocoon_learn::Result<Option<Vec<usize>>> {
    if design_figures(table.columns()).iter().filter(|(_, place)| place.is_some()).count() < TELLING_FIGURES {
        return Ok(None);
    }
    Ok(Some(match table.text("host") {
        Some(names) => renumber(names.codes()),
        None => families(data)?.inner().families(),
    }))
}

fn families(data: &Dataset) -> laocoon_learn::Result<Filled<Families>> {
    Filling { learner: &Relatives::default(), on_fit: &|| () }.fit(data, 0)
}

/// What a detector of designs knows of hosts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hosts {
    pub count: usize,
    /// With whole hosts held out. `None` if that was not measured.
    pub held_out: Option<Scorecard>,
}

impl Hosts {
    pub fn judges_strangers(&self) -> bool {
        self.held_out.as_ref().is_some_and(Scorecard::beats_baseline)
    }
}

impl Labelled {
    /// The same rows, grouped by host, if they are designs and enough hosts hold each class to test on.
    pub(crate) fn by_host(&self) -> Option<Self> {
        let hosts = self.hosts.clone()?;
        let mut regrouped = self.clone();
        (regrouped.summary.split_by, regrouped.summary.groups) = ("host".to_owned(), hosts.iter().max()? + 1);
        regrouped.data = regrouped.data.with_groups(hosts).ok()?;
        regrouped.untestable().is_none().then_some(regrouped)
    }

    /// How `pipeline` does on unknown hosts, and unless it beats chance there, what tells such a host.
    pub(crate) fn test_hosts(
        &self,
        pipeline: &Pipeline,
        validate: bool,
        seed: u64,
    ) -> laocoon_learn::Result<(Option<Hosts>, Option<Filled<Families>>)> {
        // Synthetic designs must not make a stranger look familiar.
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
            held_out: self.by_host().filter(|_| validate).and_then(test),
        };
        let known = (!hosts.judges_strangers()).then(|| families(&real.data));
        Ok((Some(hosts), known.transpose()?))
    }
}
