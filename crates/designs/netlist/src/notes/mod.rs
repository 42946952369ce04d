//! What a reader tells of a design beside its logic: warnings, the text that it could not examine, and the choices
//! that select another build.

mod wording;

use std::path::PathBuf;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::source::{Line, Location, SourceMap};

/// Lines of one file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lines {
    pub file: PathBuf,
    pub line: u32,
    pub last_line: u32,
}

/// Something that the reader did, or left undone, and that costs no design its `clear`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Note {
    UnusedModules {
        modules: Vec<String>,
    },
    MendedConstant {
        location: Location,
    },
    /// Files of a delivery folder that were not read.
    FilesLeftOut {
        files: Vec<PathBuf>,
    },
    /// Options of a file list that have no bearing here, or that are not known.
    ListOptionsIgnored {
        file: PathBuf,
        options: Vec<String>,
    },
    ListedFilesMissing {
        file: PathBuf,
        names: Vec<String>,
    },
    /// Branches of `generate` constructs that the parameters, as given, do not build.
    UnbuiltBranches {
        branches: Vec<Lines>,
    },
    /// An included path that leads nowhere, and the delivered file that was read for it.
    MovedInclude {
        name: String,
        file: PathBuf,
    },
    /// Files that only another build includes, and that were not delivered.
    MissingIncludes {
        names: Vec<String>,
    },
}

/// One way in which another tool, or the same tool set up otherwise, reads the text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Choice {
    Define {
        name: String,
    },
    Undefine {
        name: String,
    },
    /// `// PREFIX translate_off` is a plain comment.
    IgnoreTranslateOff {
        prefix: String,
    },
    /// A carriage return with no line feed does not end a `//` comment.
    LoneReturnInComment,
    /// A `//` comment ends a macro's definition, though its line ends in a backslash.
    CommentEndsMacro,
    /// An included file is looked for beside the file that includes it last, not first.
    IncludeBesideLast,
    /// A macro that nothing defines stands for no text, as in Icarus, and not for a value.
    EmptyMacros,
    /// Macros do not pass from one file to the next.
    SeparateFiles,
    /// A module whose whole body is kept from synthesisers is a box.
    SkipModels,
}

/// Text that can change the design's signals in some tool, and that is in no netlist.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unexamined {
    pub lines: Vec<Lines>,
    #[serde(flatten)]
    pub why: Obstacle,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Obstacle {
    UnreadableBuild {
        choices: Vec<Choice>,
        error: String,
    },
    TooManyBuilds,
    /// Simulators resolve drivers by their strength, and synthesisers do not.
    DriveStrength,
    /// `force`, an assertion's action, an `initial` block that waits, and the like.
    SimulatorOnly {
        construct: String,
    },
    /// A module outside the design names signals inside it.
    ReachesIn {
        module: String,
    },
    /// Tools disagree on where a comment, a string or a name ends, or on what a directive does.
    Ambiguous {
        construct: String,
    },
    Encrypted,
    /// GHDL does not pass on the generics of a component that is no VHDL entity.
    ForeignGenerics,
    MissingTable {
        name: String,
    },
}

impl Lines {
    /// The lines in order, with those that lie close together joined.
    pub(crate) fn of(lines: impl IntoIterator<Item = Line>, sources: &SourceMap) -> Vec<Self> {
        const GAP: u32 = 3;
        let mut runs = Vec::<Self>::new();
        for Location { file, line } in lines.into_iter().sorted().dedup().filter_map(|line| sources.locate(line)) {
            match runs.last_mut() {
                Some(run) if run.file == file && line <= run.last_line + GAP => run.last_line = line,
                _ => runs.push(Self { file, line, last_line: line }),
            }
        }
        runs
    }
}

impl Obstacle {
    /// `None` if there are no lines.
    pub(crate) fn on(self, lines: impl IntoIterator<Item = Line>, sources: &SourceMap) -> Option<Unexamined> {
        let lines = Lines::of(lines, sources);
        if lines.is_empty() { None } else { Some(Unexamined { lines, why: self }) }
    }
}
