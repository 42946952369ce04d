//! Keysight (Agilent) `.bin`, which Rigol also writes: waveforms, each a header and its buffers.
//! Waveforms that share a label are the segments of one channel.

use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::NoteKind;

use super::binary::{BinaryFile, Fields};
use super::contents::{Cause, Contents, Input, choose, chosen_first, period};
use crate::storage::Stored;
use crate::{SampleType, TraceInfo, TraceSource};

const UNITS: [Option<&str>; 7] = [None, Some("V"), Some("s"), None, Some("A"), Some("dB"), Some("Hz")];
const USUAL_HEADER_BYTES: u64 = 140;

struct Waveform {
    label: String,
    analog: bool,
    samples: Stored,
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut file = BinaryFile::open(input.path)?;
    let head = file.bytes(0, 16)?;
    let size_bytes = match head.get(..4) {
        Some(b"AG01" | b"AG10" | b"RG01") => 4,
        Some(b"AG03" | b"RG03") => 8,
        _ => return Err("not a Keysight waveform file".into()),
    };
    let declared = Fields::little(&head).uint(4, size_bytes)?;
    let count = Fields::little(&head).uint(4 + size_bytes, 4)?;
    if declared > file.length {
        return Err(
            format!("the file is cut short: its header declares {declared} bytes, and it has {}", file.length).into()
        );
    }
    let mut offset = 8 + size_bytes as u64;
    let mut waveforms = Vec::new();
    for number in 1..=count {
        read_waveform(input, &mut file, &mut offset, size_bytes, &mut waveforms)
            .map_err(|cause| format!("waveform {number}: {cause}"))?;
    }
    let channels = waveforms.iter().map(|waveform| (waveform.label.clone(), waveform.analog)).unique().collect_vec();
    let analog = channels.iter().positions(|(_, analog)| *analog).collect_vec();
    let names = channels.into_iter().map(|(name, _)| name).collect_vec();
    let chosen = choose(&names, &analog, input.options, false)?;
    let segments = waveforms.into_iter().filter(|waveform| waveform.label == names[chosen]);
    let sources = segments.map(|waveform| Arc::new(waveform.samples) as Arc<dyn TraceSource>).collect();
    let mut contents = Contents { sources, channels: chosen_first(names, chosen), ..Contents::default() };
    if declared != file.length {
        contents.notes.push(NoteKind::MoreBytesThanDeclared { declared, bytes: file.length });
    }
    Ok(contents)
}

fn read_waveform(
    input: &Input,
    file: &mut BinaryFile,
    offset: &mut u64,
    size_bytes: usize,
    waveforms: &mut Vec<Waveform>,
) -> Result<(), Cause> {
    let bytes = file.bytes(*offset, USUAL_HEADER_BYTES)?;
    let header = Fields::little(&bytes);
    let header_bytes = header.uint(0, 4)?;
    let points = header.uint(12, 4)?;
    if header_bytes < 128 {
        return Err(format!("a header of {header_bytes} bytes is too short").into());
    }
    *offset += header_bytes;
    let unit = |place| header.uint(place, 4).map(|code| UNITS.get(code as usize).copied().flatten());
    let label = header.text(112, 16)?.unwrap_or_else(|| format!("waveform{}", waveforms.len() + 1));
    for _ in 0..header.uint(8, 4)? {
        let bytes = file.bytes(*offset, 16)?;
        let buffer = Fields::little(&bytes);
        let skip = buffer.uint(0, 4)?;
        let kind = buffer.uint(4, 2)?;
        let width = buffer.uint(6, 2)?;
        let length = buffer.uint(8, size_bytes)?;
        let (suffix, letter) = match kind {
            1 => ("", 'f'),
            2 => (" max", 'f'),
            3 => (" min", 'f'),
            _ => (" logic", 'u'),
        };
        let sample_type = match SampleType::of(letter, width as usize) {
            Some(known) if skip >= 12 => known,
            _ => return Err(format!("a buffer of type {kind}, {width} bytes a point, is unknown").into()),
        };
        if points * width != length {
            return Err(
                format!("{points} points of {width} bytes are declared, but the buffer has {length} bytes").into()
            );
        }
        *offset += skip;
        file.require(*offset, length)?;
        let in_seconds = unit(48)?.is_none_or(|unit| unit == "s");
        let mut info = TraceInfo {
            unit: unit(52)?.map(str::to_owned),
            ..TraceInfo::new("Keysight", 1, points as usize, sample_type)
        };
        let step = header.f64(32)?;
        // Rigol stores the time from the first sample to the trigger.
        let start_s = if file.bytes(0, 2)? == b"RG" { -header.f64(40)? } else { header.f64(40)? };
        if in_seconds {
            info.sample_period_s = period(step);
            info.start_s = Some(start_s);
        }
        let samples = Stored::new(info, input.path, *offset);
        waveforms.push(Waveform { label: format!("{label}{suffix}"), analog: letter == 'f', samples });
        *offset += length;
    }
    Ok(())
}
