//! The words of each note.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use laocoon_core::{Setting, first_few};

use super::{Choice, Lines, Note, Obstacle, Unexamined};

const SHOWN: usize = 8;

fn quoted(names: &[String]) -> String {
    first_few(names.iter().map(|name| format!("`{name}`")), SHOWN)
}

impl Display for Lines {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)?;
        if self.last_line > self.line {
            write!(f, "-{}", self.last_line)?;
        }
        Ok(())
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnusedModules { modules } => {
                write!(f, "left out, as the top module does not use them: {}", quoted(modules))
            }
            Self::MendedConstant { location } => {
                write!(f, "{location}: a name runs into a one-bit constant; read as the constant")
            }
            Self::FilesLeftOut { files } => {
                write!(f, "files left out: {}", first_few(files.iter().map(|file| file.display()), SHOWN))
            }
            Self::ListOptionsIgnored { file, options } => {
                write!(f, "{}: options ignored: {}", file.display(), quoted(options))
            }
            Self::ListedFilesMissing { file, names } => {
                write!(f, "{}: it lists files that do not exist: {}", file.display(), quoted(names))
            }
            Self::UnbuiltBranches { branches } => write!(
                f,
                "not scanned, as only other parameter values ({}) build them: the `generate` branches at {}",
                Setting("parameter"),
                first_few(branches, SHOWN)
            ),
            Self::MovedInclude { name, file } => write!(f, "`{name}` does not exist; read {} for it", file.display()),
            Self::MissingIncludes { names } => {
                write!(f, "other builds include files that were not delivered: {}", quoted(names))
            }
        }
    }
}

impl Choice {
    /// Completes "the build with ...".
    pub fn list(choices: &[Self]) -> String {
        choices.iter().join(" and ")
    }
}

impl Display for Choice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Define { name } => write!(f, "`{name}` defined"),
            Self::Undefine { name } => write!(f, "`{name}` not defined"),
            Self::IgnoreTranslateOff { prefix } => write!(f, "`{prefix} translate_off` ignored"),
            Self::LoneReturnInComment => f.write_str("comments running past a lone carriage return"),
            Self::CommentEndsMacro => f.write_str("a comment ending a macro"),
            Self::IncludeBesideLast => f.write_str("another order of include folders"),
            Self::EmptyMacros => f.write_str("undefined macros left empty"),
            Self::SkipModels => f.write_str("simulation models left out"),
            Self::SeparateFiles => f.write_str("each file compiled on its own"),
        }
    }
}

impl Display for Unexamined {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} was not examined: {}", first_few(&self.lines, SHOWN), self.why)
    }
}

impl Display for Obstacle {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnreadableBuild { choices, error } => {
                write!(f, "the build with {} cannot be read ({error})", Choice::list(choices))
            }
            Self::TooManyBuilds => f.write_str("the design has more builds than the limit"),
            Self::DriveStrength => f.write_str("simulators obey its drive strength, and synthesisers do not"),
            Self::SimulatorOnly { construct } => write!(f, "{construct} can change signals in a simulator"),
            Self::ReachesIn { module } => write!(f, "module `{module}` is outside the design, and reaches into it"),
            Self::Ambiguous { construct } => write!(f, "tools disagree on {construct}"),
            Self::Encrypted => f.write_str("it is encrypted"),
            Self::ForeignGenerics => f.write_str("the generics of a component that is not VHDL are lost"),
            Self::MissingTable { name } => write!(f, "it loads `{name}`, which is not in the delivery"),
        }
    }
}
