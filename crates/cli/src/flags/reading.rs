use std::path::PathBuf;

use laocoon::{ChipPer, DecimalMark, DesignOptions, Step, TableOptions, TraceOptions};

use crate::values::{choice, yes_or_no};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading tables")]
pub struct TableFlags {
    #[arg(long)]
    transpose: bool,
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    ignore: Vec<String>,
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    #[arg(long, value_parser = yes_or_no())]
    header: Option<bool>,
    #[arg(long, value_parser = choice::<DecimalMark>())]
    decimal: Option<DecimalMark>,
    #[arg(long, value_parser = choice::<ChipPer>())]
    chip_per: Option<ChipPer>,
}

impl From<TableFlags> for TableOptions {
    fn from(TableFlags { transpose, ignore, sheet, header, decimal, chip_per }: TableFlags) -> Self {
        Self { transpose, ignore, sheet, header, decimal, chip_per }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Traces")]
pub struct TraceFlags {
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    #[arg(long, value_name = "TYPE")]
    raw: Option<String>,
    #[arg(long, value_name = "N")]
    trace_length: Option<usize>,
    #[arg(long, value_name = "STEP", value_delimiter = ',')]
    preprocess: Vec<Step>,
}

impl From<TraceFlags> for TraceOptions {
    fn from(TraceFlags { channel, raw, trace_length, preprocess }: TraceFlags) -> Self {
        Self { channel, raw, trace_length, preprocess }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading designs")]
pub struct DesignFlags {
    #[arg(long, value_name = "FILE")]
    lib: Vec<PathBuf>,
    #[arg(long, value_name = "MODULE")]
    top: Option<String>,
    #[arg(long)]
    opaque: bool,
    #[arg(long, short, value_name = "LIST")]
    file_list: Vec<PathBuf>,
    #[arg(long, short = 'I', value_name = "FOLDER")]
    include: Vec<PathBuf>,
    #[arg(long, short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    #[arg(long, short = 'G', value_name = "NAME=VALUE")]
    parameter: Vec<String>,
    #[arg(long, value_name = "LIBRARY")]
    work: Option<String>,
    #[arg(long, value_name = "INPUT")]
    clock: Vec<String>,
    #[arg(long, value_name = "INPUT[=LEVEL]")]
    reset: Vec<String>,
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<u64>,
}

impl From<Box<DesignFlags>> for DesignOptions {
    fn from(flags: Box<DesignFlags>) -> Self {
        let DesignFlags { lib, top, opaque, file_list, include, define, parameter, work, clock, reset, time_limit } =
            *flags;
        Self { lib, top, opaque, file_list, include, define, parameter, work, clock, reset, time_limit }
    }
}
