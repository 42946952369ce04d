//! Golden chips, from saved references and raw files in any mix.

use itertools::Itertools;
use laocoon_core::{Provenance, Setting};
use laocoon_screen::saved::{Golden, SavedReference};
use laocoon_screen::{ScreenError, traces};
use laocoon_tables::{GivenRole, Ground, Lot, Measured, ReadOptions, TableInput};

use super::tables::{Kind, TableOptions};
use super::traces::{TraceInputs, TraceOptions};
use crate::error::Result;
use crate::input::Input;
use crate::run::Run;

pub(crate) struct GoldenInputs {
    saved: Vec<(Input, Golden)>,
    pub raw: Vec<Input>,
    /// Of the saved references.
    pub history: Vec<Provenance>,
}

impl GoldenInputs {
    /// Loads the saved references among them.
    pub fn new(inputs: &[Input], run: &Run) -> Result<Self> {
        let mut all = Self { saved: Vec::new(), raw: Vec::new(), history: Vec::new() };
        for input in inputs {
            match input.path().filter(|path| SavedReference::is_at(path)) {
                Some(path) => {
                    let SavedReference { history, golden } = run.read(SavedReference::load(path))?;
                    all.history.extend(history);
                    all.saved.push((input.clone(), golden));
                }
                None => all.raw.push(input.clone()),
            }
        }
        Ok(all)
    }

    /// What the first saved reference holds.
    pub fn saved_kind(&self) -> Option<Kind> {
        self.saved.first().map(|(_, golden)| match golden {
            Golden::Traces(_) => Kind::Traces,
            Golden::Readings(lot) if lot.measured == Measured::Rings => Kind::Rings,
            Golden::Readings(_) => Kind::Parameters,
        })
    }

    /// As one lot, if there are any. `reading` learns what they hold and the roles that were given them, for the lot.
    pub fn into_lot(self, reading: &mut ReadOptions, run: &Run) -> Result<Option<Lot>> {
        let mut lots = Vec::new();
        for (input, golden) in self.saved {
            match golden {
                Golden::Readings(lot) if reading.measured.is_none_or(|measured| measured == lot.measured) => {
                    let given = lot.other_columns.iter().filter(|column| column.decided_by == Ground::Option);
                    let given = given.map(|column| GivenRole { column: column.name.clone(), purpose: column.purpose });
                    reading.optional_roles.splice(..0, given);
                    reading.measured = Some(lot.measured);
                    lots.push((input, *lot));
                }
                _ => return Err(ScreenError::ReferenceOfOtherKind(input.name().to_owned()).into()),
            }
        }
        if let Some(first) = self.raw.first() {
            let lot = run.read(Lot::read_trusted(&self.raw, reading, &run.progress("Reading golden chips")))?;
            reading.measured = Some(lot.measured);
            lots.push((first.clone(), lot));
        }
        let mut lots = lots.into_iter();
        let Some((_, mut all)) = lots.next() else { return Ok(None) };
        for (input, lot) in lots {
            all.extend(lot).map_err(|cause| cause.in_file(input.name()))?;
        }
        Ok(Some(all))
    }

    /// The one saved reference with the raw traces added, or else a reference of those.
    pub fn into_traces(self, traces: &TraceOptions, tables: &TableOptions, run: &Run) -> Result<traces::Reference> {
        let read_raw = || TraceInputs::new(&self.raw, traces, tables).stored(run);
        if self.saved.is_empty() {
            return Ok(traces::Reference::fit(
                &read_raw()?,
                &traces.preprocess,
                &run.progress("Reading golden chips"),
            )?);
        }
        let mut reference = match self.saved.into_iter().exactly_one() {
            Ok((_, Golden::Traces(reference))) => *reference,
            Ok((input, Golden::Readings(_))) => {
                return Err(ScreenError::ReferenceOfOtherKind(input.name().to_owned()).into());
            }
            Err(_) => return Err(ScreenError::SeveralTraceReferences.into()),
        };
        if !traces.preprocess.is_empty() {
            return Err(ScreenError::NotWithTraceReference(Setting("preprocess")).into());
        }
        if !self.raw.is_empty() {
            reference.extend(&read_raw()?, &run.progress("Reading golden chips"))?;
        }
        Ok(reference)
    }
}
