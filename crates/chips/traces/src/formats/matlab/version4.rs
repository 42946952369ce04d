//! MATLAB files of version 4, which oscilloscopes still export: matrices, each a header, a name and its columns.

use std::path::Path;
use std::sync::Arc;

use crate::formats::arrays::{self, Archive, Array, Content, rows_of_text};
use crate::formats::binary::{BinaryFile, Fields, product};
use crate::formats::contents::{Cause, Contents, Input, past_limit};
use crate::formats::iq::Magnitude;
use crate::storage::{Layout, Stored};
use crate::{SampleType, TraceInfo, TraceSource, for_each_trace};

/// In the order of the format's own codes.
const TYPES: [SampleType; 6] = {
    use SampleType::*;
    [Float64, Float32, Int32, Int16, Uint16, Uint8]
};
const HEADER_BYTES: u64 = 20;
const MAX_NAME_BYTES: u64 = 4096;
const MAX_MATRICES: usize = 100_000;

struct Matrix {
    offset: u64,
    elements: u64,
    sample_type: SampleType,
    big_endian: bool,
}

struct Mat<'a> {
    path: &'a Path,
    arrays: Vec<Array>,
    matrices: Vec<Matrix>,
}

pub(super) fn read(input: &Input, mut file: BinaryFile) -> Result<Contents, Cause> {
    let mut mat = Mat { path: input.path, arrays: Vec::new(), matrices: Vec::new() };
    let mut offset = 0;
    while offset < file.length {
        if mat.arrays.len() == MAX_MATRICES {
            return Err(past_limit(format!("the file holds more than the limit of {MAX_MATRICES} matrices")));
        }
        offset = mat.list(&mut file, offset)?;
    }
    arrays::read(&mat, input)
}

impl Mat<'_> {
    /// Records the matrix at `start`, and returns where it ends.
    fn list(&mut self, file: &mut BinaryFile, start: u64) -> Result<u64, Cause> {
        let bytes = file.bytes(start, HEADER_BYTES)?;
        let big_endian = Fields::little(&bytes).uint(0, 4)? >= 1000;
        let header = Fields { bytes: &bytes, big_endian };
        // Its decimal digits are the byte order, a zero, the type of the numbers and the kind of matrix.
        let code = header.uint(0, 4)?;
        let name_bytes = header.uint(16, 4)?;
        let is_header = code / 100 == 10 * u64::from(big_endian) && code % 10 <= 2 && name_bytes <= MAX_NAME_BYTES;
        let Some(&sample_type) = TYPES.get((code / 10 % 10) as usize).filter(|_| is_header) else {
            return Err(format!("not a MATLAB file: there is no matrix at byte {start}").into());
        };
        let mut shape = vec![header.uint(4, 4)?, header.uint(8, 4)?];
        let is_complex = header.uint(12, 4)? != 0;
        let name = Fields::little(&file.bytes(start + HEADER_BYTES, name_bytes)?).text(0, name_bytes as usize)?;
        let offset = start + HEADER_BYTES + name_bytes;
        let elements = product(shape.iter().copied())?;
        let length = product([elements, sample_type.bytes() as u64, 1 + u64::from(is_complex)])?;
        file.require(offset, length)?;
        let content = match code % 10 {
            0 if is_complex => Content::Complex(sample_type),
            0 => Content::Numbers(sample_type),
            1 => {
                shape.truncate(1);
                Content::Text
            }
            _ => Content::other("a sparse matrix", Some(length)),
        };
        self.arrays.push(Array { name: name.unwrap_or_default(), shape, content });
        self.matrices.push(Matrix { offset, elements, sample_type, big_endian });
        Ok(offset + length)
    }

    fn part(&self, array: usize, part: u64, info: TraceInfo, time_first: bool) -> Arc<dyn TraceSource> {
        let Matrix { offset, elements, sample_type, big_endian } = self.matrices[array];
        let layout = Layout::of_column_major(&info, time_first);
        let start = offset + part * elements * sample_type.bytes() as u64;
        Arc::new(Stored { layout, big_endian, ..Stored::new(info, self.path, start) })
    }
}

impl Archive for Mat<'_> {
    const FORMAT: &'static str = "MATLAB 4";

    fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    fn open(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause> {
        let part = |part| self.part(array, part, info.clone(), time_first);
        Ok(if self.arrays[array].is_complex() { Arc::new(Magnitude::of(part(0), part(1))) } else { part(0) })
    }

    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause> {
        let Matrix { elements, sample_type, .. } = self.matrices[array];
        if elements == 0 {
            return Ok(None);
        }
        let rows = self.arrays[array].len();
        self.arrays[array].text_bytes(8 * elements / rows)?;
        let codes = self.part(array, 0, TraceInfo::new(Self::FORMAT, 1, elements as usize, sample_type), false);
        let mut letters = Vec::new();
        for_each_trace(&*codes, 0..1, |_, codes| letters.extend(codes.iter().map(|&code| code as u16)))?;
        Ok(Some(rows_of_text(&letters, rows as usize)))
    }
}
