//! NumPy `.npy` and `.npz`. Arrays of Python objects are pickles, and are never opened.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use laocoon_core::text::decode;
use zip::{CompressionMethod, ZipArchive};

use super::arrays::{self, Archive, Array};
use super::binary::{Fields, product, require_bytes};
use super::contents::{Cause, Contents, Input, unsupported};
use crate::storage::{Layout, Storage, Stored};
use crate::{SampleType, TraceInfo, TraceSource};

const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_BYTES: u64 = 1 << 20;

struct Header {
    descr: String,
    fortran_order: bool,
    shape: Vec<u64>,
    /// The bytes before the first element.
    length: u64,
}

impl Header {
    fn read(input: &mut impl Read) -> Result<Self, Cause> {
        let mut take = |count| -> io::Result<Vec<u8>> {
            let mut bytes = Vec::new();
            input.by_ref().take(count).read_to_end(&mut bytes).map(|_| bytes)
        };
        let start = take(8)?;
        if !start.starts_with(MAGIC) {
            return Err("not a NumPy array file".into());
        }
        let size_bytes = if start.get(6) == Some(&1) { 2 } else { 4 };
        let size = Fields::little(&take(size_bytes)?).uint(0, size_bytes as usize)?;
        let text = take(size.min(MAX_HEADER_BYTES))?;
        let text = decode(Fields::little(&text).slice(0, size as usize)?).replace('"', "'").replace(' ', "");
        let after = |name: &str| text.split_once(&format!("'{name}':")).map(|(_, rest)| rest);
        let parse = || {
            let lengths =
                after("shape")?.strip_prefix('(')?.split_once(')')?.0.split(',').filter(|length| !length.is_empty());
            Some(Self {
                // A list of fields describes records.
                descr: after("descr")?
                    .strip_prefix('\'')
                    .map_or(Some("records"), |rest| rest.split('\'').next())?
                    .to_owned(),
                fortran_order: after("fortran_order")?.split([',', '}']).next()?.to_lowercase().parse().ok()?,
                shape: lengths.map(|length| length.trim_end_matches('L').parse().ok()).collect::<Option<_>>()?,
                length: 8 + size_bytes + size,
            })
        };
        parse().ok_or_else(|| "the array's header is damaged".into())
    }

    /// NumPy's letter for the kind of element, and its size.
    fn element(&self) -> Option<(char, usize)> {
        let mut letters = self.descr.trim_start_matches(['<', '>', '|', '=']).chars();
        Some((letters.next()?, letters.as_str().parse().ok()?))
    }

    fn array(&self, name: &str) -> Array {
        let sample_type =
            self.element().and_then(|(kind, size)| SampleType::of(if kind == 'b' { 'u' } else { kind }, size));
        Array { name: name.to_owned(), shape: self.shape.clone(), sample_type }
    }

    /// The samples of an array that starts at `start` in the file and has `length` bytes there.
    fn samples(
        &self,
        info: TraceInfo,
        time_first: bool,
        path: &Path,
        start: u64,
        length: u64,
    ) -> Result<Stored, Cause> {
        let bytes = product([info.traces as u64, info.samples as u64, info.sample_type.bytes() as u64])?;
        require_bytes(bytes, length.saturating_sub(self.length))?;
        let layout = if self.fortran_order != time_first && info.traces > 1 { Layout::Columns } else { Layout::Packed };
        Ok(Stored { layout, big_endian: self.descr.starts_with('>'), ..Stored::new(info, path, start + self.length) })
    }
}

pub(super) fn open_npy(path: &Path, transpose: bool) -> Result<Stored, Cause> {
    let mut file = File::open(path)?;
    let header = Header::read(&mut file)?;
    let array = header.array("");
    let sample_type = array.sample_type.ok_or_else(|| match header.descr.as_str() {
        "|O" => unsupported("the array holds pickled Python objects, which are never opened; save a numeric array"),
        other => unsupported(format!("the array holds `{other}`, not real numbers")),
    })?;
    let shape = array.shape(transpose)?;
    let info = TraceInfo::new("NumPy", shape.traces, shape.samples, sample_type);
    header.samples(info, shape.time_first, path, 0, file.metadata()?.len())
}

pub(super) fn read_npy(input: &Input) -> Result<Contents, Cause> {
    open_npy(input.path, input.options.table.transpose).map(Contents::of)
}

struct Npz<'a> {
    input: &'a Input<'a>,
    arrays: Vec<Array>,
    /// Each array's header and its place in the archive.
    members: Vec<(Header, usize)>,
}

fn open_zip(path: &Path) -> Result<ZipArchive<BufReader<File>>, Cause> {
    Ok(ZipArchive::new(BufReader::new(File::open(path)?))
        .map_err(|error| format!("not a whole NPZ archive: {error}"))?)
}

pub(super) fn read_npz(input: &Input) -> Result<Contents, Cause> {
    let mut zip = open_zip(input.path)?;
    let mut npz = Npz { input, arrays: Vec::new(), members: Vec::new() };
    for place in 0..zip.len() {
        let mut member = zip.by_index(place)?;
        let name = decode(member.name_raw()).into_owned();
        let Some(name) = name.strip_suffix(".npy") else { continue };
        let header = Header::read(&mut member).map_err(|cause| format!("`{name}`: {cause}"))?;
        npz.arrays.push(header.array(name));
        npz.members.push((header, place));
    }
    arrays::read(&npz, input)
}

impl Archive for Npz<'_> {
    const FORMAT: &'static str = "NumPy archive";

    fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    fn open(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause> {
        let (header, place) = &self.members[array];
        let path = self.input.path;
        let mut zip = open_zip(path)?;
        let member = zip.by_index(*place)?;
        if member.compression() == CompressionMethod::Stored {
            let start = member.data_start().ok_or("the archive is damaged")?;
            let length = member.size().min(File::open(path)?.seek(SeekFrom::End(0))?.saturating_sub(start));
            return Ok(Arc::new(header.samples(info, time_first, path, start, length)?));
        }
        // One byte more than is declared, so that the checksum at the end is reached.
        let declared = header.length + product([self.arrays[array].len(), info.sample_type.bytes() as u64])?;
        let spooled = self.input.spool.append(member.take(declared + 1))?;
        let samples = header.samples(info, time_first, path, spooled.start, spooled.end - spooled.start)?;
        Ok(Arc::new(Stored { storage: Storage::Spool(self.input.spool.clone()), ..samples }))
    }

    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause> {
        let (header, place) = &self.members[array];
        let (unit, count) = match header.element() {
            Some(('U', count @ 1..=4096)) => (4, count),
            Some(('S', count @ 1..=4096)) => (1, count),
            _ => return Ok(None),
        };
        let mut bytes = Vec::new();
        let length = self.arrays[array].text_bytes((unit * count) as u64)?;
        open_zip(self.input.path)?.by_index(*place)?.take(header.length + length).read_to_end(&mut bytes)?;
        let text = |cell: &[u8]| {
            let fields = Fields { bytes: cell, big_endian: header.descr.starts_with('>') };
            let codes = (0..count).filter_map(|place| char::from_u32(fields.uint(place * unit, unit).ok()? as u32));
            codes.take_while(|&letter| letter != '\0').collect()
        };
        Ok(bytes.get(header.length as usize..).map(|cells| cells.chunks_exact(unit * count).map(text).collect()))
    }
}

/// Starts a `.npy` file. The samples follow, a trace at a time, little-endian.
pub fn write_npy_header(
    output: &mut dyn Write,
    sample_type: SampleType,
    traces: usize,
    samples: usize,
) -> io::Result<()> {
    let descr = format!("<{}{}", sample_type.kind(), sample_type.bytes());
    let text = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({traces}, {samples}), }}");
    output.write_all(MAGIC)?;
    // Version 1.0, and 118 bytes of text, which align the samples at 128.
    output.write_all(&[1, 0, 118, 0])?;
    writeln!(output, "{text:<117}")
}
