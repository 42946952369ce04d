//! The flags that say how to read a table.

use std::path::PathBuf;

use clap::ValueEnum;
use laocoon_tables::{ChipPer, DecimalMark, Frames, ReadOptions};
use laocoon_traces::looks_like_traces;
use serde::{Deserialize, Serialize};

use crate::shared::Shared;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    Rings,
    Traces,
}

#[derive(Clone, Copy, ValueEnum, Serialize, Deserialize)]
enum Answer {
    Yes,
    No,
}

#[derive(Clone, Copy, ValueEnum, Serialize, Deserialize)]
enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum, Serialize, Deserialize)]
enum Per {
    Row,
    File,
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Reading tables")]
pub struct ReadFlags {
    /// Rows are rings and columns are readings
    #[arg(long)]
    transpose: bool,
    /// Columns to leave out
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The worksheet to read, in a workbook with several tables
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Whether there is a row of column names [default: worked out]
    #[arg(long, value_enum)]
    header: Option<Answer>,
    /// The decimal mark [default: worked out]
    #[arg(long, value_enum)]
    decimal: Option<Mark>,
    /// What makes a chip where there is no `chip` column [default: worked out]
    #[arg(long, value_enum)]
    chip_per: Option<Per>,
}

fn frames(shared: &Shared) -> Frames {
    shared.caller.as_ref().map(|caller| caller.frames.clone()).unwrap_or_default()
}

impl Kind {
    /// The kind that the user named, else the one that the inputs show.
    pub fn of(named: Option<Self>, paths: &[PathBuf], shared: &Shared) -> Self {
        let options = ReadOptions { frames: frames(shared), ..ReadOptions::default() };
        named.unwrap_or_else(|| if looks_like_traces(paths, &options) { Self::Traces } else { Self::Rings })
    }
}

impl ReadFlags {
    pub fn options(&self, shared: &Shared) -> ReadOptions {
        ReadOptions {
            transpose: self.transpose,
            header: self.header.map(|answer| matches!(answer, Answer::Yes)),
            decimal: self.decimal.map(|mark| match mark {
                Mark::Point => DecimalMark::Point,
                Mark::Comma => DecimalMark::Comma,
            }),
            chip_per: self.chip_per.map(|per| match per {
                Per::Row => ChipPer::Row,
                Per::File => ChipPer::File,
            }),
            sheet: self.sheet.clone(),
            ignore: self.ignore.clone(),
            frames: frames(shared),
        }
    }
}
