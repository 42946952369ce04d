//! Keysight (Agilent) `.bin`, which Rigol also writes: waveforms, each a header and its buffers.
//! Waveforms that share a label are the segments of one channel.

use std::sync::Arc;

use itertools::Itertools;

use super::binary::{BinaryFile, Fields};
use super::{Cause, Contents, Input, choose, chosen_first, period};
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
        _ => return Err("not a Keysight waveform file. Save bare samples as .npy, which records their type".into()),
    };
    let (declared, count) =
        (Fields::little(&head).uint(4, size_bytes)?, Fields::little(&head).uint(4 + size_bytes, 4)?);
    if declared > file.length {
        return Err(
            format!("the file is cut short: its header declares {declared} bytes, and it has {}", file.length).into()
        );
    }
    let (mut offset, mut waveforms) = (8 + size_bytes as u64, Vec::new());
    for number in 1..=count {
        read_waveform(input, &mut file, &mut offset, size_bytes, &mut waveforms)
            .map_err(|cause| format!("waveform {number}: {cause}"))?;
    }
    let channels = waveforms.iter().map(|waveform| (waveform.label.clone(), waveform.analog)).unique().collect_vec();
    let analog = channels.iter().positions(|(_, analog)| *analog).collect_vec();
    let names = channels.into_iter().map(|(name, _)| name).collect_vec();
    let chosen = choose(&names, &analog, input.options)?;
    let segments = waveforms.into_iter().filter(|waveform| waveform.label == names[chosen]);
    let sources = segments.map(|waveform| Arc::new(waveform.samples) as Arc<dyn TraceSource>).collect();
    let notes = (declared != file.length)
        .then(|| format!("the header declares {declared} bytes, but the file has {}", file.length));
    Ok(Contents {
        sources,
        channels: chosen_first(names, chosen),
        notes: notes.into_iter().collect(),
        texts: Vec::new(),
    })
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
    let (header_bytes, points) = (header.uint(0, 4)?, header.uint(12, 4)?);
    if header_bytes < 128 {
        return Err(format!("a header of {header_bytes} bytes is too short").into());
    }
    *offset += header_bytes;
    let unit = |place| header.uint(place, 4).map(|code| UNITS.get(code as usize).copied().flatten());
    let label = header.text(112, 16)?.unwrap_or_else(|| format!("waveform{}", waveforms.len() + 1));
    for _ in 0..header.uint(8, 4)? {
        let bytes = file.bytes(*offset, 16)?;
        let buffer = Fields::little(&bytes);
        let (skip, kind, width, length) =
            (buffer.uint(0, 4)?, buffer.uint(4, 2)?, buffer.uint(6, 2)?, buffer.uint(8, size_bytes)?);
        let (suffix, letter) = match kind {
            1 => ("", 'f'),
            2 => (" max", 'f'),
            3 => (" min", 'f'),
            _ => (" logic", 'u'),
        };
        let sample_type = SampleType::of(letter, width as usize).filter(|_| skip >= 12);
        let sample_type =
            sample_type.ok_or_else(|| format!("a buffer of type {kind}, {width} bytes a point, is unknown"))?;
        if points * width != length {
            return Err(
                format!("{points} points of {width} bytes are declared, but the buffer has {length} bytes").into()
            );
        }
        *offset += skip;
        file.require(*offset, length)?;
        let in_seconds = unit(48)?.is_none_or(|unit| unit == "s");
        let info = TraceInfo {
            unit: unit(52)?.map(str::to_owned),
            sample_period_s: period(header.f64(32)?).filter(|_| in_seconds),
            start_s: Some(header.f64(40)?).filter(|_| in_seconds),
            ..TraceInfo::new("Keysight", 1, points as usize, sample_type)
        };
        let samples = Stored::new(info, input.path, *offset);
        waveforms.push(Waveform { label: format!("{label}{suffix}"), analog: letter == 'f', samples });
        *offset += length;
    }
    Ok(())
}
