//! Zarr 2 and 3: a folder that is an array, or a group of them.

mod chunks;
mod metadata;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use laocoon_tables::folder;
use serde_json::Value;

use super::arrays::{self, Archive, Array, Content};
use super::binary::{BinaryFile, Fields};
use super::chunked::{ChunkStore, Chunked, Encoding, row_major};
use super::contents::{Cause, Contents, Input, past_limit, problem_of};
use super::numpy::{content_of, strings_of};
use crate::{SampleType, TraceInfo, TraceSource};
use chunks::Chunks;
use metadata::{Metadata, VARIABLE_TEXT};

const DESCRIPTIONS: [&str; 3] = ["zarr.json", ".zarray", ".zgroup"];
const MAX_JSON_BYTES: u64 = 64 << 20;
const MAX_DEPTH: usize = 16;
const MAX_NODES: usize = 100_000;
const MAX_FILES: usize = 1 << 24;

pub(crate) fn is_store(path: &Path) -> bool {
    path.is_dir() && DESCRIPTIONS.iter().any(|name| path.join(name).is_file())
}

#[derive(Default)]
struct Store {
    arrays: Vec<Array>,
    members: Vec<(PathBuf, Metadata)>,
    /// Of each array and group, by its name.
    attributes: HashMap<String, Vec<(String, String)>>,
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut store = Store::default();
    store.list(input.path, "", 0)?;
    arrays::read(&store, input)
}

/// `Null` if there is no such file.
fn read_json(path: &Path) -> Result<Value, Cause> {
    if !path.is_file() {
        return Ok(Value::Null);
    }
    laocoon_core::inputs::note(path);
    let parse =
        || Ok(serde_json::from_str(&with_quoted_non_numbers(&BinaryFile::open(path)?.bytes(0, MAX_JSON_BYTES)?))?);
    parse().map_err(|cause| problem_of(cause).in_file(path).into())
}

/// Python writes these bare in attributes, which JSON does not allow.
fn with_quoted_non_numbers(json: &[u8]) -> String {
    let text = String::from_utf8_lossy(json).into_owned();
    ["NaN", "Infinity", "-Infinity"]
        .iter()
        .fold(text, |text, word| text.replace(&format!("\": {word}"), &format!("\": \"{word}\"")))
}

/// Notes every file below `folder` as an input, and adds up their sizes.
fn note_files(folder: &Path, depth: usize, files: &mut usize) -> Result<u64, Cause> {
    let mut bytes = 0;
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        *files += 1;
        if *files > MAX_FILES || depth == MAX_DEPTH {
            return Err(past_limit(format!("an array is past the limit of {MAX_FILES} files in {MAX_DEPTH} levels")));
        }
        if path.is_dir() {
            bytes += note_files(&path, depth + 1, files)?;
        } else {
            laocoon_core::inputs::note(&path);
            bytes += path.metadata()?.len();
        }
    }
    Ok(bytes)
}

fn fill_bytes(parts: &[f64], sample_type: SampleType, big_endian: bool) -> Vec<u8> {
    let stored = |&part: &f64| {
        let bits = match sample_type {
            SampleType::Float16 => half::f16::from_f64(part).to_bits().into(),
            SampleType::Float32 => (part as f32).to_bits().into(),
            SampleType::Float64 => part.to_bits(),
            _ => part as i128 as u64,
        };
        let mut bytes = bits.to_le_bytes()[..sample_type.bytes()].to_vec();
        if big_endian {
            bytes.reverse();
        }
        bytes
    };
    parts.iter().flat_map(stored).collect()
}

/// A count, and then each string after its length.
fn variable_strings(chunk: &[u8]) -> Result<Vec<String>, Cause> {
    let fields = Fields::little(chunk);
    let mut place = 4;
    let next = |_| {
        let length = fields.uint(place, 4)? as usize;
        let text = String::from_utf8_lossy(fields.slice(place + 4, length)?).into_owned();
        place += 4 + length;
        Ok(text)
    };
    (0..fields.uint(0, 4)?).map(next).collect()
}

impl Store {
    fn list(&mut self, path: &Path, name: &str, depth: usize) -> Result<(), Cause> {
        if depth == MAX_DEPTH || self.attributes.len() == MAX_NODES {
            return Err(past_limit(format!("the store is past the limit of {MAX_NODES} arrays in {MAX_DEPTH} levels")));
        }
        let mut json = read_json(&path.join("zarr.json"))?;
        if json.is_null() {
            json = read_json(&path.join(".zarray"))?;
        }
        let beside = read_json(&path.join(".zattrs"))?;
        let attributes = [&json["attributes"], &beside].into_iter().filter_map(Value::as_object).flatten();
        let as_text = |(name, value): (&String, &Value)| {
            (name.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        self.attributes.insert(name.to_owned(), attributes.map(as_text).collect());
        if json["shape"].is_null() {
            for child in folder::contents(path)?.into_iter().filter(|child| is_store(child)) {
                let own_name = child.file_name().unwrap_or_default().to_string_lossy();
                self.list(&child, format!("{name}/{own_name}").trim_start_matches('/'), depth + 1)?;
            }
            return Ok(());
        }
        let metadata = Metadata(json);
        let descr = metadata.descr();
        let content = if descr == VARIABLE_TEXT { Content::Text } else { content_of(&descr, None) };
        self.arrays.push(Array { name: name.to_owned(), shape: metadata.shape()?, content });
        self.members.push((path.to_owned(), metadata));
        Ok(())
    }
}

impl Archive for Store {
    const FORMAT: &'static str = "Zarr";

    fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    fn open(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause> {
        let (folder, metadata) = &self.members[array];
        let layout = metadata.layout()?;
        let shape = &self.arrays[array].shape;
        let complex = self.arrays[array].is_complex();
        let element_bytes = info.sample_type.bytes() as u64 * (1 + u64::from(complex));
        let (mut axes, bytes) = row_major(shape, &layout.chunk, element_bytes)?;
        let mut step = element_bytes;
        for &axis in layout.order.iter().rev() {
            axes[axis].step = step;
            step *= axes[axis].chunk;
        }
        let fill = fill_bytes(&metadata.fill(), info.sample_type, layout.big_endian);
        let encoding = Encoding { big_endian: layout.big_endian, complex, fill, ..Encoding::default() };
        let chunks = Arc::new(Chunks { folder: folder.clone(), layout, bytes: Some(bytes) });
        Ok(Chunked::open(info, folder, chunks, axes, time_first, encoding))
    }

    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause> {
        let (folder, metadata) = &self.members[array];
        let layout = metadata.layout()?;
        let length = self.arrays[array].len() as usize;
        self.arrays[array].text_bytes(size_of::<String>() as u64)?;
        let descr = format!("{}{}", if layout.big_endian { ">" } else { "" }, metadata.descr());
        row_major(&self.arrays[array].shape, &layout.chunk, 1)?;
        let [chunk_length] = layout.chunk[..] else { return Ok(None) };
        let chunks = Chunks { folder: folder.clone(), layout, bytes: None };
        let unwritten = metadata.0["fill_value"].as_str().unwrap_or_default();
        let mut strings = Vec::new();
        for place in 0..(length as u64).div_ceil(chunk_length) {
            let cells = match chunks.chunk(&[place])? {
                Some(chunk) if descr == VARIABLE_TEXT => Some(variable_strings(&chunk)?),
                Some(chunk) => strings_of(&descr, |_| Ok(chunk))?,
                None => Some(vec![unwritten.to_owned(); length.min(chunk_length as usize)]),
            };
            let Some(cells) = cells else { return Ok(None) };
            strings.extend(cells);
        }
        strings.truncate(length);
        Ok(Some(strings))
    }

    fn attributes(&self, array: usize) -> Vec<(String, String)> {
        let array = &self.arrays[array];
        let names = std::iter::once(array.name.as_str()).chain(array.groups());
        names.filter_map(|name| self.attributes.get(name)).flatten().cloned().collect_vec()
    }

    fn stored_bytes(&self, array: usize, _: &Path) -> Result<u64, Cause> {
        note_files(&self.members[array].0, 0, &mut 0)
    }
}
