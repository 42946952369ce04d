//! Tektronix `.isf`: the reply to a waveform query, a text preamble and then `:CURVE #` and a block of samples.
//! Further curves may follow, such as other channels or the envelope.

use std::sync::Arc;

use itertools::Itertools;
use laocoon_core::text::decode;
use laocoon_tables::NoteKind;

use super::binary::{BinaryFile, find};
use super::contents::{Cause, Contents, Input, choose, chosen_first, past_limit, period, unsupported};
use crate::storage::Stored;
use crate::{SampleType, Scale, TraceInfo};

/// `NAME value` pairs, in any order, under long or short names.
struct Preamble(Vec<(String, String)>);

impl Preamble {
    fn new(text: &str) -> Self {
        let mut quoted = false;
        let fields = text.split(|c| {
            quoted ^= c == '"';
            c == ';' && !quoted
        });
        let pair = |field: &str| {
            let (name, value) = field.trim().split_once(' ')?;
            Some((name.rsplit(':').next()?.to_uppercase(), value.trim().trim_matches('"').to_owned()))
        };
        Self(fields.filter_map(pair).collect())
    }

    /// Every spelling of a name starts with its short form.
    fn text(&self, short: &str) -> Option<&str> {
        // PT_ORDER is another field than PT_OFF, whose short form it starts with.
        self.0
            .iter()
            .rfind(|(name, _)| name.starts_with(short) && !name.starts_with("PT_OR"))
            .map(|(_, value)| value.as_str())
    }

    fn is(&self, short: &str, value: &str) -> bool {
        self.text(short).is_some_and(|text| text.to_uppercase().starts_with(value))
    }

    fn number(&self, short: &str) -> Result<Option<f64>, Cause> {
        let parse = |text: &str| text.parse().map_err(|_| format!("{short} is `{text}`, which is not a number").into());
        self.text(short).map(parse).transpose()
    }
}

/// A line end may follow a curve.
const TRAILER_BYTES: u64 = 16;
const MAX_CURVES: usize = 1 << 20;

struct Curve {
    channel: String,
    is_envelope: bool,
    samples: Stored,
    end: u64,
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut file = BinaryFile::open(input.path)?;
    let mut curves = vec![read_curve(input, &mut file, 0)?];
    while let Some(end) = curves.last().map(|curve| curve.end).filter(|end| file.length - end > TRAILER_BYTES) {
        if curves.len() == MAX_CURVES {
            return Err(past_limit(format!("the file holds more than the limit of {MAX_CURVES} curves")));
        }
        curves.push(read_curve(input, &mut file, end)?);
    }
    let channels = curves.iter().map(|curve| (curve.channel.clone(), curve.is_envelope)).unique().collect_vec();
    let only_envelopes = channels.iter().all(|(_, is_envelope)| *is_envelope);
    let likely = channels.iter().positions(|(_, is_envelope)| *is_envelope == only_envelopes).collect_vec();
    let names = channels.iter().map(|(name, _)| name.clone()).collect_vec();
    let chosen = choose(&names, &likely, input.options, false)?;
    let of_channel = curves.into_iter().filter(|curve| curve.channel == names[chosen]);
    let mut contents =
        Contents { sources: of_channel.map(|curve| Arc::new(curve.samples) as _).collect(), ..Contents::default() };
    if channels[chosen].1 {
        contents.notes.push(NoteKind::EnvelopeMode);
    }
    Ok(Contents { channels: chosen_first(names, chosen), ..contents })
}

fn read_curve(input: &Input, file: &mut BinaryFile, start: u64) -> Result<Curve, Cause> {
    let head = file.bytes(start, 8192)?;
    let curve = find(&head.to_ascii_uppercase(), b":CURV").ok_or("not a Tektronix ISF file: it has no :CURVE")?;
    let preamble = Preamble::new(&decode(&head[..curve]));
    if preamble.is("ENC", "ASC") {
        return Err(unsupported("the curve is encoded as text; save it as binary or as CSV"));
    }

    let (offset, length) = block(&head, curve).ok_or("the :CURVE is not followed by a block length such as #14")?;
    let offset = start + offset;
    file.require(offset, length)?;
    let width = preamble.number("BYT_N")?.ok_or("the preamble lacks BYT_NR")? as usize;
    let kind = [("RP", 'u'), ("FP", 'f')]
        .into_iter()
        .find(|(name, _)| preamble.is("BN_F", name))
        .map_or('i', |(_, kind)| kind);
    let sample_type = SampleType::of(kind, width).ok_or_else(|| format!("points of {width} bytes are unknown"))?;
    let samples = length as usize / width;
    let declared = preamble.number("NR_P")?.unwrap_or(samples as f64);
    if samples * width != length as usize || declared != samples as f64 {
        return Err(format!("{declared} points of {width} bytes are declared, but the curve has {length} bytes").into());
    }
    let gain = preamble.number("YMU")?.ok_or("the preamble lacks YMULT")?;
    let or_zero = |short| preamble.number(short).map(Option::unwrap_or_default);
    let step = preamble.number("XIN")?;
    let sample_period_s = if preamble.is("XUN", "HZ") { None } else { step.and_then(period) };
    let zero_s = or_zero("XZE")?;
    let trigger_point = or_zero("PT_O")?;
    let info = TraceInfo {
        scale: Scale { gain, offset: or_zero("YZE")? - or_zero("YOF")? * gain },
        unit: preamble.text("YUN").map(str::to_owned),
        sample_period_s,
        start_s: sample_period_s.map(|period| zero_s - trigger_point * period),
        ..TraceInfo::new("Tektronix ISF", 1, samples, sample_type)
    };
    let samples = Stored { big_endian: !preamble.is("BYT_O", "LSB"), ..Stored::new(info, input.path, offset) };
    let is_envelope = preamble.is("PT_F", "ENV");
    let source = preamble.text("WFI").and_then(|text| text.split(',').next()).unwrap_or("curve");
    let channel = if is_envelope { format!("{source} envelope") } else { source.to_owned() };
    Ok(Curve { channel, is_envelope, samples, end: offset + length })
}

/// The start and length of an IEEE 488.2 block: `#`, a count of digits, and that many digits of length.
fn block(head: &[u8], from: usize) -> Option<(u64, u64)> {
    let mark = from + find(&head[from..head.len().min(from + 12)], b"#")?;
    let digits = char::from(*head.get(mark + 1)?).to_digit(10)? as usize;
    let length = std::str::from_utf8(head.get(mark + 2..mark + 2 + digits)?).ok()?.parse().ok()?;
    Some(((mark + 2 + digits) as u64, length))
}
