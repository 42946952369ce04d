//! A TDMS file's segments. Each may change the list of channels and their properties, and then holds some of their
//! values, in chunks that are all laid out alike.

use indexmap::IndexMap;

use crate::SampleType;
use crate::formats::binary::{BinaryFile, Fields, product};
use crate::formats::contents::{Cause, past_limit, unsupported};

pub(super) const SIGNATURE: &[u8] = b"TDSm";
const LEAD_IN_BYTES: u64 = 28;
const HAS_METADATA: u64 = 1 << 1;
const HAS_NEW_LIST: u64 = 1 << 2;
const HAS_VALUES: u64 = 1 << 3;
const INTERLEAVED: u64 = 1 << 5;
const BIG_ENDIAN: u64 = 1 << 6;
const NO_VALUES: u64 = 0xffff_ffff;
const AS_BEFORE: u64 = 0;
/// The lengths of a channel's description, for numbers and for strings. Any other is DAQmx's mark.
const INDEX_LENGTHS: [u64; 2] = [20, 28];
const MAX_METADATA_BYTES: u64 = 256 << 20;
const MAX_OBJECTS: usize = 1 << 20;
/// Of the channels of all segments together.
const MAX_RUNS: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ValueType {
    Number(SampleType),
    Complex(SampleType),
    Text,
    /// A flag, a time or an extended float, of this many bytes.
    Other(u64),
}

impl ValueType {
    fn of(code: u64) -> Result<Self, Cause> {
        use SampleType::*;
        Ok(match code {
            1..=8 => Self::Number([Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64][code as usize - 1]),
            9 | 0x19 => Self::Number(Float32),
            10 | 0x1a => Self::Number(Float64),
            0x08_000c => Self::Complex(Float32),
            0x10_000d => Self::Complex(Float64),
            0x20 => Self::Text,
            0x21 => Self::Other(1),
            11 | 0x1b | 0x44 => Self::Other(16),
            _ => return Err(format!("the data type {code:#x} is unknown").into()),
        })
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::Number(number) => number.bytes() as u64,
            Self::Complex(part) => 2 * part.bytes() as u64,
            Self::Text => 0,
            Self::Other(bytes) => bytes,
        }
    }
}

/// A channel's values in one segment: `pieces` of `piece_bytes` each, which start `stride` apart.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub offset: u64,
    pub pieces: u64,
    pub piece_bytes: u64,
    pub stride: u64,
    pub big_endian: bool,
}

/// The file, a group or a channel.
#[derive(Default)]
pub(super) struct Object {
    pub properties: IndexMap<String, String>,
    pub value_type: Option<ValueType>,
    pub runs: Vec<Run>,
    /// In each chunk, as it was last described.
    chunk_bytes: u64,
}

impl Object {
    pub fn bytes(&self) -> u64 {
        self.runs.iter().map(|run| run.pieces * run.piece_bytes).sum()
    }
}

/// Reads a segment's metadata in order.
struct Cursor<'a> {
    fields: Fields<'a>,
    place: usize,
}

impl Cursor<'_> {
    fn uint(&mut self, bytes: usize) -> Result<u64, Cause> {
        self.place += bytes;
        self.fields.uint(self.place - bytes, bytes)
    }

    fn text(&mut self) -> Result<String, Cause> {
        let length = self.uint(4)? as usize;
        self.place += length;
        Ok(String::from_utf8_lossy(self.fields.slice(self.place - length, length)?).into_owned())
    }

    /// Empty unless it is text or a real number.
    fn property(&mut self) -> Result<String, Cause> {
        Ok(match ValueType::of(self.uint(4)?)? {
            ValueType::Text => self.text()?,
            ValueType::Number(SampleType::Float32) => f64::from(f32::from_bits(self.uint(4)? as u32)).to_string(),
            ValueType::Number(SampleType::Float64) => f64::from_bits(self.uint(8)?).to_string(),
            ValueType::Number(integer) if integer.kind() == 'u' => self.uint(integer.bytes())?.to_string(),
            ValueType::Number(integer) => {
                let spare_bits = 64 - 8 * integer.bytes();
                ((self.uint(integer.bytes())? << spare_bits) as i64 >> spare_bits).to_string()
            }
            other => {
                self.place += other.bytes() as usize;
                String::new()
            }
        })
    }
}

#[derive(Default)]
struct Reader {
    objects: IndexMap<String, Object>,
    /// The objects in the order of a chunk, and whether each has values in it.
    listed: IndexMap<usize, bool>,
    runs: usize,
}

/// Every object by its path, such as `/'group'/'channel'`.
pub(super) fn read_objects(file: &mut BinaryFile) -> Result<IndexMap<String, Object>, Cause> {
    let mut reader = Reader::default();
    let mut offset = 0;
    while offset < file.length {
        offset = reader.read_segment(file, offset)?;
    }
    Ok(reader.objects)
}

impl Reader {
    /// Returns where it ends.
    fn read_segment(&mut self, file: &mut BinaryFile, start: u64) -> Result<u64, Cause> {
        let lead_in = file.bytes(start, LEAD_IN_BYTES)?;
        if !lead_in.starts_with(SIGNATURE) {
            return Err(format!("there is no TDMS segment at byte {start}").into());
        }
        let flags = Fields::little(&lead_in).uint(4, 4)?;
        let big_endian = flags & BIG_ENDIAN != 0;
        let length = Fields { bytes: &lead_in, big_endian }.uint(12, 8)?;
        let metadata_bytes = Fields { bytes: &lead_in, big_endian }.uint(20, 8)?;
        if length == u64::MAX {
            return Err("the file is cut short: its writer never finished the last segment".into());
        }
        let body = start + LEAD_IN_BYTES;
        file.require(body, length)?;
        if metadata_bytes > length.min(MAX_METADATA_BYTES) {
            return Err(format!("the segment at byte {start} declares {metadata_bytes} bytes of metadata").into());
        }
        if flags & HAS_METADATA != 0 {
            if flags & HAS_NEW_LIST != 0 {
                self.listed = IndexMap::new();
            }
            let bytes = file.bytes(body, metadata_bytes)?;
            let mut cursor = Cursor { fields: Fields { bytes: &bytes, big_endian }, place: 0 };
            for _ in 0..cursor.uint(4)? {
                self.read_object(&mut cursor)?;
            }
        }
        if flags & HAS_VALUES != 0 && length > metadata_bytes {
            self.place_values(body + metadata_bytes, length - metadata_bytes, flags)?;
        }
        Ok(body + length)
    }

    fn read_object(&mut self, cursor: &mut Cursor) -> Result<(), Cause> {
        if self.objects.len() == MAX_OBJECTS {
            return Err(past_limit(format!("the file holds more than the limit of {MAX_OBJECTS} channels")));
        }
        let entry = self.objects.entry(cursor.text()?);
        let index_length = cursor.uint(4)?;
        self.listed.insert(entry.index(), index_length != NO_VALUES);
        let object = entry.or_default();
        if INDEX_LENGTHS.contains(&index_length) {
            let value_type = ValueType::of(cursor.uint(4)?)?;
            let dimensions = cursor.uint(4)?;
            let count = cursor.uint(8)?;
            if dimensions != 1 || *object.value_type.get_or_insert(value_type) != value_type {
                return Err("a channel changes its type, or has several dimensions".into());
            }
            let sizes = if value_type == ValueType::Text { [cursor.uint(8)?, 1] } else { [count, value_type.bytes()] };
            object.chunk_bytes = product(sizes)?;
        } else if index_length != NO_VALUES && index_length != AS_BEFORE {
            return Err(unsupported("it holds DAQmx's raw data, which is not supported; log scaled values instead"));
        }
        for _ in 0..cursor.uint(4)? {
            object.properties.insert(cursor.text()?, cursor.property()?);
        }
        Ok(())
    }

    fn place_values(&mut self, mut offset: u64, length: u64, flags: u64) -> Result<(), Cause> {
        self.runs += self.listed.len();
        if self.runs > MAX_RUNS {
            return Err(past_limit(format!("the file is in more than the limit of {MAX_RUNS} pieces; defragment it")));
        }
        let with_values = self.listed.iter().filter(|(_, has_values)| **has_values).map(|(&object, _)| object);
        let channels: Vec<usize> = with_values.filter(|&object| self.objects[object].chunk_bytes > 0).collect();
        let is_interleaved = flags & INTERLEAVED != 0 && channels.len() > 1;
        let piece_bytes = |object: &Object| match object.value_type {
            Some(value_type) if is_interleaved => value_type.bytes(),
            _ => object.chunk_bytes,
        };
        let stride = channels.iter().map(|&object| piece_bytes(&self.objects[object])).fold(0, u64::saturating_add);
        if !length.is_multiple_of(stride) {
            return Err(
                format!("{length} bytes of values at byte {offset} do not divide into chunks of {stride}").into()
            );
        }
        for channel in channels {
            let object = &mut self.objects[channel];
            let piece_bytes = piece_bytes(object);
            object.runs.push(Run {
                offset,
                pieces: length / stride,
                piece_bytes,
                stride,
                big_endian: flags & BIG_ENDIAN != 0,
            });
            offset += piece_bytes;
        }
        Ok(())
    }
}
