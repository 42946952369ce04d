//! What a screening was made from.

use laocoon_core::Provenance;
use laocoon_tables::{Column, Ground, LeftOut, Lot, Purpose};
use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Account {
    /// The role of each of the lot's columns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<Column>,
    /// The conditions that were fitted and taken out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrected_for: Vec<String>,
    #[serde(skip_serializing_if = "is_nothing")]
    pub left_out: LeftOut,
    /// Whoever read the files sets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    /// The columns that are carried through, and for each chip its value in each.
    #[serde(skip)]
    pub identity_columns: Vec<Column>,
    #[serde(skip)]
    pub identities: Vec<Vec<String>>,
}

fn is_nothing(left_out: &LeftOut) -> bool {
    *left_out == LeftOut::default()
}

impl Account {
    pub fn of(lot: &Lot) -> Self {
        let measurements = lot.rings.iter().map(|name| Column::new(name, Purpose::Measurement, Ground::Name));
        Self {
            columns: lot.other_columns.iter().cloned().chain(measurements).collect(),
            left_out: lot.left_out,
            identity_columns: lot.identities.clone(),
            identities: lot.chips.iter().map(|chip| chip.identity.clone()).collect(),
            ..Self::default()
        }
    }

    /// Of the chip at this place in the lot: a value for each of `identity_columns`.
    pub fn identity(&self, chip: usize) -> &[String] {
        self.identities.get(chip).map_or(&[], Vec::as_slice)
    }
}
