use std::path::PathBuf;

use laocoon_papers::supervised_rings::{Options, run};
use laocoon_tables::Table;

use crate::output::Output;
use crate::reading::ReadFlags;
use crate::shared::Shared;

/// kNN, SVM, naive Bayes and their ensembles, trained on 6, 12 and 24 labelled chips
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon reproduce supervised-rings rings-trojan/ --report rings.html")]
pub struct SupervisedRingsArgs {
    /// Labelled readings with a `chip` column, or a folder with a file of 25 readings for each chip,
    /// of which the first and the last are clean
    #[arg(required = true, value_name = "DATA")]
    paths: Vec<PathBuf>,
    /// Draws of the training chips
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(2..))]
    trials: u16,
    /// Run only these rows of the table [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    method: Vec<String>,
    #[command(flatten)]
    read: ReadFlags,
}

impl SupervisedRingsArgs {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let table = Table::read(&self.paths, &self.read.options(shared))?;
        shared.outputs.check()?;
        let result = run(
            &table,
            &Options {
                trials: self.trials.into(),
                methods: &self.method,
                seed: shared.seed,
                progress: &shared.progress("Training"),
            },
        )?;
        let warnings = result.warnings.worded();
        Ok(Output::new(result).with_warnings(warnings))
    }
}
