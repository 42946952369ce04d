use clap::CommandFactory;
use clap_complete::Shell;
use laocoon_report::{DataTable, Document, Report};

use crate::command::Cli;
use crate::output::Output;
use crate::shared::{Format, Shared};

/// Print the script with which a shell completes commands and options
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon completions bash > ~/.local/share/bash-completion/completions/laocoon
  laocoon completions fish > ~/.config/fish/completions/laocoon.fish")]
pub struct Args {
    /// The shell that the script is for
    shell: Shell,
}

#[derive(serde::Serialize)]
struct Script {
    script: String,
}

impl Report for Script {
    fn document(&self) -> Document {
        Document::new("Shell completions").paragraph(&self.script)
    }

    fn csv(&self) -> DataTable {
        DataTable::new(["script"]).with_rows([[(&self.script).into()]])
    }
}

impl Args {
    pub fn run(self, _: &Shared) -> anyhow::Result<Output> {
        // Into memory first, as the generator panics if its output is closed.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "laocoon", &mut script);
        let output = Output::new(Script { script: String::from_utf8(script.clone())? });
        Ok(output.printed_as(Format::Text, move |stdout| stdout.write_all(&script)))
    }
}
