//! The command line: arguments in, results out.

mod demo;
mod designs;
mod features;
mod harden;
mod inspect;
mod learning;
mod neural;
mod reading;
mod reproduce;
mod ring_features;
mod screen;
mod shared;
mod simulate;
mod traces;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use shared::{Outcome, Shared};

/// It asks for huge pages, which saves most page faults on a large file.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds hardware Trojans in chips and netlists.
#[derive(Parser)]
#[command(
    name = "laocoon",
    version,
    after_help = "Exit status: 0 clear or done, 1 suspect, 2 could not run, 3 inconclusive."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Screen(screen::Args),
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
}

fn run(Cli { command, shared }: Cli) -> anyhow::Result<Outcome> {
    shared.start_threads()?;
    match command {
        Command::Demo(args) => args.run(&shared),
        Command::Screen(args) => args.run(&shared),
        Command::Traces(command) => command.run(&shared),
        Command::Neural(command) => command.run(&shared),
        Command::Harden(args) => args.run(&shared),
        Command::Simulate(model) => model.run(&shared),
        Command::Inspect(args) => args.run(&shared),
        Command::Features(args) => args.run(&shared),
        Command::Learning(command) => command.run(&shared),
        Command::Designs(command) => command.run(&shared),
        Command::Reproduce(paper) => paper.run(&shared),
    }
}

fn main() -> ExitCode {
    ExitCode::from(match run(Cli::parse()) {
        Ok(Outcome::Done) => 0,
        Ok(Outcome::Suspect) => 1,
        Ok(Outcome::Inconclusive) => 3,
        Err(error) => {
            shared::tell(&format!("error: {error:#}"));
            2
        }
    })
}
