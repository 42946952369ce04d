//! The command line of laocoon: arguments in, a call of the [`laocoon`] library, its result printed.
//!
//! Only this crate prints, catches signals, chooses an exit status or knows how a flag is spelled. Defaults and most of
//! the help are the library's.

mod commands;
mod flags;
mod shared;
mod terminal;
mod values;

use std::ffi::OsString;

use clap::Parser;
use laocoon::Status;

use crate::commands::Cli;
use crate::terminal::{COULD_NOT_RUN, interrupt, printed, tell};

const MOST_THREADS: usize = 4096;

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let status = match Cli::try_parse_from(as_usual(words.into_iter().collect())) {
        Ok(cli) => run_parsed(cli),
        Err(refusal) if refusal.use_stderr() => {
            let _ = refusal.print();
            return COULD_NOT_RUN;
        }
        Err(help) => printed(help.print()).map(|()| Status::Done),
    };
    match status {
        Ok(Status::Done) => 0,
        Ok(Status::Suspect) => 1,
        Ok(Status::Incomplete) => COULD_NOT_RUN,
        Ok(Status::Inconclusive) => 3,
        Err(error) => {
            tell(&format!("error: {error:#}"));
            COULD_NOT_RUN
        }
    }
}

/// Rewords the ICCAD 2025 contest's call, `laocoon -netlist X.v -output R.txt`, as a scan.
fn as_usual(mut words: Vec<OsString>) -> Vec<OsString> {
    if words.get(1).is_some_and(|word| word == "-netlist" || word == "-output") {
        words.retain(|word| word != "-netlist");
        words.iter_mut().filter(|word| *word == "-output").for_each(|word| *word = "--output".into());
        words.splice(1..1, ["scan", "--format=iccad"].map(OsString::from));
    }
    words
}

fn run_parsed(Cli { command, shared }: Cli) -> anyhow::Result<Status> {
    interrupt::watch();
    if let Some(threads) = shared.threads {
        anyhow::ensure!(threads.get() <= MOST_THREADS, "--threads must be at most {MOST_THREADS}");
        rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
    }
    command.run(&shared)
}
