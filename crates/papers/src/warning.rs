use std::fmt::{self, Display, Formatter};

use laocoon_tables::{Note, Table};
use serde::{Deserialize, Serialize};

/// What a user should know of the data that an experiment ran on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Warning {
    DuplicateChip {
        chip: String,
        original: String,
    },
    ConflictingDuplicates {
        rows: usize,
    },
    /// From reading the input. It keeps the note's own code.
    #[serde(untagged)]
    Reader(Note),
}

impl Warning {
    pub(crate) fn of_input(table: &Table) -> Vec<Self> {
        table.notes().details().iter().cloned().map(Self::Reader).collect()
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Reader(note) => note.fmt(f),
            Self::DuplicateChip { chip, original } => write!(f, "{chip} repeats {original}, and is left out."),
            Self::ConflictingDuplicates { rows } => {
                write!(f, "{rows} designs repeat an earlier one's figures with the other label; the earlier is kept.")
            }
        }
    }
}
