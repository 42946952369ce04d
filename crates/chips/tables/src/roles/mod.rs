//! What each column of a lot is for, worked out from its name, its unit and its values.

mod by_name;
mod by_values;
mod quantity;

use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

pub(crate) use self::by_name::{Naming, purpose_by_name};
pub(crate) use self::by_values::{Sorted, counts_up, sort_out};
pub use self::quantity::{Quantity, name_words};
pub(crate) use self::quantity::{in_standard_unit, unit_of, unit_ratio};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnRole {
    Measurement,
    /// It says which die a row is of, or what became of it.
    Identity,
    /// It says how a row was measured, and is corrected for.
    Condition,
    Ignored,
}

/// A role in detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Purpose {
    Measurement,
    /// Rows with one value are of one chip.
    Chip,
    Lot,
    Wafer,
    X,
    Y,
    Bin,
    Pass,
    /// Any other identity, which is only carried into the results.
    Identity,
    Temperature,
    Supply,
    Site,
    Batch,
    /// Any other condition.
    Condition,
    Ignored,
}

impl Purpose {
    pub fn role(self) -> ColumnRole {
        match self {
            Self::Measurement => ColumnRole::Measurement,
            Self::Chip | Self::Lot | Self::Wafer | Self::X | Self::Y | Self::Bin | Self::Pass | Self::Identity => {
                ColumnRole::Identity
            }
            Self::Temperature | Self::Supply | Self::Site | Self::Batch | Self::Condition => ColumnRole::Condition,
            Self::Ignored => ColumnRole::Ignored,
        }
    }
}

/// What decided a column's role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ground {
    /// With its unit.
    Name,
    Values,
    Option,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub role: ColumnRole,
    pub purpose: Purpose,
    pub decided_by: Ground,
}

impl Column {
    pub fn new(name: &str, purpose: Purpose, decided_by: Ground) -> Self {
        Self { name: name.to_owned(), role: purpose.role(), purpose, decided_by }
    }
}

/// A user's word on a column, written `COLUMN=ROLE`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct GivenRole {
    pub column: String,
    pub purpose: Purpose,
}

impl FromStr for GivenRole {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (column, word) = text.rsplit_once('=').unwrap_or_default();
        match Purpose::VARIANTS.iter().find(|purpose| purpose.to_string().eq_ignore_ascii_case(word.trim())) {
            Some(&purpose) => Ok(Self { column: column.trim().to_owned(), purpose }),
            None => Err(format!("expected COLUMN=ROLE, with one of {}", Purpose::VARIANTS.iter().format(", "))),
        }
    }
}

impl TryFrom<String> for GivenRole {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<GivenRole> for String {
    fn from(given: GivenRole) -> Self {
        format!("{}={}", given.column, given.purpose)
    }
}

/// What a lot's measurements are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measured {
    /// Frequencies that follow the chip's speed together.
    #[default]
    Rings,
    /// Tests of any quantity and size.
    Parameters,
}
