//! What a saved reference holds, and what it can be trusted with.

use itertools::Itertools;
use laocoon_core::{Provenance, Warnings};
use laocoon_tables::{Condition, Lot, Measured};
use serde::Serialize;

use crate::rings::{self, Inputs, Settings};
use crate::saved::{Golden, SavedReference};
use crate::{Account, FalseAlarmRate, ScreenError, Screening, Verdict, Warning, parameters};

/// A chip is named when a clean set would hold one so odd with less than this chance.
const OUTLIER_CHANCE: f64 = 0.001;

#[derive(Clone, Debug, Serialize)]
pub struct ReferenceSummary {
    /// `rings`, `parameters` or `traces`.
    pub kind: &'static str,
    pub chips: usize,
    /// Or traces, in all.
    pub readings: usize,
    /// Rings, tests or samples.
    pub measurements: usize,
    pub conditions: Vec<Settled>,
    /// Chips that look infected beside the others.
    pub outliers: Vec<String>,
    pub history: Vec<Provenance>,
    #[serde(flatten)]
    pub warnings: Warnings<Warning>,
    #[serde(flatten)]
    pub account: Account,
}

/// The settings of one condition that the chips were measured at.
#[derive(Clone, Debug, Serialize)]
pub struct Settled {
    pub name: String,
    /// The least and the most, of a quantity.
    pub range: Option<[f64; 2]>,
    /// Of a category.
    pub levels: Vec<String>,
}

impl ReferenceSummary {
    /// Screens the chips against each other.
    pub fn new(saved: &SavedReference) -> Result<Self, ScreenError> {
        let history = saved.history.clone();
        let lot = match &saved.golden {
            Golden::Readings(lot) => Lot::clone(lot),
            Golden::Traces(reference) => {
                return Ok(Self {
                    kind: "traces",
                    chips: reference.chips().len(),
                    readings: reference.traces(),
                    measurements: reference.samples(),
                    conditions: Vec::new(),
                    outliers: Vec::new(),
                    history,
                    warnings: reference.warnings().to_vec().into(),
                    account: Account::default(),
                });
            }
        };
        let inputs = Inputs::new(lot.clone());
        Ok(match lot.measured {
            Measured::Rings => {
                Self::of_lot("rings", &lot, rings::screen(inputs, &Settings::default())?.screening, history)
            }
            Measured::Parameters => Self::of_lot(
                "parameters",
                &lot,
                parameters::screen(inputs, FalseAlarmRate::default())?.screening,
                history,
            ),
        })
    }

    fn of_lot<L>(kind: &'static str, lot: &Lot, mut screening: Screening<L>, history: Vec<Provenance>) -> Self {
        let settled = |(place, condition): (usize, &Condition)| {
            let values =
                lot.chips.iter().flat_map(|chip| chip.conditions.column(place)).filter(|value| !value.is_nan());
            let range =
                if condition.levels.is_none() { values.copied().minmax().into_option().map(Into::into) } else { None };
            Settled { name: condition.name.clone(), range, levels: condition.levels.clone().unwrap_or_default() }
        };
        let chips = lot.chips.len();
        let outliers = screening
            .chips
            .iter()
            .filter(|chip| chip.verdict == Verdict::Suspect && chip.p_value * (chips as f64) < OUTLIER_CHANCE);
        screening.warnings.retain(|warning| !matches!(warning, Warning::NoReference | Warning::RingsNotPlaced));
        Self {
            kind,
            chips,
            readings: lot.chips.iter().map(|chip| chip.readings.nrows()).sum(),
            measurements: lot.rings.len(),
            conditions: lot.conditions.iter().enumerate().map(settled).collect(),
            outliers: outliers.map(|chip| chip.id.clone()).collect(),
            history,
            warnings: screening.warnings,
            account: screening.account,
        }
    }
}
