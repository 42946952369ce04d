//! A screening's JSON, in which each chip has its identity and the lot its locations.

use laocoon_core::{FalseAlarmRate, Warnings};
use laocoon_tables::Column;
use serde::{Serialize, Serializer};

use crate::{Account, ChipVerdict, LotVerdict, Screening, Warning};

#[derive(Serialize)]
struct Whole<'a, L> {
    lot: Lot<'a, L>,
    false_alarm: FalseAlarmRate,
    calibrated: bool,
    chips: Vec<Chip<'a, L>>,
    #[serde(flatten)]
    warnings: &'a Warnings<Warning>,
    #[serde(flatten)]
    account: &'a Account,
}

#[derive(Serialize)]
struct Lot<'a, L> {
    #[serde(flatten)]
    verdict: &'a LotVerdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    locations: Option<&'a [L]>,
}

#[derive(Serialize)]
struct Chip<'a, L> {
    #[serde(flatten)]
    verdict: &'a ChipVerdict<L>,
    #[serde(skip_serializing_if = "Identity::is_empty")]
    identity: Identity<'a>,
}

struct Identity<'a> {
    columns: &'a [Column],
    values: &'a [String],
}

impl Identity<'_> {
    fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }
}

impl Serialize for Identity<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.columns.iter().map(|column| &column.name).zip(self.values))
    }
}

impl<L: Serialize> Serialize for Screening<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { lot, false_alarm, calibrated, chips, shared, warnings, account } = self;
        let identity = |chip| Identity { columns: &account.identity_columns, values: account.identity(chip) };
        Whole {
            lot: Lot { verdict: lot, locations: shared.as_ref().map(|shared| &shared.locations[..]) },
            false_alarm: *false_alarm,
            calibrated: *calibrated,
            chips: chips
                .iter()
                .enumerate()
                .map(|(place, verdict)| Chip { verdict, identity: identity(place) })
                .collect(),
            warnings,
            account,
        }
        .serialize(serializer)
    }
}
