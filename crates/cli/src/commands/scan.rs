use std::path::PathBuf;

use laocoon::{FalseAlarmRate, Outcome, ScanOptions, Status};

use crate::flags::DesignFlags;
use crate::shared::Shared;
use crate::values::described;

/// Find the gates of a Trojan in a netlist, and what sets it off
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon scan uart.v --report uart.html
  laocoon scan uart.v --golden trusted.v --prove
  laocoon scan archive/ --known trojans/
  laocoon scan aes.v --secret key --tests run.vcd --waivers waivers.json
  laocoon scan -f core.f --top core -D FPGA -G WIDTH=32
  laocoon scan designs/ --lib cells.lib --format sarif --output scan.sarif

The ICCAD 2025 contest's call works too: laocoon -netlist X.v -output R.txt")]
#[command(mut_args = described::<ScanOptions>())]
pub struct Args {
    /// RTL or netlists, each a design of its own, or folders of them
    #[arg(value_name = "DESIGN.v", required_unless_present = "file_list")]
    paths: Vec<PathBuf>,
    #[arg(long)]
    one_design: bool,
    #[arg(long, value_name = "GOLDEN.v")]
    golden: Vec<PathBuf>,
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    #[arg(long, value_name = "CHANCE")]
    false_alarm: Option<FalseAlarmRate>,
    /// Write the result to this file, and do not print it
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, help_heading = "Sign-off", value_name = "NAME")]
    secret: Vec<String>,
    #[arg(long, help_heading = "Sign-off", value_name = "NAME")]
    public: Vec<String>,
    #[arg(long, help_heading = "Sign-off", value_name = "WAVES")]
    tests: Vec<PathBuf>,
    #[arg(long, help_heading = "Sign-off", value_name = "FILE")]
    waivers: Option<PathBuf>,
    #[arg(long, help_heading = "Sign-off", value_name = "FILE")]
    write_waivers: Option<PathBuf>,
    #[arg(long, help_heading = "Known Trojans", value_name = "PATH")]
    known: Vec<PathBuf>,
    #[arg(long, help_heading = "Known Trojans", value_name = "FOLDER")]
    save_patterns: Option<PathBuf>,
    #[arg(long, help_heading = "Proving")]
    prove: bool,
    #[arg(long, help_heading = "Proving", requires = "prove", value_name = "FOLDER", default_value_os_t = ScanOptions::default().proofs)]
    proofs: PathBuf,
    #[arg(long, help_heading = "Proving", requires = "prove", value_name = "N", default_value_t = ScanOptions::default().depth)]
    depth: usize,
    #[arg(long, help_heading = "Proving", requires = "prove", value_name = "TIMES", default_value_t = ScanOptions::default().effort)]
    effort: f64,
    #[command(flatten)]
    designs: Box<DesignFlags>,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let options = ScanOptions {
            format: shared.format,
            one_design: self.one_design,
            golden: self.golden,
            secret: self.secret,
            public: self.public,
            tests: self.tests,
            waivers: self.waivers,
            write_waivers: self.write_waivers,
            known: self.known,
            save_patterns: self.save_patterns,
            model: self.model,
            false_alarm: self.false_alarm,
            output: self.output,
            prove: self.prove,
            proofs: self.proofs,
            depth: self.depth,
            effort: self.effort,
            designs: self.designs.into(),
        };
        let result = laocoon::scan(&self.paths, &options, &shared.session())?;
        if options.output.is_none() {
            return shared.show(&result);
        }
        shared.show_warnings(&result);
        Ok(result.status())
    }
}
