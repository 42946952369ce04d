//! LeCroy `.trc`: a `WAVEDESC` block, optional arrays of times, then the samples of every segment.

use laocoon_tables::NoteKind;

use super::binary::{BinaryFile, Fields, find};
use super::contents::{Cause, Contents, Input, period, unsupported};
use crate::storage::Stored;
use crate::{SampleType, Scale, TraceInfo};

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut file = BinaryFile::open(input.path)?;
    let head = file.bytes(0, 512)?;
    let start =
        find(&head[..head.len().min(64)], b"WAVEDESC").ok_or("not a LeCroy waveform: it has no WAVEDESC block")?;
    let bytes = &head[start..];
    let fields = Fields { bytes, big_endian: Fields::little(bytes).uint(34, 2)? == 0 };
    if let Some(template) = fields.text(16, 16)?.filter(|template| template.starts_with("LECROY_1")) {
        return Err(unsupported(format!("the template {template} is not supported; LECROY_2 is")));
    }
    let sample_type = match fields.uint(32, 2)? {
        0 => SampleType::Int8,
        1 => SampleType::Int16,
        other => return Err(format!("COMM_TYPE is {other}, which is neither bytes nor words").into()),
    };
    // The descriptor, the user's text, and the time and reserved arrays come before the samples.
    let offset = start as u64 + (36..60).step_by(4).map(|place| fields.uint(place, 4)).sum::<Result<u64, _>>()?;
    let length = fields.uint(60, 4)?;
    let segments = fields.uint(144, 4)?.max(1);
    file.require(offset, length)?;
    let segment_unit = segments * sample_type.bytes() as u64;
    if length % segment_unit != 0 {
        return Err(format!("{length} bytes of samples do not divide into {segments} segments").into());
    }
    let in_seconds = fields.text(244, 48)?.is_none_or(|unit| unit.eq_ignore_ascii_case("s"));
    let mut info = TraceInfo {
        scale: Scale { gain: fields.f32(156)?, offset: -fields.f32(160)? },
        unit: fields.text(196, 48)?,
        ..TraceInfo::new("LeCroy", segments as usize, (length / segment_unit) as usize, sample_type)
    };
    let step = fields.f32(176)?;
    let start_s = fields.f64(180)?;
    if in_seconds {
        info.sample_period_s = period(step);
        info.start_s = Some(start_s);
    }
    let mut contents = Contents::of(Stored { big_endian: fields.big_endian, ..Stored::new(info, input.path, offset) });
    if fields.uint(64, 4)? > 0 {
        contents.notes.push(NoteKind::SecondArrayLeftOut);
    }
    Ok(contents)
}
