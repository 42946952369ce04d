//! A command that another program runs.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use clap::{CommandFactory, FromArgMatches};
use itertools::Itertools;
use laocoon_tables::Frames;
use laocoon_traces::TraceSource;
use laocoon_train::Detector;

use crate::cluster::Workers;
use crate::command::Cli;
use crate::output::Output;

/// What the program that runs a command brings to it. Inputs in memory go by the names that stand for them among
/// the arguments.
#[derive(Default)]
pub struct Caller {
    pub frames: Frames,
    /// The samples of those frames that are bare arrays, to be read in place if they are traces.
    pub arrays: HashMap<PathBuf, Arc<dyn TraceSource>>,
    pub models: HashMap<PathBuf, Arc<Detector>>,
    pub workers: Option<Arc<dyn Workers>>,
    /// Receives what a terminal would show beside the result.
    pub notes: Arc<Mutex<Vec<String>>>,
}

/// A command and its options. Running it prints nothing, and leaves signals and threads to the caller.
pub struct Request(Cli);

impl Request {
    /// Every command and option, with its help.
    pub fn grammar() -> clap::Command {
        // The caller gets the model back, and need not save it.
        Cli::command().mut_subcommand("train", |train| train.mut_arg("output", |output| output.required(false)))
    }

    /// From the words that follow `laocoon` on a command line.
    pub fn parse(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> anyhow::Result<Self> {
        let matches = Self::grammar().no_binary_name(true).try_get_matches_from(words);
        let parsed = matches.and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches));
        parsed.map(Self).map_err(|error| {
            let message = error.to_string();
            let cause = message.lines().take_while(|line| !line.starts_with("Usage") && !line.starts_with("For more"));
            anyhow::anyhow!("{}", cause.map(str::trim).join(" ").trim_start_matches("error: ").trim_end())
        })
    }

    pub fn run(self, caller: Caller) -> anyhow::Result<Output> {
        let Cli { command, mut shared } = self.0;
        shared.caller = Some(Arc::new(caller));
        command.run(&shared)
    }
}
