//! The flags that every command takes, and the printing that they govern.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use laocoon::{Caller, Choice, Format, Outcome, Session, SharedOptions, Status};
use laocoon_report::write_table;

use crate::terminal::{Terminal, print};
use crate::values::{choice, described};

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options", mut_args = described::<SharedOptions>())]
pub struct Shared {
    /// What to print
    #[arg(long, global = true, value_parser = choice::<Format>(), default_value = Format::default().chosen_name())]
    pub format: Format,
    #[arg(long, global = true, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    #[arg(long, global = true, default_value_t = SharedOptions::default().seed, value_name = "N")]
    seed: u64,
    /// Threads to use [default: every core]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// No progress bars or notes
    #[arg(long, short, global = true)]
    quiet: bool,
}

impl Shared {
    pub fn terminal(&self) -> Terminal {
        Terminal { is_quiet: self.quiet }
    }

    pub fn session(&self) -> Session {
        let shared = SharedOptions { seed: self.seed, report: self.report.clone() };
        Session { shared, caller: Arc::new(self.terminal()), workers: None }
    }

    /// CSV has no place for them.
    pub fn show_warnings(&self, result: &impl Outcome) {
        if self.format == Format::Csv {
            result.warnings().iter().for_each(|warning| self.terminal().note(&format_args!("warning: {warning}")));
        }
    }

    /// Prints the result in the format asked for.
    pub fn show(&self, result: &impl Outcome) -> anyhow::Result<Status> {
        self.show_warnings(result);
        print(|stdout| result.write(self.format, stdout))?;
        Ok(result.status())
    }

    /// Prints the rows that were made or read instead.
    pub fn show_rows(&self, result: &impl Outcome) -> anyhow::Result<Status> {
        if let Some(rows) = result.rows()? {
            print(|stdout| write_table(&rows, stdout, &|_, _| {}))?;
        }
        Ok(result.status())
    }
}
