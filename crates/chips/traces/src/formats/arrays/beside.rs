//! What the arrays beside the traces say of them.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::syntax::{OWNERS, role};
use laocoon_tables::{NoteKind, Problem, TextColumn};

use super::archive::{Archive, Array, Content, Shape};
use super::settings::is_setting;
use crate::formats::contents::{Cause, check_unpacked, past_limit};
use crate::formats::stimuli::{ByteRows, STIMULUS_NAMES};
use crate::{TraceInfo, TraceSource, for_each_trace};

/// The most traces that a file may name a chip, label or batch for.
const MAX_OWNED_TRACES: usize = 1 << 25;

pub(super) struct Beside<'a, A> {
    archive: &'a A,
    chosen: usize,
    path: &'a Path,
    /// The arrays in the traces' group, or in one below it, as ETS's `metadata`.
    others: Vec<usize>,
}

impl<'a, A: Archive> Beside<'a, A> {
    pub fn new(archive: &'a A, chosen: usize, path: &'a Path) -> Self {
        let group = archive.arrays()[chosen].group();
        let below = format!("{group}/metadata");
        let is_beside = |other: &Array| other.group() == group || other.group() == below.trim_start_matches('/');
        let others = archive.arrays().iter().positions(is_beside).filter(|&other| other != chosen).collect();
        Self { archive, chosen, path, others }
    }

    fn array(&self, array: usize) -> &Array {
        &self.archive.arrays()[array]
    }

    pub fn check_packing(&self, array: usize) -> Result<(), Cause> {
        let unpacked = self.array(array).len().saturating_mul(self.array(array).sample_type()?.bytes() as u64);
        check_unpacked(self.archive.stored_bytes(array, self.path)?, unpacked)
    }

    /// The traces' own attributes, then the arrays of one element that are named like a setting.
    pub fn settings(&self) -> Result<Vec<(String, String)>, Cause> {
        let mut settings = self.archive.attributes(self.chosen);
        for &other in &self.others {
            let key = self.array(other).key();
            if self.array(other).len() == 1 && is_setting(&key) {
                settings.extend(self.cells(other)?.map(|cells| (key, cells.get(0).to_owned())));
            }
        }
        Ok(settings)
    }

    /// Any of `chip`, `label` and `batch`.
    pub fn owners(&self, shape: &Shape, notes: &mut Vec<NoteKind>) -> Result<Vec<TextColumn>, Cause> {
        let mut texts = Vec::new();
        for owner in OWNERS {
            // `id` is more often a trace's own number than its chip's.
            let claims = |key: String| key != "id" && role(&key).is_some_and(|(role, _)| role == owner);
            let Some(&other) = self.others.iter().find(|&&other| claims(self.array(other).key())) else { continue };
            let name = &self.array(other).name;
            let length = self.array(other).len();
            if length != 1 && length != shape.traces as u64 {
                let detail = format!("`{name}` has {length} values for {} traces", shape.traces);
                if length == shape.samples as u64 {
                    return Err(Problem::NeedsTranspose(detail).into());
                }
                return Err(detail.into());
            }
            if shape.traces > MAX_OWNED_TRACES {
                return Err(past_limit(format!(
                    "`{name}` is for more than the limit of {MAX_OWNED_TRACES} traces; split the file"
                )));
            }
            match self.cells(other)? {
                Some(cells) => {
                    texts.push(TextColumn::new(
                        owner,
                        (0..shape.traces).map(|trace| cells.get(trace % length as usize)),
                    ));
                }
                None => notes.push(NoteKind::ArrayLeftOut { name: name.clone() }),
            }
        }
        Ok(texts)
    }

    /// The plaintexts and the keys. The traces are of use without them, so any that cannot be read are left out.
    pub fn stimuli(&self, shape: &Shape, notes: &mut Vec<NoteKind>) -> [Option<ByteRows>; 2] {
        STIMULUS_NAMES.map(|names| {
            let named = |name: &&str| self.others.iter().find(|&&other| self.array(other).key() == *name);
            let &other = names.iter().find_map(named)?;
            let rows = self.stimulus(other, shape);
            if rows.is_none() {
                notes.push(NoteKind::StimulusLeftOut { name: self.array(other).name.clone() });
            }
            rows
        })
    }

    fn stimulus(&self, array: usize, shape: &Shape) -> Option<ByteRows> {
        if self.array(array).content == Content::Text {
            return ByteRows::from_hex(self.cells(array).ok()??.iter(), shape.traces);
        }
        self.check_packing(array).ok()?;
        let open = |info, time_first| self.archive.open(array, info, time_first);
        byte_rows(self.array(array), shape.traces, shape.time_first, open)
    }

    /// Every element of a small array, as text.
    fn cells(&self, array: usize) -> Result<Option<TextColumn>, Cause> {
        let length = self.array(array).len();
        match self.array(array).content {
            Content::Text => {
                let cells = self.archive.strings(array)?.filter(|cells| cells.len() as u64 == length);
                Ok(cells.map(|cells| TextColumn::new("", cells)))
            }
            Content::Numbers(sample_type) if length > 0 && self.array(array).shape(false)?.traces == 1 => {
                let info = TraceInfo::new(A::FORMAT, 1, length as usize, sample_type);
                let mut cells = TextColumn::empty("");
                for_each_trace(&*self.archive.open(array, info, false)?, 0..1, |_, values| {
                    values.iter().for_each(|value| cells.push(&value.to_string()));
                })?;
                Ok(Some(cells))
            }
            _ => Ok(None),
        }
    }
}

/// An array of stimuli, turned so that a row is a trace's. Where either way fits, it lies as the traces do.
pub fn byte_rows(
    array: &Array,
    traces: usize,
    time_first: bool,
    open: impl Fn(TraceInfo, bool) -> Result<Arc<dyn TraceSource>, Cause>,
) -> Option<ByteRows> {
    let Content::Numbers(sample_type) = array.content else { return None };
    let mut shapes = [time_first, !time_first].into_iter().filter_map(|transpose| array.shape(transpose).ok());
    let shape = shapes.find(|shape| shape.traces == traces || shape.traces == 1)?;
    let numbers = open(TraceInfo::new("stimuli", shape.traces, shape.samples, sample_type), shape.time_first).ok()?;
    // Sixteen bytes beside sixteen traces are one key.
    let is_block = [16, 24, 32].contains(&shape.samples) && array.shape.len() == 1;
    let is_row = array.shape.len() == 2 && array.shape[0] == 1;
    ByteRows::new(numbers, traces, !is_block && !is_row)
}
