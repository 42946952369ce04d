use std::path::PathBuf;

use laocoon_learn::augment::{Augmenter, DEFAULT_STEPS};
use laocoon_learn::neural::{Gan, GanKind};
use laocoon_report::write_table;
use laocoon_tables::Table;
use laocoon_train::{Augmentation, LabelOptions, Labelled};

use crate::checkpoint::CheckpointOptions;
use crate::choice::{Choice, written};
use crate::error::Result;
use crate::input::Input;
use crate::options::options;
use crate::outcome::{Outcome, worded};
use crate::reading::tables::TableOptions;
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`augment`].
    pub struct AugmentOptions {
        /// The CSV file to write.
        output: Option<PathBuf> = None,
        /// How the rows are made.
        #[serde(with = "written")]
        method: Augmenter = Augmenter::Wcgan => Augmenter::names(),
        /// How many rows, shared evenly among the classes [default: enough to make the classes equal, or as many again
        /// if they are].
        rows: Option<usize> = None,
        /// Minibatches to train a GAN on; the paper takes 50000.
        steps: usize = DEFAULT_STEPS,
        /// Rows in a minibatch.
        batch_size: usize = Gan::new(GanKind::Wcgan).batch_size,
        /// Adam's learning rate.
        learning_rate: f64 = Gan::new(GanKind::Wcgan).learning_rate,
        /// The column of labels [default: label].
        label: Option<String> = None,
    }
    with { checkpoints: CheckpointOptions, tables: TableOptions }
}

impl Outcome for Augmentation {
    fn warnings(&self) -> Vec<String> {
        worded(&self.warnings)
    }

    fn table(&self) -> Option<&Table> {
        Some(&self.table)
    }
}

/// Makes synthetic rows like those of a labelled table, with a GAN or SMOTE.
pub fn augment(inputs: &[Input], options: &AugmentOptions, session: &Session) -> Result<Augmentation> {
    let run = Run::begin_on(inputs, session)?;
    let output = run.claim(&options.output)?;
    let labels = LabelOptions { label: options.label.clone(), ..LabelOptions::default() };
    let labelled = Labelled::new(&options.tables.read(inputs, &run)?, &labels)?;
    let AugmentOptions { method, rows, steps, batch_size, learning_rate, .. } = *options;
    let making = laocoon_train::AugmentOptions { method, rows, steps, batch_size, learning_rate, seed: run.seed };
    let result = options.checkpoints.watch(options.output.as_deref(), &run, |monitor| {
        let result = laocoon_train::augment(&labelled.with_monitor(monitor), making)?;
        if let Some(output) = &output {
            run.write_and_say(output, |file| write_table(&result.table, file, &|_, _| {}))?;
        }
        Ok(result)
    })?;
    run.finish(result)
}
