//! A detector around a classifier that was fitted elsewhere.

use laocoon_learn::{Choice, Classifier, External, ExternalModel, Pipeline, Recipe};
use laocoon_tables::TextColumn;

use super::{Detector, Provenance};
use crate::classes::Classes;
use crate::columns::Column;
use crate::error::{Result, in_file};
use crate::labelled::DataSummary;
use crate::missing::Filled;

impl Detector {
    /// `labels` name the model's classes. Without names for its `columns`, it takes a table's in their order.
    /// Nothing is known of its training: it has no calibration, no ranges, and nothing to fill an empty cell with.
    pub fn around(name: &str, model: ExternalModel, columns: Option<Vec<String>>, labels: &[String]) -> Result<Self> {
        let (classes, numbers) =
            Classes::of(&TextColumn::new("label", labels), &[]).map_err(|fault| in_file(name.as_ref(), fault))?;
        let columns = columns.unwrap_or_else(|| vec![String::new(); model.columns()]);
        let recipe = Recipe::single(name, Pipeline::bare(External::named(name)));
        let data = DataSummary {
            source: name.to_owned(),
            rows: 0,
            columns: columns.len(),
            rows_per_class: vec![0; classes.names.len()],
            classes,
            split_by: "row".to_owned(),
            groups: 0,
            duplicate_rows: 0,
            leaking_columns: Vec::new(),
        };
        let provenance = Provenance {
            laocoon_version: env!("CARGO_PKG_VERSION").to_owned(),
            seed: 0,
            data,
            data_checksum: 0,
            class_weights: Vec::new(),
            choice: Choice { winner: recipe.candidates[0].clone(), trials: Vec::new() },
            recipe,
            rows_set_aside: 0,
            held_out: None,
            hosts: None,
            selector: None,
            preprocessing: None,
            warnings: Vec::new().into(),
        };
        let detector = Self {
            provenance,
            model: Filled::new(vec![f64::NAN; columns.len()], model.renumbered(numbers).into()),
            columns: columns.into_iter().map(Column::of_unknown_range).collect(),
            unread_columns: Vec::new(),
            calibration: Vec::new(),
            known_designs: None,
        };
        detector.check()?;
        Ok(detector)
    }
}
