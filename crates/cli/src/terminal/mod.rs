//! The command line: the one place that prints, catches signals and chooses the exit status.

mod bar;
pub(crate) mod interrupt;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};

use anyhow::Context;
use clap::Parser;
use laocoon_report::write_table;

pub(crate) use self::bar::Bar;
use crate::command::Cli;
use crate::output::{Outcome, Output, Printed};
use crate::shared::{Format, Shared};

const COULD_NOT_RUN: u8 = 2;
const MOST_THREADS: usize = 4096;

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let outcome = match Cli::try_parse_from(as_usual(words.into_iter().collect())) {
        Ok(cli) => run_and_show(cli),
        Err(refusal) if refusal.use_stderr() => {
            let _ = refusal.print();
            return COULD_NOT_RUN;
        }
        Err(help) => printed(help.print()).map(|()| Outcome::Done),
    };
    match outcome {
        Ok(Outcome::Done) => 0,
        Ok(Outcome::Suspect) => 1,
        Ok(Outcome::Incomplete) => COULD_NOT_RUN,
        Ok(Outcome::Inconclusive) => 3,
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

fn run_and_show(Cli { command, shared }: Cli) -> anyhow::Result<Outcome> {
    interrupt::watch();
    if let Some(threads) = shared.threads {
        anyhow::ensure!(threads.get() <= MOST_THREADS, "--threads must be at most {MOST_THREADS}");
        rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
    }
    let output = command.run(&shared)?;
    show(&output, &shared)?;
    Ok(output.outcome)
}

fn show(output: &Output, shared: &Shared) -> anyhow::Result<()> {
    if shared.format == Format::Csv {
        output.warnings.iter().for_each(|warning| shared.note(format!("warning: {warning}")));
    }
    let mut stdout = BufWriter::new(io::stdout().lock());
    let written = match output.printed {
        Printed::Report => output.write(shared.format, &mut stdout),
        Printed::Rows => output.rows()?.map_or(Ok(()), |rows| write_table(&rows, &mut stdout, &|_, _| {})),
        Printed::Nothing => Ok(()),
    };
    printed(written.and_then(|()| stdout.flush()))
}

/// A reader that stops early, such as `head`, does not change the exit status.
fn printed(written: io::Result<()>) -> anyhow::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot print the result"),
    }
}

/// Writes to stderr, where a failure has nobody left to tell.
pub(crate) fn tell(text: &str) {
    let _ = writeln!(io::stderr(), "{}", text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}"));
}
