//! Validation and selection on a [`Labelled`], whether its rows are in memory or on disk.

use laocoon_learn::select::{Selecting, Selection, Selector};
use laocoon_learn::validate::{CurvePoint, Metric, Outcomes, Split, cross_validate, learning_curve};
use laocoon_learn::{Dataset, Error, Recipe, Result};

use crate::labelled::Labelled;
use crate::missing::{Filling, imputed};
use crate::on_disk::{OnDisk, Reading};
use crate::warning::Warning;

/// What is fitted inside each training fold: the filling of empty cells, any selection, and the recipe.
pub(crate) struct Fitting<'a> {
    pub labelled: &'a Labelled,
    pub selector: Option<&'a Selector>,
    pub recipe: &'a Recipe,
    pub on_fit: &'a (dyn Fn() + Sync),
}

impl Fitting<'_> {
    fn selecting(&self) -> Selecting<'_, Recipe> {
        Selecting { selector: self.selector, learner: self.recipe }
    }

    fn reading<'a>(&'a self, on_disk: &'a OnDisk) -> Reading<'a> {
        Reading { on_disk, selector: self.selector, recipe: self.recipe, on_fit: self.on_fit }
    }

    pub fn cross_validate(&self, splits: &[Split], seed: u64) -> Result<Outcomes> {
        let data = &self.labelled.data;
        match &self.labelled.on_disk {
            Some(on_disk) => cross_validate(&self.reading(on_disk), data, splits, seed),
            None => cross_validate(&Filling { learner: &self.selecting(), on_fit: self.on_fit }, data, splits, seed),
        }
    }

    /// In balanced accuracy.
    pub fn learning_curve(&self, splits: &[Split], shares: &[f64], seed: u64) -> Result<Vec<CurvePoint>> {
        let data = &self.labelled.data;
        let metric = Metric::BalancedAccuracy;
        let in_memory = Filling { learner: &self.selecting(), on_fit: self.on_fit };
        match &self.labelled.on_disk {
            Some(on_disk) => learning_curve(&self.reading(on_disk), data, splits, shares, metric, seed),
            None => learning_curve(&in_memory, data, splits, shares, metric, seed),
        }
    }

    /// What a fit on this many rows has to do without, as they stay on disk.
    pub fn warning(&self, rows: usize) -> Option<Warning> {
        self.labelled.on_disk.as_ref()?.warning(self.recipe, self.selector, rows)
    }
}

impl Labelled {
    pub(crate) fn require_in_memory(&self) -> Result<()> {
        match self.on_disk {
            Some(_) => {
                Err(Error::Setting { name: "stream", expected: "off for a job that needs every sample in memory" })
            }
            None => Ok(()),
        }
    }

    /// `data` is its own, or some rows of that.
    pub(crate) fn select_on(
        &self,
        selector: &Selector,
        data: &Dataset,
        seed: u64,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Selection> {
        match &self.on_disk {
            Some(on_disk) => on_disk.select(selector, data, seed, progress),
            None => selector.select(&imputed(data)?, seed, progress),
        }
    }
}
