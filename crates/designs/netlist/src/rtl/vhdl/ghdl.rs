//! GHDL, which is native code, confined by Landlock to its own installation and to our copy of the sources.

use std::fs;
use std::path::{Component, Path};
use std::process::Command;

use crate::limits;
use crate::options::FrontEnd;
use crate::rtl::process::{self, Ending, Folder, Limits, unable};
use crate::source::{self, Cause};

/// The two differ in their keywords, and real code is written to each.
const STANDARDS: [&str; 2] = ["--std=08", "--std=93c"];

pub(super) struct Job {
    folder: Folder,
    files: Vec<String>,
    bytes: usize,
}

/// With GHDL's name for the place, if there is one.
pub(super) type Failure = (String, Cause);

impl Job {
    pub fn new() -> Result<Self, Cause> {
        Ok(Self { folder: Folder::new()?, files: Vec::new(), bytes: 0 })
    }

    /// Files are named by their number.
    pub fn add_source(&mut self, text: &str) -> Result<(), Cause> {
        let name = format!("{}.vhd", self.files.len());
        // VHDL's characters are those of Latin-1.
        let bytes: Vec<_> = text.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect();
        fs::write(self.folder.path().join(&name), bytes).map_err(unable)?;
        self.files.push(name);
        self.bytes += text.len();
        Ok(())
    }

    /// Before any source. A name that leads out of the working folder stays unknown to GHDL.
    pub fn add_table(&self, name: &str, contents: &[u8]) -> Result<(), Cause> {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Ok(());
        }
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| fs::write(&path, contents)).map_err(unable)
    }

    /// The entity's netlist. `options` go before the files.
    pub fn run(&self, entity: &str, options: &[String], front_end: &FrontEnd) -> Result<String, Failure> {
        let unplaced = |cause| (String::new(), cause);
        let problem = "VHDL is read through GHDL, which was not found".into();
        let missing = Cause::FrontEndMissing { problem, install: "apt install ghdl".into() };
        let program = process::on_path("ghdl").ok_or(unplaced(missing))?;
        let time_limit = front_end.time_limit.unwrap_or(limits::front_end_time(self.bytes));
        let limits = Limits { processor_time: time_limit, memory_bytes: limits::FRONT_END_BYTES };
        let mut first_failure = None;
        for standard in STANDARDS {
            let mut command = Command::new(&program);
            command
                .env_clear()
                .env("PATH", "/usr/bin:/bin")
                .envs(std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GHDL_")));
            command.args(["--synth", standard, "-fsynopsys", "-frelaxed", "--latches", "--no-formal", "--out=dump"]);
            command.args(options).args(&self.files).args(["-e", entity]);
            confine(&mut command, &program, self.folder.path()).map_err(unplaced)?;
            let outcome = process::run_in_view(&mut command, self.folder.path(), limits, front_end)
                .map_err(|error| unplaced(unable(error)))?;
            match outcome.ending {
                Ending::Success => {
                    let dump = fs::read(self.folder.path().join("stdout")).map_err(|error| unplaced(unable(error)))?;
                    return Ok(source::decode(&dump));
                }
                Ending::OutOfTime => return Err(unplaced(Cause::TimeLimit { seconds: time_limit.as_secs() })),
                Ending::Failure => _ = first_failure.get_or_insert(failure(&outcome.log)),
            }
        }
        Err(first_failure.expect("there is a standard"))
    }
}

fn failure(log: &str) -> Failure {
    let is_error = |line: &&str| !line.starts_with(' ') && !line.contains(":warning:") && !line.contains(":note:");
    let placed = log
        .lines()
        .filter(is_error)
        .find_map(|line| line.split_once(": ").filter(|(place, _)| place.contains(".vhd:")));
    let own = || {
        log.lines()
            .filter(is_error)
            .find_map(|line| line.split_once(": ").filter(|(program, _)| program.contains("ghdl")))
    };
    let (place, message) = placed.or_else(own).unwrap_or(("", "GHDL crashed on this design, or ran out of memory"));
    (place.to_owned(), Cause::Elaboration(process::shown(message)))
}

#[cfg(target_os = "linux")]
fn confine(command: &mut Command, program: &Path, folder: &Path) -> Result<(), Cause> {
    use std::os::fd::OwnedFd;
    use std::path::PathBuf;

    use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};

    const SYSTEM: [&str; 7] = ["/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"];
    let real = program.canonicalize().map_err(unable)?;
    let prefix = real.parent().and_then(Path::parent).unwrap_or(Path::new("/usr"));
    let mut readable = Vec::from(SYSTEM.map(PathBuf::from));
    readable.extend([prefix.join("bin"), prefix.join("lib"), real.clone(), folder.to_owned()]);
    readable.extend(std::env::var_os("GHDL_PREFIX").map(PathBuf::from));
    let rules = || {
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(ABI::V5))?
            .handle_access(AccessNet::from_all(ABI::V5))?;
        ruleset.create()?.add_rules(path_beneath_rules(&readable, AccessFs::from_read(ABI::V5)))
    };
    // There is no descriptor where the kernel lacks Landlock.
    let rules = rules().ok().and_then(Option::<OwnedFd>::from).ok_or_else(unconfined)?;
    process::confine(command, rules);
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn confine(_: &mut Command, _: &Path, _: &Path) -> Result<(), Cause> {
    Err(unconfined())
}

fn unconfined() -> Cause {
    Cause::Invalid("VHDL is read only where GHDL can be confined, which takes Linux 5.13 or later with Landlock".into())
}
