//! What the default model tries on the kinds of table that have a model of their own.

use std::borrow::Cow;

use laocoon_learn::{Candidate, Pipeline, Recipe, Rule};

use crate::labelled::Labelled;

/// Rows this long may be traces.
const TRACE_COLUMNS: usize = 100;

impl Labelled {
    /// On designs it starts from `relatives`; on long rows it tries `spectral-mixture` too.
    pub(crate) fn adapted_recipe<'a>(&self, recipe: &'a Recipe) -> Cow<'a, Recipe> {
        let (name, place) = match self.hosts {
            Some(_) if self.summary.classes.has_clean => ("relatives", 0),
            _ if self.columns.len() >= TRACE_COLUMNS => ("spectral-mixture", recipe.candidates.len()),
            _ => return Cow::Borrowed(recipe),
        };
        let mut recipe = Cow::Borrowed(recipe);
        // A label with a setting in it means a grid, which this candidate would not be part of.
        let is_plain_default = recipe.rule == Rule::Cautious && !recipe.candidates[0].label.contains('=');
        if is_plain_default && recipe.candidates.iter().all(|candidate| candidate.label != name) {
            let Pipeline { augment, augment_steps, .. } = recipe.candidates[0].pipeline;
            let pipeline = Pipeline { augment, augment_steps, ..Pipeline::named(name).expect("a registered name") };
            recipe.to_mut().candidates.insert(place, Candidate { label: name.to_owned(), pipeline });
        }
        recipe
    }
}
