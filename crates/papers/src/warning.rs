use std::fmt::{self, Display, Formatter};

use laocoon_tables::Table;
use serde::{Deserialize, Serialize};

/// What a user should know of the data that an experiment ran on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Warning {
    /// From reading the input.
    Input {
        text: String,
    },
    DuplicateChip {
        chip: String,
        original: String,
    },
    ConflictingDuplicates {
        rows: usize,
    },
}

impl Warning {
    pub(crate) fn of_input(table: &Table) -> Vec<Self> {
        table.notes().iter().map(|note| Self::Input { text: note.to_string() }).collect()
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Input { text } => f.write_str(text),
            Self::DuplicateChip { chip, original } => write!(f, "{chip} repeats {original}, and is left out."),
            Self::ConflictingDuplicates { rows } => {
                write!(f, "{rows} designs repeat an earlier one's figures with the other label; the earlier is kept.")
            }
        }
    }
}
