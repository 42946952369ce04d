//! What a dataset's elements, or one field of its records, hold.

use hdf5_reader::{ByteOrder, Datatype};

use crate::SampleType;
use crate::formats::arrays::Content;
use crate::formats::binary::Fields;
use crate::formats::contents::{Cause, unsupported};

/// The names that h5py, MATLAB and radios give the parts of a complex number.
const COMPLEX_PARTS: [[&str; 2]; 4] = [["r", "i"], ["real", "imag"], ["re", "im"], ["i", "q"]];

pub(super) struct Element {
    pub content: Content,
    pub big_endian: bool,
    /// Of an element that is itself an array.
    pub shape: Vec<u64>,
}

impl Element {
    pub fn of(datatype: &Datatype) -> Self {
        let plain = |content| Self { content, big_endian: false, shape: Vec::new() };
        let other = |what| plain(Content::other(what, None));
        let number = |kind, size: u8, order| match SampleType::of(kind, size.into()) {
            Some(known) => Self { big_endian: order == ByteOrder::BigEndian, ..plain(Content::Numbers(known)) },
            None => other("numbers of an unusual size"),
        };
        match datatype {
            &Datatype::FixedPoint { size, signed, byte_order } => {
                number(if signed { 'i' } else { 'u' }, size, byte_order)
            }
            &Datatype::FloatingPoint { size, byte_order } => number('f', size, byte_order),
            Datatype::Enum { base, .. } => Self::of(base),
            Datatype::Array { base, dims } => {
                let inner = Self::of(base);
                Self { shape: [&dims[..], &inner.shape].concat(), ..inner }
            }
            Datatype::String { .. } | Datatype::VarLen { kind: hdf5_reader::VarLenKind::String, .. } => {
                plain(Content::Text)
            }
            Datatype::VarLen { .. } => other("rows of varying length"),
            Datatype::Compound { .. } => Self::complex(datatype).unwrap_or_else(|| other("records")),
            _ => other("neither numbers nor text"),
        }
    }

    fn complex(datatype: &Datatype) -> Option<Self> {
        let Datatype::Compound { size, fields } = datatype else { return None };
        let [real, imaginary] = &fields[..] else { return None };
        let part = Self::of(&real.datatype);
        let Content::Numbers(sample_type) = part.content else { return None };
        let names = [real, imaginary].map(|field| field.name.to_lowercase());
        let bytes = sample_type.bytes() as u32;
        let is_pair = COMPLEX_PARTS.iter().any(|parts| names == *parts)
            && real.datatype == imaginary.datatype
            && part.shape.is_empty()
            && [real.byte_offset, imaginary.byte_offset, *size] == [0, bytes, 2 * bytes];
        if is_pair { Some(Self { content: Content::Complex(sample_type), ..part }) } else { None }
    }
}

/// The bits that count, of integers that do not use them all, from a datatype as it is stored. `hdf5-reader` drops
/// this, and takes every float for IEEE's.
pub(super) fn significant_bits(stored: &[u8]) -> Result<Option<std::ops::Range<u32>>, Cause> {
    const INTEGER: u64 = 0;
    const FLOAT: u64 = 1;
    /// The bits in all, and those of the exponent and the mantissa.
    const IEEE: [[u64; 3]; 3] = [[16, 5, 10], [32, 8, 23], [64, 11, 52]];
    let fields = Fields::little(stored);
    let class = fields.uint(0, 1)? & 0xf;
    if class != INTEGER && class != FLOAT {
        return Ok(None);
    }
    let width = 8 * fields.uint(4, 4)?;
    let first = fields.uint(8, 2)?;
    let precision = fields.uint(10, 2)?;
    if class == FLOAT {
        let is_ieee = precision == width && IEEE.contains(&[width, fields.uint(13, 1)?, fields.uint(15, 1)?]);
        return if is_ieee { Ok(None) } else { Err(unsupported("the dataset's floats are not IEEE 754's")) };
    }
    if precision == 0 || first + precision > width {
        return Err(format!("{precision} bits from bit {first} do not fit an integer of {width}").into());
    }
    Ok(if precision < width { Some(first as u32..(first + precision) as u32) } else { None })
}
