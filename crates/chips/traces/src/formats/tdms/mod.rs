//! National Instruments' TDMS. A channel is one trace, unless it is cut into several. Channels or groups that are
//! numbered as records are, such as `Record 1` and `Record 2`, are the traces of one channel.

mod segments;

use std::io::{BufWriter, Seek, Write};
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use laocoon_tables::NoteKind;

use super::arrays::describe;
use super::binary::BinaryFile;
use super::contents::{Cause, Contents, Input, choose, chosen_first, unsupported, whole_traces};
use super::iq::Magnitude;
use super::names::is_trace_name;
use crate::storage::{Storage, Stored};
use crate::{Scale, TraceInfo, TraceSource};
use segments::{Object, ValueType};

pub(super) const SIGNATURE: &[u8] = segments::SIGNATURE;
/// Small pieces are read this many bytes at a time.
const READ_BYTES: u64 = 1 << 20;

struct Channel<'a> {
    group: String,
    name: String,
    object: &'a Object,
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut file = BinaryFile::open(input.path)?;
    let objects = segments::read_objects(&mut file)?;
    let mut families = IndexMap::<String, Vec<Channel>>::new();
    for (path, object) in &objects {
        let is_numeric = matches!(object.value_type, Some(ValueType::Number(_) | ValueType::Complex(_)));
        let names = path.strip_prefix("/'").and_then(|path| path.strip_suffix('\'')?.split_once("'/'"));
        if let Some((group, name)) = names
            && is_numeric
            && object.bytes() > 0
        {
            let family = if input.options.table.transpose { "every channel".to_owned() } else { family(group, name) };
            families.entry(family).or_default().push(Channel {
                group: group.to_owned(),
                name: name.to_owned(),
                object,
            });
        }
    }
    let names = families.keys().cloned().collect_vec();
    let place = choose(&names, &(0..names.len()).collect_vec(), input.options, true)?;
    let mut contents = Contents { channels: chosen_first(names, place), ..Contents::default() };
    for channel in &families[place] {
        let parents = [format!("/'{}'", channel.group), "/".to_owned()];
        let owners = [channel.object].into_iter().chain(parents.iter().filter_map(|path| objects.get(path)));
        let settings = owners.flat_map(|object| object.properties.clone()).collect_vec();
        let source = channel.open(&mut file, &settings, input, &mut contents.notes)?;
        contents.sources.push(source);
    }
    contents.notes.dedup();
    Ok(contents)
}

/// `group/channel`, without the number of a record.
fn family(group: &str, channel: &str) -> String {
    let unnumbered = |name: &str| {
        let word = name.trim_end_matches(|letter: char| !letter.is_alphabetic());
        if is_trace_name(name) { word } else { name }.replace("''", "'")
    };
    format!("{}/{}", unnumbered(group), unnumbered(channel))
}

impl Channel<'_> {
    fn open(
        &self,
        file: &mut BinaryFile,
        settings: &[(String, String)],
        input: &Input,
        notes: &mut Vec<NoteKind>,
    ) -> Result<Arc<dyn TraceSource>, Cause> {
        let Some(value_type @ (ValueType::Number(part) | ValueType::Complex(part))) = self.object.value_type else {
            return Err(format!("`{}` holds no numbers", self.name).into());
        };
        let (traces, samples) = whole_traces(self.object.bytes() / value_type.bytes(), input.options)?;
        let mut info = TraceInfo::new("TDMS", traces, samples, part);
        describe(&mut info, settings);
        info.scale = self.scale(settings)?.unwrap_or(info.scale);
        let start = self.gather(file, part.bytes(), input)?;
        let stored = Stored { storage: Storage::Spool(input.spool.clone()), ..Stored::new(info, input.path, start) };
        if value_type == ValueType::Number(part) {
            return Ok(Arc::new(stored));
        }
        notes.push(NoteKind::MagnitudeRead);
        Ok(Arc::new(Magnitude::of_pairs(stored)))
    }

    /// Where the values are stored unscaled.
    fn scale(&self, settings: &[(String, String)]) -> Result<Option<Scale>, Cause> {
        let setting = |wanted: &str| settings.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str());
        let steps = settings.iter().filter(|(name, _)| name.starts_with("NI_Scale[") && name.ends_with("_Scale_Type"));
        let steps = steps.map(|(name, _)| name.trim_end_matches("_Scale_Type")).unique().collect_vec();
        if steps.is_empty() || setting("NI_Scaling_Status") == Some("scaled") {
            return Ok(None);
        }
        let number = |name: &str| setting(&format!("{}_Linear_{name}", steps[0]))?.parse().ok();
        match (number("Slope"), number("Y_Intercept")) {
            (Some(gain), Some(offset)) if steps.len() == 1 => Ok(Some(Scale { gain, offset })),
            _ => {
                Err(unsupported(format!("`{}` has a scale that is not one linear step; save scaled values", self.name)))
            }
        }
    }

    /// Copies its values to the spool, little-endian, and returns where they start.
    fn gather(&self, file: &mut BinaryFile, number_bytes: usize, input: &Input) -> Result<u64, Cause> {
        let mut gathered = BufWriter::new(tempfile::spooled_tempfile(16 << 20));
        let mut copy = |bytes: &mut [u8], big_endian| {
            if big_endian {
                bytes.chunks_mut(number_bytes).for_each(<[u8]>::reverse);
            }
            gathered.write_all(bytes)
        };
        for run in &self.object.runs {
            let together = (READ_BYTES / run.stride).max(1);
            for first in (0..run.pieces).step_by(together as usize) {
                laocoon_core::stop::check();
                let start = run.offset + first * run.stride;
                let span = (together.min(run.pieces - first) - 1) * run.stride + run.piece_bytes;
                // Either one piece in several reads, or several pieces in one.
                for done in (0..span).step_by(READ_BYTES as usize) {
                    for piece in file.bytes(start + done, READ_BYTES.min(span - done))?.chunks_mut(run.stride as usize)
                    {
                        let length = piece.len().min(run.piece_bytes as usize);
                        copy(&mut piece[..length], run.big_endian)?;
                    }
                }
            }
        }
        let mut gathered = gathered.into_inner()?;
        gathered.rewind()?;
        Ok(input.spool.append(gathered)?.start)
    }
}
