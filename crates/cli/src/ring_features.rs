//! The ring side of `features`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;
use laocoon_report::{TableSummary, write_table};
use laocoon_screen::rings::features::{FeaturePlan, FeatureSet, Normalisation};
use laocoon_tables::Lot;

use crate::output::Output;
use crate::outputs::Claim;
use crate::reading::ReadFlags;
use crate::shared::{Format, Shared};

#[derive(Clone, Copy, ValueEnum)]
enum Set {
    /// A row for each chip: each ring's mean, deviation, skewness and kurtosis
    Moments,
    /// The moments, and the correlation of every pair of rings
    Correlations,
    /// A row for each ring: deviation, range, delta, percentage change and autocorrelation
    Rings,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    /// Divide each reading by its mean over the rings (Algorithm 1)
    Reading,
    /// Standardise all of a chip's values (Algorithm 3)
    Chip,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rings")]
pub struct RingFeatureFlags {
    /// Which features to make
    #[arg(long, value_enum, default_value_t = Set::Moments, value_name = "SET")]
    ring_features: Set,
    /// Normalise first, which also removes any slowing of a whole die
    #[arg(long, value_enum, value_name = "UNIT")]
    normalise_by: Option<By>,
    /// Take a moving average first
    #[arg(long, default_value_t = 1, value_name = "READINGS")]
    smooth: usize,
}

impl RingFeatureFlags {
    pub fn run(
        &self,
        paths: &[PathBuf],
        read: &ReadFlags,
        output: Option<&Claim>,
        shared: &Shared,
    ) -> anyhow::Result<Output> {
        let set = match self.ring_features {
            Set::Moments => FeatureSet::Moments,
            Set::Correlations => FeatureSet::Correlations,
            Set::Rings => FeatureSet::Rings,
        };
        let normalisation = self.normalise_by.map_or(Normalisation::None, |by| match by {
            By::Reading => Normalisation::Reading,
            By::Chip => Normalisation::Chip,
        });
        let lot = Lot::read_by_label(paths, &read.options(shared), &shared.progress("Reading"))?;
        shared.outputs.check()?;
        lot.notes.iter().for_each(|note| shared.note(note));
        let table = Arc::new(FeaturePlan { set, normalisation, smoothing: self.smooth }.table(&lot)?);
        let summarised = table.clone();
        let result = Output::deferred(move |show| show(&TableSummary::whole(&summarised))).with_table(table.clone());
        let Some(path) = output else { return Ok(result.printing_rows(shared.format != Format::Json)) };
        shared.outputs.write(path, |file| write_table(&table, file, &shared.progress("Writing")))?;
        let (rows, features) = (table.row_count(), table.columns().len());
        shared.announce(format!("Wrote {rows} rows of {features} features to {}", path.path().display()));
        Ok(result.printing_nothing())
    }
}
