use std::path::PathBuf;

use laocoon::{
    Choice, DesignFeatureOptions, FeatureOptions, FeatureSet, Features, Format, Kind, NormaliseBy, RingFeatureOptions,
    Status,
};

use crate::flags::{DesignFlags, TableFlags, TraceFlags};
use crate::shared::Shared;
use crate::values::{choice, described, inputs};

/// Make a feature table from rings, traces, designs or synthesis reports
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon features lot.csv --output features.csv")]
#[command(mut_args = described::<FeatureOptions>())]
pub struct Args {
    /// Tables, trace files, netlists, RTL or synthesis reports, or folders or manifests of them
    #[arg(required_unless_present = "file_list", value_name = "INPUT")]
    paths: Vec<PathBuf>,
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, value_parser = choice::<Kind>())]
    kind: Option<Kind>,
    #[command(flatten)]
    rings: RingFeatureFlags,
    #[command(flatten)]
    traces: TraceFeatureFlags,
    #[command(flatten)]
    tables: TableFlags,
    #[command(flatten)]
    figures: DesignFeatureFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rings")]
struct RingFeatureFlags {
    #[arg(long, value_parser = choice::<FeatureSet>(), default_value = RingFeatureOptions::default().ring_features.chosen_name(), value_name = "SET")]
    ring_features: FeatureSet,
    #[arg(long, value_parser = choice::<NormaliseBy>(), value_name = "UNIT")]
    normalise_by: Option<NormaliseBy>,
    #[arg(long, default_value_t = RingFeatureOptions::default().smooth, value_name = "READINGS")]
    smooth: usize,
}

#[derive(clap::Args)]
struct TraceFeatureFlags {
    #[command(flatten)]
    traces: TraceFlags,
    /// Instead of a row for each trace: each label's mean and variance, Welch's t up to this order, and SNR.
    /// An --output named .json can be given as an input later, and is merged
    #[arg(long, value_name = "ORDER", num_args = 0..=1, require_equals = true, default_missing_value = "1",
        value_parser = clap::value_parser!(u8).range(1..=3))]
    statistics: Option<u8>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Area and power of designs")]
struct DesignFeatureFlags {
    #[arg(long, value_name = "NS", default_value_t = DesignFeatureOptions::default().period_ns)]
    period_ns: f64,
    #[arg(long, value_name = "RATE", default_value_t = DesignFeatureOptions::default().toggle_rate)]
    toggle_rate: f64,
    #[arg(long)]
    uniform_activity: bool,
    #[arg(long)]
    one_design: bool,
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    #[command(flatten)]
    designs: Box<DesignFlags>,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let RingFeatureFlags { ring_features, normalise_by, smooth } = self.rings;
        let DesignFeatureFlags { period_ns, toggle_rate, uniform_activity, one_design, label, designs } = self.figures;
        let options = FeatureOptions {
            output: self.output,
            kind: self.kind,
            statistics: self.traces.statistics,
            rings: RingFeatureOptions { ring_features, normalise_by, smooth },
            traces: self.traces.traces.into(),
            tables: self.tables.into(),
            figures: DesignFeatureOptions {
                period_ns,
                toggle_rate,
                uniform_activity,
                one_design,
                label,
                designs: designs.into(),
            },
        };
        let result = laocoon::features(&inputs(self.paths), &options, &shared.session())?;
        let wants_rows = options.output.is_none() && shared.format != Format::Json;
        match result {
            Features::Rings(_) if options.output.is_some() => Ok(Status::Done),
            Features::Rings(_) if wants_rows => shared.show_rows(&result),
            Features::Traces { .. } if wants_rows && shared.report.is_none() => shared.show_rows(&result),
            _ => shared.show(&result),
        }
    }
}
