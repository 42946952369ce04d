//! MATLAB files of version 5 to 7: tagged elements, each an array or a deflated array.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use flate2::bufread::ZlibDecoder;
use itertools::Itertools;

use crate::formats::arrays::{self, Archive, Array, Content, rows_of_text};
use crate::formats::binary::{BinaryFile, Fields, product, require_bytes};
use crate::formats::contents::{Cause, Contents, Input, check_packing, past_limit};
use crate::formats::iq::Magnitude;
use crate::formats::parsed::Parsed;
use crate::sample::with_type;
use crate::storage::{Layout, Storage, Stored};
use crate::{Sample, SampleType, TraceInfo, TraceSource};

const MATRIX: u64 = 14;
const COMPRESSED: u64 = 15;
const CELL_CLASS: u64 = 1;
const STRUCT_CLASS: u64 = 2;
const CHAR_CLASS: u64 = 4;
const SPARSE_CLASS: u64 = 5;
const OPAQUE_CLASS: u64 = 17;
const NUMERIC_CLASSES: std::ops::RangeInclusive<u64> = 6..=15;
const COMPLEX_FLAG: u64 = 0x800;
/// Limits on names, lists of fields and text, and on how deep structures nest.
const MAX_SMALL_BYTES: u64 = 64 << 20;
const MAX_ARRAYS: usize = 1 << 22;
const OBJECT: &str = "a MATLAB object, such as a table";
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

#[derive(Clone, Copy)]
struct Part {
    /// From the start of the variable, once inflated.
    offset: u64,
    sample_type: SampleType,
}

/// Where an array's elements are.
#[derive(Default)]
struct Place {
    /// The start of the variable that holds it, and whether that is deflated.
    variable: (u64, bool),
    /// Its numbers: the real parts and any imaginary ones, or those of each of its cells.
    parts: Vec<Part>,
    is_cell_array: bool,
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

    /// The start of an array's numbers, which come next.
    fn part(&mut self, array: &Array) -> Result<Part, Cause> {
        let (code, length) = self.tag()?;
        let sample_type =
            stored_type(code).ok_or_else(|| format!("`{}` is stored as the unknown type {code}", array.name))?;
        if product([array.len(), sample_type.bytes() as u64])? != length {
            return Err(format!("`{}` has the shape {:?}, but {length} bytes", array.name, array.shape).into());
        }
        Ok(Part { offset: self.position, sample_type })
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

pub(super) fn read(input: &Input, mut file: BinaryFile, big_endian: bool) -> Result<Contents, Cause> {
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
    mat.weigh_objects();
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
        let mut array = Array { name: String::new(), shape: vec![0], content: Content::Numbers(SampleType::Float64) };
        if length > 0 {
            // An object's shape is kept with its contents.
            array.shape = if class == OPAQUE_CLASS { Vec::new() } else { elements.numbers()? };
            array.name = name_of(&elements.numbers()?);
        }
        array.name = field.unwrap_or(array.name);
        let mut place = Place { variable: elements.variable, ..Place::default() };
        let other = |what| Content::other(what, Some(length));
        if depth == MAX_DEPTH || self.arrays.len() == MAX_ARRAYS {
            return Err(past_limit(format!(
                "structures nest deeper than the limit of {MAX_DEPTH}, or hold over {MAX_ARRAYS} arrays"
            )));
        }
        match class {
            _ if length == 0 => {}
            STRUCT_CLASS if array.len() == 1 => {
                let name_length = elements.numbers()?.first().map_or(1, |&length| length.max(1));
                let mut field_end = 0;
                for name in elements.numbers()?.chunks(name_length as usize) {
                    elements.skip_to(field_end)?;
                    field_end = self.list(elements, Some(format!("{}/{}", array.name, name_of(name))), depth + 1)?;
                }
                return Ok(end);
            }
            STRUCT_CLASS => array.content = other("an array of structures"),
            CELL_CLASS => {
                array.content = other("cells that are neither text nor vectors of one length");
                self.list_cells(elements, &mut array, &mut place, depth)?;
            }
            CHAR_CLASS => {
                if array.len() < MAX_SMALL_BYTES / 4 {
                    let letters = elements.numbers()?.into_iter().map(|letter| letter as u16).collect_vec();
                    place.text = Some(rows_of_text(&letters, array.shape.first().map_or(0, |&rows| rows as usize)));
                }
                array.shape.truncate(1);
                array.content = Content::Text;
            }
            SPARSE_CLASS => array.content = other("a sparse matrix"),
            OPAQUE_CLASS => array.content = Content::other(OBJECT, None),
            _ if NUMERIC_CLASSES.contains(&class) => {
                let real = elements.part(&array)?;
                place.parts.push(real);
                array.content = Content::Numbers(real.sample_type);
                if flags & COMPLEX_FLAG != 0 {
                    elements
                        .skip_to((real.offset + array.len() * real.sample_type.bytes() as u64).next_multiple_of(8))?;
                    place.parts.push(elements.part(&array)?);
                    array.content = Content::Complex(real.sample_type);
                }
            }
            _ => array.content = other("a MATLAB object or function"),
        }
        self.arrays.push(array);
        self.places.push(place);
        Ok(end)
    }

    /// Makes an array of text from cells of text, and a row of numbers from each cell if all are vectors of one length.
    fn list_cells(
        &mut self,
        elements: &mut Elements,
        array: &mut Array,
        place: &mut Place,
        depth: usize,
    ) -> Result<(), Cause> {
        let first = self.arrays.len();
        let mut cell_end = 0;
        for _ in 0..array.len() {
            elements.skip_to(cell_end)?;
            cell_end = self.list(elements, Some(array.name.clone()), depth + 1)?;
        }
        let cells = self.arrays.split_off(first);
        let places = self.places.split_off(first);
        // A structure in a cell gives its fields, under longer names.
        if cells.len() as u64 != array.len() || cells.iter().any(|cell| cell.name != array.name) {
            return Ok(());
        }
        let is_vector = |cell: &Array| {
            matches!(cell.content, Content::Numbers(_)) && cell.len() > 0 && cell.shape.contains(&cell.len())
        };
        if cells.iter().all(|cell| cell.content == Content::Text && cell.len() <= 1) {
            array.content = Content::Text;
            place.text = Some(places.into_iter().map(|cell| cell.text.unwrap_or_default().concat()).collect());
        } else if cells.iter().all(is_vector) && cells.iter().map(Array::len).all_equal() {
            array.shape = vec![array.len(), cells[0].len()];
            array.content = Content::Numbers(SampleType::Float64);
            place.parts = places.iter().map(|cell| cell.parts[0]).collect();
            place.is_cell_array = true;
        }
        Ok(())
    }

    /// The contents of every object are in one array with no name, which is no variable.
    fn weigh_objects(&mut self) {
        let Some(nameless) = self.arrays.iter().position(|array| array.name.is_empty()) else { return };
        self.places.remove(nameless);
        let bytes = self.arrays.remove(nameless).len();
        for array in self.arrays.iter_mut().filter(|array| array.content == Content::other(OBJECT, None)) {
            array.content = Content::other(OBJECT, Some(bytes));
        }
    }

    fn open_part(
        &self,
        array: usize,
        part: Part,
        info: TraceInfo,
        time_first: bool,
    ) -> Result<Arc<dyn TraceSource>, Cause> {
        let variable @ (start, deflated) = self.places[array].variable;
        let length = self.arrays[array].len() * part.sample_type.bytes() as u64;
        let mut storage = Storage::File;
        let mut stored = start + part.offset..self.length;
        if deflated {
            let mut elements = self.elements(variable)?;
            elements.skip_to(part.offset)?;
            stored = self.input.spool.append(elements.input.by_ref().take(length))?;
            storage = Storage::Spool(self.input.spool.clone());
            // The checksum comes last.
            elements.skip_to(u32::MAX.into())?;
        }
        require_bytes(length, stored.end.saturating_sub(stored.start))?;
        let layout = Layout::of_column_major(&info, time_first);
        let samples = Stored::new(TraceInfo { sample_type: part.sample_type, ..info }, self.input.path, stored.start);
        Ok(Arc::new(Stored { storage, layout, big_endian: self.big_endian, ..samples }))
    }

    /// Each cell has a stored type of its own, so they are widened.
    fn open_cells(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause> {
        let place = &self.places[array];
        let mut elements = self.elements(place.variable)?;
        let mut parsed = Parsed::new();
        for part in &place.parts {
            elements.skip_to(part.offset)?;
            let mut bytes = elements.bytes(self.arrays[array].shape[1] * part.sample_type.bytes() as u64)?;
            for stored in bytes.chunks_mut(part.sample_type.bytes()) {
                if self.big_endian != cfg!(target_endian = "big") {
                    stored.reverse();
                }
                parsed.push(with_type!(part.sample_type, T => bytemuck::pod_read_unaligned::<T>(stored).widen()))?;
            }
        }
        let layout = Layout::of_column_major(&info, !time_first);
        Ok(Arc::new(Stored { layout, ..parsed.finish(info, self.input)? }))
    }
}

impl Archive for Mat<'_> {
    const FORMAT: &'static str = "MATLAB";

    fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    fn open(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause> {
        let part = |part| self.open_part(array, part, info.clone(), time_first);
        match self.places[array].parts[..] {
            _ if self.places[array].is_cell_array => self.open_cells(array, info, time_first),
            [real] => part(real),
            [real, imaginary] => Ok(Arc::new(Magnitude::of(part(real)?, part(imaginary)?))),
            _ => Err("the file holds no samples".into()),
        }
    }

    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause> {
        Ok(self.places[array].text.clone())
    }
}
