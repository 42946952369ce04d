//! MATLAB files of version 5 to 7: tagged elements, each an array or a deflated array.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use flate2::bufread::ZlibDecoder;
use itertools::Itertools;

use super::arrays::{self, Archive, Array, rows_of_text};
use super::binary::{BinaryFile, Fields, product, require_bytes};
use super::contents::{Cause, Contents, Input, check_packing, past_limit, unsupported};
use super::hdf5;
use crate::storage::{Layout, Storage, Stored};
use crate::{SampleType, TraceInfo, TraceSource};

const MATRIX: u64 = 14;
const COMPRESSED: u64 = 15;
const STRUCT_CLASS: u64 = 2;
const CHAR_CLASS: u64 = 4;
const NUMERIC_CLASSES: std::ops::RangeInclusive<u64> = 6..=15;
const COMPLEX_FLAG: u64 = 0x800;
/// Limits on names, lists of fields and text, and on how deep structures nest.
const MAX_SMALL_BYTES: u64 = 64 << 20;
const MAX_DEPTH: usize = 16;

/// The type that numbers are stored in, which may be narrower than their class.
fn stored_type(code: u64) -> Option<SampleType> {
    use SampleType::*;
    let types = [
        (1, Int8),
        (2, Uint8),
        (3, Int16),
        (4, Uint16),
        (5, Int32),
        (6, Uint32),
        (7, Float32),
        (9, Float64),
        (12, Int64),
        (13, Uint64),
    ];
    types.into_iter().find(|(known, _)| *known == code).map(|(_, sample_type)| sample_type)
}

/// Where an array's elements are.
#[derive(Default)]
struct Place {
    /// The start of the variable that holds it, and whether that is deflated.
    variable: (u64, bool),
    /// From the start of the variable, once inflated.
    offset: u64,
    text: Option<Vec<String>>,
}

struct Mat<'a> {
    input: &'a Input<'a>,
    big_endian: bool,
    length: u64,
    arrays: Vec<Array>,
    places: Vec<Place>,
}

/// A variable's elements, read in order.
struct Elements {
    input: Box<dyn Read>,
    big_endian: bool,
    variable: (u64, bool),
    position: u64,
}

impl Elements {
    fn bytes(&mut self, count: u64) -> Result<Vec<u8>, Cause> {
        let mut bytes = Vec::new();
        self.position += self.input.by_ref().take(count.min(MAX_SMALL_BYTES)).read_to_end(&mut bytes)? as u64;
        Fields::little(&bytes).slice(0, count as usize)?;
        Ok(bytes)
    }

    fn word(&mut self) -> Result<u64, Cause> {
        Fields { big_endian: self.big_endian, bytes: &self.bytes(4)? }.uint(0, 4)
    }

    /// An element's type and length. A small one packs both into one word.
    fn tag(&mut self) -> Result<(u64, u64), Cause> {
        let first = self.word()?;
        Ok(if first >> 16 == 0 { (first, self.word()?) } else { (first & 0xffff, first >> 16) })
    }

    fn skip_to(&mut self, position: u64) -> Result<(), Cause> {
        let gap = position.saturating_sub(self.position);
        self.position += io::copy(&mut self.input.by_ref().take(gap), &mut io::sink())?;
        Ok(())
    }

    /// The next element, as unsigned numbers.
    fn numbers(&mut self) -> Result<Vec<u64>, Cause> {
        let (code, length) = self.tag()?;
        let bytes = self.bytes(length)?;
        self.skip_to(self.position.next_multiple_of(8))?;
        let width = match code {
            16 => return Ok(String::from_utf8_lossy(&bytes).encode_utf16().map(u64::from).collect()),
            17 => 2,
            _ => stored_type(code).map_or(4, SampleType::bytes),
        };
        bytes.chunks(width).map(|bytes| Fields { bytes, big_endian: self.big_endian }.uint(0, width)).collect()
    }
}

fn name_of(letters: &[u64]) -> String {
    letters.iter().take_while(|&&letter| letter != 0).map(|&letter| char::from(letter as u8)).collect()
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut file = BinaryFile::open(input.path)?;
    let head = file.bytes(0, 128)?;
    if head.starts_with(b"MATLAB 7.3") {
        return hdf5::read_matlab(input);
    }
    let big_endian = match head.get(126..) {
        Some(b"IM") => false,
        Some(b"MI") => true,
        _ => return Err(unsupported("not a MATLAB file of version 5 or later; save it with -v7")),
    };
    let mut mat = Mat { input, big_endian, length: file.length, arrays: Vec::new(), places: Vec::new() };
    let mut offset = 128;
    while offset < file.length {
        let tag = Fields { bytes: &file.bytes(offset, 8)?, big_endian };
        let code = tag.uint(0, 4)?;
        let length = tag.uint(4, 4)?;
        file.require(offset + 8, length)?;
        if code != MATRIX && code != COMPRESSED {
            return Err(format!("the element at byte {offset} is of type {code}, not an array").into());
        }
        let mut elements = mat.elements((offset, code == COMPRESSED))?;
        mat.list(&mut elements, None, 0)?;
        offset += 8 + length;
    }
    arrays::read(&mat, input)
}

impl Mat<'_> {
    fn elements(&self, variable @ (offset, deflated): (u64, bool)) -> Result<Elements, Cause> {
        let mut file = BufReader::new(File::open(self.input.path)?);
        file.seek(SeekFrom::Start(if deflated { offset + 8 } else { offset }))?;
        let input: Box<dyn Read> = if deflated { Box::new(ZlibDecoder::new(file)) } else { Box::new(file) };
        Ok(Elements { input, big_endian: self.big_endian, variable, position: 0 })
    }

    /// Records the next array, or a structure's fields, and returns where it ends.
    fn list(&mut self, elements: &mut Elements, field: Option<String>, depth: usize) -> Result<u64, Cause> {
        let (_, length) = elements.tag()?;
        check_packing(self.input.path, length)?;
        let end = elements.position + length;
        let flags = if length == 0 { 0 } else { elements.numbers()?.first().copied().unwrap_or(0) };
        let class = flags & 0xff;
        // Objects, such as MATLAB's strings and tables, are laid out in their own way.
        if !(1..=15).contains(&class) {
            return Ok(end);
        }
        let shape = elements.numbers()?;
        let own_name = name_of(&elements.numbers()?);
        let mut array = Array { name: field.unwrap_or(own_name), shape, sample_type: None };
        let mut place = Place { variable: elements.variable, ..Place::default() };
        if class == STRUCT_CLASS && array.len() == 1 {
            if depth == MAX_DEPTH {
                return Err(past_limit(format!("structures nest deeper than the limit of {MAX_DEPTH}")));
            }
            let name_length = elements.numbers()?.first().map_or(1, |&length| length.max(1));
            let mut field_end = 0;
            for name in elements.numbers()?.chunks(name_length as usize) {
                elements.skip_to(field_end)?;
                field_end = self.list(elements, Some(format!("{}/{}", array.name, name_of(name))), depth + 1)?;
            }
        } else if class == CHAR_CLASS && array.len() < MAX_SMALL_BYTES / 4 {
            array.shape.truncate(1);
            let letters = elements.numbers()?.into_iter().map(|letter| letter as u16).collect_vec();
            place.text = Some(rows_of_text(&letters, array.len() as usize));
        } else if NUMERIC_CLASSES.contains(&class) && flags & COMPLEX_FLAG == 0 {
            let (code, length) = elements.tag()?;
            let sample_type =
                stored_type(code).ok_or_else(|| format!("`{}` is stored as the unknown type {code}", array.name))?;
            if product([array.len(), sample_type.bytes() as u64])? != length {
                return Err(format!("`{}` has the shape {:?}, but {length} bytes", array.name, array.shape).into());
            }
            array.sample_type = Some(sample_type);
            place.offset = elements.position;
        }
        self.arrays.push(array);
        self.places.push(place);
        Ok(end)
    }
}

impl Archive for Mat<'_> {
    const FORMAT: &'static str = "MATLAB";

    fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    fn open(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause> {
        let Place { variable: variable @ (start, deflated), offset, .. } = self.places[array];
        let length = self.arrays[array].len() * info.sample_type.bytes() as u64;
        let (storage, stored) = if deflated {
            let mut elements = self.elements(variable)?;
            elements.skip_to(offset)?;
            let stored = self.input.spool.append(elements.input.by_ref().take(length))?;
            // The checksum comes last.
            elements.skip_to(u32::MAX.into())?;
            (Storage::Spool(self.input.spool.clone()), stored)
        } else {
            (Storage::File, start + offset..self.length)
        };
        require_bytes(length, stored.end.saturating_sub(stored.start))?;
        let layout = if time_first || info.traces == 1 { Layout::Packed } else { Layout::Columns };
        Ok(Arc::new(Stored {
            storage,
            layout,
            big_endian: self.big_endian,
            ..Stored::new(info, self.input.path, stored.start)
        }))
    }

    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause> {
        Ok(self.places[array].text.clone())
    }
}
