use std::path::PathBuf;

use laocoon_learn::augment::{Augmenter, DEFAULT_STEPS};
use laocoon_learn::neural::{Gan, GanKind};
use laocoon_report::write_table;
use laocoon_tables::Table;
use laocoon_train::{AugmentOptions, LabelOptions, Labelled, augment};

use super::WatchFlags;
use crate::learning::augmenter;
use crate::output::Output;
use crate::reading::ReadFlags;
use crate::shared::{Format, Shared};

/// Make synthetic rows like those of a labelled table, with a GAN or SMOTE
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon augment designs.csv --output synthetic.csv --report synthetic.html
  laocoon augment designs.csv --method cgan --rows 1296 --steps 50000 --output synthetic.csv

To learn whether such rows help a model, use `laocoon evaluate --augment METHOD`.")]
pub struct Args {
    /// Labelled tables, folders or manifests
    #[arg(required = true, value_name = "TABLE")]
    paths: Vec<PathBuf>,
    /// The CSV file to write; --format csv prints the rows too
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How the rows are made
    #[arg(long, visible_alias = "model", value_name = "NAME", default_value = "wcgan", value_parser = augmenter())]
    method: Augmenter,
    /// How many rows, shared evenly among the classes [default: enough to make the classes equal, or as many again if they are]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// Minibatches to train a GAN on; the paper takes 50000
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEPS)]
    steps: usize,
    /// Rows in a minibatch
    #[arg(long, value_name = "N", default_value_t = Gan::new(GanKind::Wcgan).batch_size)]
    batch_size: usize,
    /// Adam's learning rate
    #[arg(long, value_name = "RATE", default_value_t = Gan::new(GanKind::Wcgan).learning_rate)]
    learning_rate: f64,
    /// The column of labels [default: label]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    #[command(flatten)]
    watch: WatchFlags,
    #[command(flatten)]
    read: ReadFlags,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let Self { paths, output, method, rows, steps, batch_size, learning_rate, label, watch, read } = self;
        anyhow::ensure!(
            output.is_some() || shared.format == Format::Csv || !shared.is_terminal(),
            "name a file for the rows with --output, or print them with --format csv"
        );
        let claim = shared.outputs.claim_if_named(output.as_deref())?;
        let labelled = Labelled::new(
            &Table::read(&paths, &read.options(shared))?,
            &LabelOptions { label, ..LabelOptions::default() },
        )?;
        shared.outputs.check()?;
        let result = watch.watch(
            output.as_deref().or(shared.is_terminal().then_some("augment".as_ref())),
            shared,
            |monitor| {
                let options = AugmentOptions { method, rows, steps, batch_size, learning_rate, seed: shared.seed };
                let result = augment(&labelled.with_monitor(monitor), options)?;
                if let Some(path) = &claim {
                    shared.outputs.write(path, |file| write_table(&result.table, file, &|_, _| {}))?;
                    shared.announce(format!("Wrote {}", path.path().display()));
                }
                Ok(result)
            },
        )?;
        let (warnings, table) = (result.warnings.worded(), result.table.clone());
        Ok(Output::new(result).with_table(table).with_warnings(warnings))
    }
}
