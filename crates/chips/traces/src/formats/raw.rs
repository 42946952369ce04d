//! Bare samples, whose type only the user knows.

use std::sync::Arc;

use laocoon_core::Setting;
use laocoon_tables::{NoteKind, Problem};

use super::binary::BinaryFile;
use super::contents::{Cause, Contents, Input, unsupported, whole_traces};
use super::iq::Magnitude;
use crate::storage::Stored;
use crate::{SampleType, TraceInfo};

/// `[iq-]TYPE[be][:BYTES]`.
struct Description {
    sample_type: SampleType,
    is_iq: bool,
    big_endian: bool,
    header_bytes: u64,
}

impl Description {
    fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let (name, header) = text.split_once(':').unwrap_or((&text, "0"));
        let real = name.strip_prefix("iq-").unwrap_or(name);
        let number = real.strip_suffix("be").or(real.strip_suffix("le")).unwrap_or(real);
        let bits: usize = number.trim_start_matches(char::is_alphabetic).parse().ok()?;
        let sample_type = SampleType::of(number.chars().next()?, bits / 8).filter(|known| known.name() == number)?;
        Some(Self {
            sample_type,
            is_iq: real != name,
            big_endian: real.ends_with("be"),
            header_bytes: header.parse().ok()?,
        })
    }
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let Some(text) = &input.options.raw else {
        return Err(unsupported(format!(
            "this is a binary file of no known kind; if it holds bare samples, name their type with {}",
            Setting("raw")
        )));
    };
    let Description { sample_type, is_iq, big_endian, header_bytes } = Description::parse(text).ok_or_else(|| {
        let examples = "int8, uint16, float32, int16be (big-endian), iq-float32 or int16:64 (after 64 bytes of header)";
        Problem::Unusable(format!("`{text}` is no type of sample; {} takes such as {examples}", Setting("raw")))
    })?;
    let bytes = BinaryFile::open(input.path)?.length.saturating_sub(header_bytes);
    let sample_bytes = sample_type.bytes() as u64 * (1 + u64::from(is_iq));
    if !bytes.is_multiple_of(sample_bytes) {
        return Err(format!("{bytes} bytes do not divide into samples of {sample_bytes}").into());
    }
    let (traces, samples) = whole_traces(bytes / sample_bytes, input.options)?;
    let info = TraceInfo::new("raw binary", traces, samples, sample_type);
    let stored = Stored { big_endian, ..Stored::new(info, input.path, header_bytes) };
    if is_iq {
        let sources = vec![Arc::new(Magnitude::of_pairs(stored)) as _];
        return Ok(Contents { sources, notes: vec![NoteKind::MagnitudeRead], ..Contents::default() });
    }
    Ok(Contents::of(stored))
}
