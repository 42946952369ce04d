//! The flags that every command takes, and the one place that prints.

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use laocoon_report::{Report, write_atomically};
use laocoon_screen::Verdict;

/// How a command that ran to its end came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Clear, or the job is done.
    Done,
    Suspect,
    Inconclusive,
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Suspect => Self::Suspect,
            Verdict::Inconclusive => Self::Inconclusive,
            Verdict::Clear => Self::Done,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Csv,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// What to print
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Also write an HTML report
    #[arg(long, global = true, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Seed for anything random
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Threads to use [default: every core]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// No progress bars or notes
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

/// Work that ends sooner than this never shows a bar.
const BAR_DELAY: Duration = Duration::from_millis(300);

impl Shared {
    pub fn start_threads(&self) -> anyhow::Result<()> {
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
        }
        Ok(())
    }

    /// Writes the HTML report if one is asked for, then prints the result.
    pub fn emit(&self, result: &impl Report) -> anyhow::Result<()> {
        if let Some(path) = &self.report {
            // `--report *.csv` and the like must not cost anyone their data.
            let is_page =
                path.extension().is_none_or(|extension| extension.to_string_lossy().to_lowercase().starts_with("htm"));
            anyhow::ensure!(
                is_page || !path.is_file(),
                "{} exists and is not an HTML file; name another --report",
                path.display()
            );
            write_atomically(path, |file| file.write_all(result.document().to_html().as_bytes()))?;
            self.note(format!("Wrote {}", path.display()));
        }
        print(|stdout| match self.format {
            Format::Text => stdout.write_all(result.document().to_text().as_bytes()),
            Format::Json => serde_json::to_writer_pretty(&mut *stdout, result)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(stdout)),
            Format::Csv => result.csv().write_csv(stdout),
        })
    }

    /// A line on stderr, unless `--quiet`.
    pub fn note(&self, text: impl AsRef<str>) {
        if !self.quiet {
            tell(text.as_ref());
        }
    }

    /// CSV has no place for warnings, so they go to stderr.
    pub fn warn_beside_csv(&self, warnings: &[String]) {
        if self.format == Format::Csv {
            warnings.iter().for_each(|warning| self.note(format!("warning: {warning}")));
        }
    }

    /// A callback for steps done and steps in all. It draws a bar on a terminal, until it is dropped.
    pub fn progress(&self, job: &str) -> impl Fn(usize, usize) + Sync + use<> {
        let bar = self.progress_with_note(job);
        move |done, total| bar(done, total, String::new())
    }

    /// [`Self::progress`] with a note after the time left.
    pub fn progress_with_note(&self, job: &str) -> impl Fn(usize, usize, String) + Send + Sync + use<> {
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len}, {eta} left{msg}")
            .expect("the template is valid");
        let bar =
            ProgressBar::hidden().with_style(style).with_prefix(job.to_owned()).with_finish(ProgressFinish::AndClear);
        let (start, quiet, shown) = (Instant::now(), self.quiet, std::sync::Once::new());
        move |done, total, note| {
            if !quiet && start.elapsed() > BAR_DELAY {
                shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
            }
            if note != bar.message() {
                bar.set_message(note);
            }
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }
}

/// Writes to stdout. A reader that stops early, such as `head`, does not change the exit status.
pub fn print(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match fill(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot print the result"),
    }
}

/// Writes an output file whole, unless it is one of the inputs.
pub fn write_output(
    path: &Path,
    inputs: &[PathBuf],
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    refuse_overwriting(path, inputs)?;
    Ok(write_atomically(path, fill)?)
}

pub fn refuse_overwriting(output: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let is_input = output
        .canonicalize()
        .is_ok_and(|output| inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == output)));
    anyhow::ensure!(!is_input, "{} is an input; name another output", output.display());
    Ok(())
}

/// Writes to stderr, where a failure has nobody left to tell.
pub fn tell(text: &str) {
    let _ = writeln!(io::stderr(), "{}", text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}"));
}
