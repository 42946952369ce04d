use clap_complete::Shell;
use laocoon::{Format, Outcome, Status};
use laocoon_report::{DataTable, Document, Report};

use crate::shared::Shared;
use crate::terminal::print;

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

impl Outcome for Script {}

impl Args {
    pub fn run(self, mut grammar: clap::Command, shared: &Shared) -> anyhow::Result<Status> {
        // Into memory first, as the generator panics if its output is closed.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut grammar, "laocoon", &mut script);
        let script = laocoon::publish(Script { script: String::from_utf8(script)? }, &shared.session())?;
        if shared.format != Format::Text {
            return shared.show(&script);
        }
        print(|stdout| stdout.write_all(script.script.as_bytes()))?;
        Ok(Status::Done)
    }
}
