//! The list of commands. Each has a file with its flags, its call of the library, and what it prints.

mod augment;
mod capture;
mod completions;
mod demo;
mod evaluate;
mod features;
mod harden;
mod insert;
mod inspect;
mod predict;
mod reference;
mod reproduce;
mod scan;
mod screen;
mod select;
mod sensors;
mod simulate_rings;
mod simulate_traces;
mod train;

use clap::CommandFactory;
use laocoon::{Refusal, Status};

use crate::shared::Shared;

/// Finds hardware Trojans in chips and netlists.
#[derive(clap::Parser)]
#[command(
    name = "laocoon",
    bin_name = "laocoon",
    version,
    after_help = "Examples:
  laocoon demo
  laocoon screen lot.csv --golden trusted.csv --report lot.html
  laocoon scan design.v --prove --report design.html

Exit status: 0 clear or done, 1 suspect, 2 could not run, 3 inconclusive."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Args),
    Screen(screen::Args),
    Reference(reference::Args),
    Scan(scan::Args),
    Sensors(sensors::Args),
    Capture(capture::Args),
    Inspect(inspect::Args),
    Features(features::Args),
    Train(train::Args),
    Predict(predict::Args),
    Evaluate(evaluate::Args),
    Select(select::Args),
    Augment(augment::Args),
    Harden(harden::Args),
    #[command(subcommand)]
    Simulate(Simulation),
    Insert(insert::Args),
    #[command(subcommand)]
    Reproduce(reproduce::Paper),
    Completions(completions::Args),
}

/// Make labelled measurements from a physical model
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:\n  laocoon simulate rings -o lot.csv\n  laocoon simulate traces -o traces/")]
pub enum Simulation {
    Rings(simulate_rings::Args),
    Traces(simulate_traces::Args),
}

impl Command {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        anyhow::ensure!(!shared.format.is_for_scan_only() || matches!(self, Self::Scan(_)), Refusal::FormatIsForScan);
        match self {
            Self::Demo(args) => args.run(shared),
            Self::Screen(args) => args.run(shared),
            Self::Reference(args) => args.run(shared),
            Self::Scan(args) => args.run(shared),
            Self::Sensors(args) => args.run(shared),
            Self::Capture(args) => args.run(shared),
            Self::Inspect(args) => args.run(shared),
            Self::Features(args) => args.run(shared),
            Self::Train(args) => args.run(shared),
            Self::Predict(args) => args.run(shared),
            Self::Evaluate(args) => args.run(shared),
            Self::Select(args) => args.run(shared),
            Self::Augment(args) => args.run(shared),
            Self::Harden(args) => args.run(shared),
            Self::Simulate(Simulation::Rings(args)) => args.run(shared),
            Self::Simulate(Simulation::Traces(args)) => args.run(shared),
            Self::Insert(args) => args.run(shared),
            Self::Reproduce(paper) => paper.run(shared),
            Self::Completions(args) => args.run(Cli::command(), shared),
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    /// Each command's examples, with the words that name the command.
    fn examples(command: &clap::Command, name: &str, found: &mut Vec<(String, Vec<String>)>) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let lines = help.lines().filter_map(|line| line.strip_prefix("  ")).flat_map(|line| line.split(" && "));
        let calls = lines.filter(|line| line.starts_with("laocoon ")).filter_map(|line| line.split(['>', '|']).next());
        found.push((name.to_owned(), calls.map(str::to_owned).collect()));
        for inner in command.get_subcommands() {
            examples(inner, &format!("{name} {}", inner.get_name()), found);
        }
    }

    #[test]
    fn every_command_has_an_example_that_parses() {
        let mut found = Vec::new();
        examples(&Cli::command(), "laocoon", &mut found);
        assert!(found.len() > 20);
        for (name, calls) in found {
            assert!(calls.iter().any(|call| call.starts_with(&name)), "`{name} --help` shows no example");
            for call in calls {
                Cli::try_parse_from(call.split_whitespace()).unwrap_or_else(|error| panic!("{call}: {error}"));
            }
        }
    }

    #[test]
    fn every_option_has_help() {
        fn check(command: &clap::Command) {
            for argument in command.get_arguments() {
                assert!(argument.get_help().is_some(), "{} {} has no help", command.get_name(), argument.get_id());
            }
            command.get_subcommands().for_each(check);
        }
        check(&Cli::command());
    }
}
