//! Tektronix `.wfm`, versions 1 to 3, FastFrame sets included.

use laocoon_tables::NoteKind;

use super::binary::{BinaryFile, Fields, find, product};
use super::contents::{Cause, Contents, Input, period, unsupported};
use super::iq::Magnitude;
use crate::storage::{Layout, Stored};
use crate::{SampleType, Scale, TraceInfo};

/// In the order of the format's own codes.
const TYPES: [SampleType; 8] = {
    use SampleType::*;
    [Int16, Int32, Uint32, Uint64, Float32, Float64, Uint8, Int8]
};
const VECTOR: u64 = 2;
const MIN_MAX: u64 = 1;
const MAX_METADATA_BYTES: u64 = 1 << 20;

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut file = BinaryFile::open(input.path)?;
    let bytes = file.bytes(0, 838)?;
    // Where the vertical axis, the time axis and the first curve are described.
    let (vertical, time, curve) = match bytes.get(2..10) {
        Some(b":WFM#001") => (166, 478, 790),
        Some(b":WFM#002") => (168, 480, 792),
        Some(b":WFM#003") => (168, 488, 808),
        _ => {
            return Err(unsupported(
                "not a Tektronix waveform: it lacks the mark :WFM#. Export other makers' files as CSV",
            ));
        }
    };
    let fields = Fields { bytes: &bytes, big_endian: bytes[0] == 0xf0 };
    match fields.uint(122, 4)? {
        VECTOR => {}
        6 => return Err(unsupported("this is a digital waveform, which holds logic levels and no trace")),
        other => return Err(unsupported(format!("this is not a waveform against time (its data type is {other})"))),
    }
    let storage = fields.uint(vertical + 76, 4)?;
    if storage > MIN_MAX {
        return Err(unsupported("the points are histogram counts or pixels, not samples"));
    }
    let code = fields.uint(vertical + 72, 4)?;
    let point_bytes = fields.uint(15, 1)?;
    let sample_type = TYPES.get(code as usize).copied().filter(|known| known.bytes() as u64 == point_bytes);
    let sample_type =
        sample_type.ok_or_else(|| format!("sample format {code} with {point_bytes} bytes a point is unknown"))?;
    // Each frame has pre-charge points before its samples and post-charge points after them.
    let first = fields.uint(curve + 14, 4)?;
    let last = fields.uint(curve + 18, 4)?;
    let stride = fields.uint(curve + 26, 4)?;
    if first > last || last > stride || (last - first) % point_bytes != 0 {
        return Err(format!("the curve runs from byte {first} to {last}, in a buffer of {stride}").into());
    }
    let offset = fields.uint(16, 4)?;
    let frames = fields.uint(72, 4)? + 1;
    file.require(offset, product([frames, stride])?)?;
    // A set may end with a frame that is the average or envelope of the others.
    let summary = frames > 1 && vertical == 168 && fields.uint(154, 2)? != 0;
    let in_seconds = fields.text(time + 20, 20)?.is_none_or(|unit| unit.eq_ignore_ascii_case("s"));
    let traces = (frames - u64::from(summary)) as usize;
    let samples = ((last - first) / point_bytes) as usize;
    let mut info = TraceInfo {
        scale: Scale { gain: fields.f64(vertical)?, offset: fields.f64(vertical + 8)? },
        unit: fields.text(vertical + 20, 20)?,
        ..TraceInfo::new("Tektronix WFM", traces, samples, sample_type)
    };
    let step = fields.f64(time)?;
    let start_s = fields.f64(time + 8)?;
    if in_seconds {
        info.sample_period_s = period(step);
        info.start_s = Some(start_s);
    }
    let stored = Stored {
        layout: Layout::Strided(stride),
        big_endian: fields.big_endian,
        ..Stored::new(info, input.path, offset + first)
    };
    // Only the names in the metadata after the curves tell I/Q pairs from minima and maxima.
    let is_iq = find(&file.bytes(offset + frames * stride, MAX_METADATA_BYTES)?, b"IQ_").is_some();
    let mut contents = if is_iq { Contents::of(Magnitude::of_turns(stored)?) } else { Contents::of(stored) };
    if summary {
        contents.notes.push(NoteKind::SummaryFrameLeftOut);
    }
    if is_iq {
        contents.notes.push(NoteKind::MagnitudeRead);
    } else if storage == MIN_MAX {
        contents.notes.push(NoteKind::EnvelopeMode);
    }
    Ok(contents)
}
