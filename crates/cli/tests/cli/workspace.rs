use std::path::PathBuf;
use std::process::Command;

/// A temporary folder to run commands in.
pub struct Workspace(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of the files here, in order.
    pub fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A shell script to run here, in which `$0` is `laocoon`.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script, env!("CARGO_BIN_EXE_laocoon")]).current_dir(self.0.path());
        command
    }

    /// Runs `laocoon` with these space-separated arguments.
    pub fn run(&self, arguments: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_laocoon"));
        Run::of(command.args(arguments.split_whitespace()).current_dir(self.0.path()))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let (output, text) = (command.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts status 2, no result, and a message that holds `cause`.
    #[track_caller]
    pub fn refuses(self, cause: &str) {
        let run = self.exits(2);
        assert_eq!(run.stdout, "");
        assert!(run.stderr.contains(cause), "expected `{cause}` in: {}", run.stderr);
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Ids of the chips that a screening flagged.
pub fn suspects(result: &serde_json::Value) -> Vec<&serde_json::Value> {
    result["chips"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|chip| chip["verdict"] == "suspect")
        .map(|chip| &chip["id"])
        .collect()
}
