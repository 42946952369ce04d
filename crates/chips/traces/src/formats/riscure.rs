//! Riscure `.trs`: tagged header fields, then for each trace a title, its data and its samples.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use laocoon_tables::NoteKind;
use laocoon_tables::syntax::key;

use super::binary::{BinaryFile, Fields, product};
use super::contents::{Cause, Contents, Input, period};
use super::stimuli::{ByteRows, STIMULUS_NAMES, with_stimuli};
use crate::storage::{Layout, Stored};
use crate::{SampleType, Scale, TraceInfo};

const TRACES: u8 = 0x41;
const SAMPLES: u8 = 0x42;
const CODING: u8 = 0x43;
const DATA_BYTES: u8 = 0x44;
const TITLE_BYTES: u8 = 0x45;
const X_LABEL: u8 = 0x49;
const Y_LABEL: u8 = 0x4a;
const X_SCALE: u8 = 0x4b;
const Y_SCALE: u8 = 0x4c;
const END: u8 = 0x5f;
/// The offset and length of the input in a trace's data, then those of the key.
const STIMULUS_TAGS: [[u8; 2]; 2] = [[0x6b, 0x6e], [0x6d, 0x70]];
const PARAMETERS: u8 = 0x77;
const MAX_TAG_BYTES: u64 = 1 << 16;
const KNOWN: std::ops::RangeInclusive<u8> = 0x41..=0x77;
const NOT_A_SET: &str = "not a Riscure trace set";

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut file = BinaryFile::open(input.path)?;
    let mut tags = HashMap::new();
    let mut notes = Vec::new();
    let mut offset = 0;
    loop {
        let head = file.bytes(offset, 10)?;
        let tag = Fields::little(&head).uint(0, 1)? as u8;
        let short = Fields::little(&head).uint(1, 1)?;
        // A length above 127 gives the number of bytes that hold the real one.
        let extra = short.saturating_sub(0x80);
        if offset == 0 && !KNOWN.contains(&tag) || extra > 4 || tags.contains_key(&tag) {
            return Err(NOT_A_SET.into());
        }
        let length = if short < 0x80 { short } else { Fields::little(&head).uint(2, extra as usize)? };
        tags.insert(tag, file.bytes(offset + 2 + extra, length.min(MAX_TAG_BYTES))?);
        offset += 2 + extra + length;
        if tag == END {
            break;
        }
        if !KNOWN.contains(&tag) {
            notes.push(NoteKind::UnknownHeaderTag { tag });
        }
    }
    let number = |tag| {
        tags.get(&tag)
            .filter(|value| value.len() <= 4)
            .and_then(|value| Fields::little(value).uint(0, value.len()).ok())
    };
    let float = |tag| tags.get(&tag).and_then(|value| Fields::little(value).f32(0).ok());
    let text = |tag| tags.get(&tag).and_then(|value| Fields::little(value).text(0, value.len()).ok().flatten());
    let (Some(traces), Some(samples), Some(coding)) = (number(TRACES), number(SAMPLES), number(CODING)) else {
        return Err(format!("{NOT_A_SET}: its header lacks the number of traces, their length or their coding").into());
    };
    let sample_type = match coding {
        0x01 => SampleType::Int8,
        0x02 => SampleType::Int16,
        0x04 => SampleType::Int32,
        0x14 => SampleType::Float32,
        _ => return Err(format!("the sample coding {coding:#04x} is unknown").into()),
    };
    let prefix = number(TITLE_BYTES).unwrap_or(0) + number(DATA_BYTES).unwrap_or(0);
    let stride = prefix + samples * sample_type.bytes() as u64;
    let present = file.length.saturating_sub(offset);
    if product([traces, stride])? != present {
        let whole = present / stride.max(1);
        let spare = present % stride.max(1);
        let spare = if spare > 0 { format!(", with {spare} bytes more") } else { String::new() };
        return Err(format!("the header declares {traces} traces, but the file holds {whole}{spare}").into());
    }
    // Writers put 1 where they know no scale.
    let in_seconds = text(X_LABEL).is_none_or(|label| !label.to_lowercase().contains("hz"));
    let info = TraceInfo {
        scale: Scale { gain: float(Y_SCALE).filter(|&gain| gain != 0.0).unwrap_or(1.0), offset: 0.0 },
        unit: text(Y_LABEL),
        sample_period_s: float(X_SCALE).and_then(period).filter(|&period| in_seconds && period != 1.0),
        ..TraceInfo::new("Riscure", traces as usize, samples as usize, sample_type)
    };
    let layout = if prefix == 0 { Layout::Packed } else { Layout::Strided(stride) };
    let samples = Stored { layout, ..Stored::new(info, input.path, offset + prefix) };
    let data_bytes = number(DATA_BYTES).unwrap_or(0);
    let parameters = tags.get(&PARAMETERS).and_then(|value| byte_parameters(value).ok()).unwrap_or_default();
    let mut places = [0, 1].map(|part| {
        let named = |name: &&str| parameters.iter().find(|(known, _)| known == name).map(|(_, bytes)| bytes.clone());
        let [start, length] = STIMULUS_TAGS[part].map(|tag| number(tag).unwrap_or(0));
        STIMULUS_NAMES[part].iter().find_map(named).unwrap_or(start..start + length)
    });
    if places[0].is_empty() && parameters.iter().all(|(name, _)| name == "legacydata") {
        places[0] = undescribed_input(data_bytes);
    }
    let stimuli = places.map(|bytes| {
        if bytes.is_empty() || bytes.end > data_bytes {
            return None;
        }
        let info = TraceInfo::new("Riscure", traces as usize, (bytes.end - bytes.start) as usize, SampleType::Uint8);
        let rows = Stored::new(info, input.path, offset + prefix - data_bytes + bytes.start);
        ByteRows::new(Arc::new(Stored { layout: Layout::Strided(stride), ..rows }), traces as usize, false)
    });
    Ok(Contents { notes, sources: vec![with_stimuli(Arc::new(samples), stimuli)], ..Contents::default() })
}

/// Where nothing describes a trace's data, it starts with a cipher's input block, and the output may follow.
fn undescribed_input(data_bytes: u64) -> Range<u64> {
    0..data_bytes.min(16)
}

/// The name of each parameter that is an array of bytes, and where it is in a trace's data.
fn byte_parameters(definitions: &[u8]) -> Result<Vec<(String, Range<u64>)>, Cause> {
    const BYTE: u64 = 1;
    let fields = Fields::little(definitions);
    let mut parameters = Vec::new();
    let mut place = 2;
    for _ in 0..fields.uint(0, 2)? {
        let name_bytes = fields.uint(place, 2)? as usize;
        let name = fields.text(place + 2, name_bytes)?.unwrap_or_default();
        place += 2 + name_bytes;
        let start = fields.uint(place + 3, 2)?;
        let length = if fields.uint(place, 1)? == BYTE { fields.uint(place + 1, 2)? } else { 0 };
        parameters.push((key(&name), start..start + length));
        place += 5;
    }
    Ok(parameters)
}
