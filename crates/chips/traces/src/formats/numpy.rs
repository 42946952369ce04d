//! NumPy `.npy` and `.npz`. Arrays of Python objects are pickles, and are never opened.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use laocoon_core::text::decode;
use laocoon_tables::NoteKind;
use zip::{CompressionMethod, ZipArchive};

use super::arrays::{self, Archive, Array, Content, byte_rows};
use super::binary::{Fields, product, require_bytes};
use super::contents::{Cause, Contents, Input};
use super::iq::Magnitude;
use super::stimuli::{ByteRows, OTHER_NAMES, STIMULUS_NAMES, with_stimuli};
use crate::storage::{Layout, Storage, Stored};
use crate::{SampleType, TraceInfo, TraceSource};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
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

    /// `bytes` is the size of its file.
    fn array(&self, name: &str, bytes: u64) -> Array {
        Array { name: name.to_owned(), shape: self.shape.clone(), content: content_of(&self.descr, Some(bytes)) }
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
        let parts = if self.array("", length).is_complex() { 2 } else { 1 };
        let bytes = product([info.traces as u64, info.samples as u64, info.sample_type.bytes() as u64, parts])?;
        require_bytes(bytes, length.saturating_sub(self.length))?;
        let layout = Layout::of_column_major(&info, self.fortran_order == time_first);
        Ok(Stored { layout, big_endian: self.descr.starts_with('>'), ..Stored::new(info, path, start + self.length) })
    }
}

/// NumPy's letter for the kind of element, and its size, from a description such as `<i2`.
fn element(descr: &str) -> Option<(char, usize)> {
    let mut letters = descr.trim_start_matches(['<', '>', '|', '=']).chars();
    Some((letters.next()?, letters.as_str().parse().ok()?))
}

pub(super) fn content_of(descr: &str, bytes: Option<u64>) -> Content {
    let known = match element(descr) {
        Some(('U' | 'S', _)) => Some(Content::Text),
        Some(('b', size)) => SampleType::of('u', size).map(Content::Numbers),
        Some(('c', size)) => SampleType::of('f', size / 2).map(Content::Complex),
        Some((kind, size)) => SampleType::of(kind, size).map(Content::Numbers),
        None => None,
    };
    known.unwrap_or_else(|| match descr {
        "|O" => Content::other("pickled Python objects", bytes),
        _ => Content::other(&format!("`{descr}`"), bytes),
    })
}

/// The strings of a fixed length that `descr` describes.
pub(super) fn strings_of(
    descr: &str,
    read: impl FnOnce(u64) -> Result<Vec<u8>, Cause>,
) -> Result<Option<Vec<String>>, Cause> {
    let Some((kind, count @ 1..=4096)) = element(descr) else { return Ok(None) };
    let unit = if kind == 'U' { 4 } else { 1 };
    let text = |cell: &[u8]| {
        let fields = Fields { bytes: cell, big_endian: descr.starts_with('>') };
        let codes = (0..count).filter_map(|place| char::from_u32(fields.uint(place * unit, unit).ok()? as u32));
        codes.take_while(|&letter| letter != '\0').collect()
    };
    Ok(Some(read((unit * count) as u64)?.chunks_exact(unit * count).map(text).collect()))
}

fn source_of(array: &Array, stored: Stored) -> Arc<dyn TraceSource> {
    if array.is_complex() { Arc::new(Magnitude::of_pairs(stored)) } else { Arc::new(stored) }
}

/// A `.npy` file.
pub(super) struct Npy<'a> {
    path: &'a Path,
    header: Header,
    pub array: Array,
    length: u64,
}

impl<'a> Npy<'a> {
    pub fn open(path: &'a Path) -> Result<Self, Cause> {
        let mut file = File::open(path)?;
        laocoon_core::inputs::note(path);
        let header = Header::read(&mut file)?;
        let length = file.metadata()?.len();
        Ok(Self { path, array: header.array("", length), header, length })
    }

    fn stored(&self, info: TraceInfo, time_first: bool) -> Result<Stored, Cause> {
        self.header.samples(info, time_first, self.path, 0, self.length)
    }

    pub fn samples(&self, transpose: bool) -> Result<Stored, Cause> {
        let sample_type = self.array.sample_type()?;
        let shape = self.array.shape(transpose)?;
        self.stored(TraceInfo::new("NumPy", shape.traces, shape.samples, sample_type), shape.time_first)
    }

    fn byte_rows(&self, traces: usize, time_first: bool) -> Option<ByteRows> {
        byte_rows(&self.array, traces, time_first, |info, time_first| Ok(Arc::new(self.stored(info, time_first)?)))
    }
}

/// The files that may hold what is called `name` for the traces in `path`, most particular first:
/// `a_traces.npy` has `a_keys.npy`, `a_traces_keys.npy`, `a_traces.keys.npy`, and the folder's `keys.npy`.
fn files_beside(path: &Path, names: &[&str]) -> Vec<PathBuf> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let around = ["traces", "trace", "waves"].into_iter().find_map(|word| stem.rsplit_once(word));
    let replaced =
        around.iter().flat_map(|(before, after)| names.iter().map(move |name| format!("{before}{name}{after}")));
    let extended = names.iter().flat_map(|name| ['_', '.'].map(|joint| format!("{stem}{joint}{name}")));
    let stems = replaced.chain(extended).chain(names.iter().map(|&name| name.to_owned()));
    stems.filter(|other| *other != stem).map(|other| path.with_file_name(other + ".npy")).collect()
}

/// The files that would go with the traces in `path`, and hold none themselves.
pub(crate) fn side_files(path: &Path) -> Vec<PathBuf> {
    STIMULUS_NAMES.into_iter().chain([&OTHER_NAMES[..]]).flat_map(|names| files_beside(path, names)).collect()
}

pub(super) fn read_npy(input: &Input) -> Result<Contents, Cause> {
    let transpose = input.options.table.transpose;
    let npy = Npy::open(input.path)?;
    let samples = source_of(&npy.array, npy.samples(transpose)?);
    let traces = samples.info().traces;
    let mut notes = Vec::new();
    if npy.array.is_complex() {
        notes.push(NoteKind::MagnitudeRead);
    }
    let stimuli = STIMULUS_NAMES.map(|names| {
        // A folder of single traces may hold many thousands, and its `plaintexts.npy` is no one file's.
        if traces == 1 {
            return None;
        }
        let file = files_beside(input.path, names).into_iter().find(|file| file.is_file())?;
        let rows = Npy::open(&file).ok().and_then(|npy| npy.byte_rows(traces, transpose));
        if rows.is_none() {
            notes.push(NoteKind::StimulusLeftOut { name: file.display().to_string() });
        }
        rows
    });
    Ok(Contents { sources: vec![with_stimuli(samples, stimuli)], notes, ..Contents::default() })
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
        npz.arrays.push(header.array(name, member.size()));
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
            return Ok(source_of(&self.arrays[array], header.samples(info, time_first, path, start, length)?));
        }
        // One byte more than is declared, so that the checksum at the end is reached.
        let parts = if self.arrays[array].is_complex() { 2 } else { 1 };
        let declared = header.length + product([self.arrays[array].len(), info.sample_type.bytes() as u64, parts])?;
        let spooled = self.input.spool.append(member.take(declared + 1))?;
        let samples = header.samples(info, time_first, path, spooled.start, spooled.end - spooled.start)?;
        Ok(source_of(&self.arrays[array], Stored { storage: Storage::Spool(self.input.spool.clone()), ..samples }))
    }

    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause> {
        let (header, place) = &self.members[array];
        strings_of(&header.descr, |each| {
            let mut bytes = Vec::new();
            let length = self.arrays[array].text_bytes(each)?;
            open_zip(self.input.path)?.by_index(*place)?.take(header.length + length).read_to_end(&mut bytes)?;
            Ok(bytes.split_off(bytes.len().min(header.length as usize)))
        })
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
