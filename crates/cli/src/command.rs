//! The list of commands.

use crate::output::Output;
use crate::shared::{Format, ONLY_FOR_SCAN, Shared};
use crate::{
    completions, demo, designs, features, harden, inspect, learning, neural, reproduce, screen, simulate, traces,
};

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
    Scan(designs::Scan),
    Inspect(inspect::Args),
    Features(features::Args),
    #[command(flatten)]
    Learning(learning::Command),
    #[command(flatten)]
    Traces(traces::Command),
    #[command(flatten)]
    Neural(neural::Command),
    Harden(harden::Args),
    #[command(subcommand)]
    Simulate(simulate::Model),
    #[command(flatten)]
    Designs(designs::Command),
    #[command(subcommand)]
    Reproduce(reproduce::Paper),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        shared.check_report()?;
        let is_scan_format = matches!(shared.format, Format::Iccad | Format::Sarif);
        anyhow::ensure!(!is_scan_format || matches!(self, Self::Scan(_)), ONLY_FOR_SCAN);
        let usual_page = matches!(self, Self::Demo(_)).then_some(demo::USUAL_PAGE.as_ref());
        let page = shared.outputs.claim_if_named(shared.report.as_deref().or(usual_page))?;
        let output = match self {
            Self::Demo(args) => args.run(shared),
            Self::Screen(args) => args.run(shared),
            Self::Scan(args) => args.run(shared),
            Self::Traces(command) => command.run(shared),
            Self::Neural(command) => command.run(shared),
            Self::Harden(args) => args.run(shared),
            Self::Simulate(model) => model.run(shared),
            Self::Inspect(args) => args.run(shared),
            Self::Features(args) => args.run(shared),
            Self::Learning(command) => command.run(shared),
            Self::Designs(command) => command.run(shared),
            Self::Reproduce(paper) => paper.run(shared),
            Self::Completions(args) => args.run(shared),
        }?;
        if let Some(page) = &page {
            shared.write_page(page, &output.document())?;
        }
        shared.land()?;
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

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
