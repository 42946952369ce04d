//! Checked access to the headers of binary files.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use laocoon_core::text::decode;

use super::contents::Cause;

pub(super) struct BinaryFile {
    file: File,
    pub length: u64,
}

impl BinaryFile {
    pub fn open(path: &Path) -> Result<Self, Cause> {
        let file = File::open(path)?;
        match file.metadata()?.len() {
            0 => Err("the file is empty".into()),
            length => Ok(Self { file, length }),
        }
    }

    /// Up to `count` bytes; fewer where the file ends.
    pub fn bytes(&mut self, offset: u64, count: u64) -> Result<Vec<u8>, Cause> {
        let mut bytes = Vec::with_capacity(count.min(self.length) as usize);
        self.file.seek(SeekFrom::Start(offset.min(self.length)))?;
        self.file.by_ref().take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Refuses a file that ends before `count` bytes of samples at `offset`.
    pub fn require(&self, offset: u64, count: u64) -> Result<(), Cause> {
        require_bytes(count, self.length.saturating_sub(offset))
    }
}

pub(super) fn require_bytes(declared: u64, present: u64) -> Result<(), Cause> {
    if declared > present {
        return Err(
            format!("the file is cut short: {declared} bytes of samples are declared, and {present} present").into()
        );
    }
    Ok(())
}

/// The product of sizes, which a damaged header can push past 64 bits.
pub(super) fn product(sizes: impl IntoIterator<Item = u64>) -> Result<u64, Cause> {
    let product = sizes.into_iter().try_fold(1_u64, u64::checked_mul).filter(|&product| product < 1 << 60);
    product.ok_or_else(|| "the header declares an impossible size".into())
}

/// Fields at fixed places in a header.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl<'a> Fields<'a> {
    pub fn little(bytes: &'a [u8]) -> Self {
        Self { bytes, big_endian: false }
    }

    pub fn slice(self, offset: usize, count: usize) -> Result<&'a [u8], Cause> {
        let field = self.bytes.get(offset..).and_then(|rest| rest.get(..count));
        field.ok_or_else(|| "the file is cut short inside its header".into())
    }

    /// An unsigned integer of up to 8 bytes.
    pub fn uint(self, offset: usize, count: usize) -> Result<u64, Cause> {
        let bytes = self.slice(offset, count)?.iter();
        let shift_in = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        Ok(if self.big_endian { bytes.fold(0, shift_in) } else { bytes.rev().fold(0, shift_in) })
    }

    pub fn f32(self, offset: usize) -> Result<f64, Cause> {
        Ok(f32::from_bits(self.uint(offset, 4)? as u32).into())
    }

    pub fn f64(self, offset: usize) -> Result<f64, Cause> {
        Ok(f64::from_bits(self.uint(offset, 8)?))
    }

    /// Text up to its first zero byte; `None` if blank.
    pub fn text(self, offset: usize, count: usize) -> Result<Option<String>, Cause> {
        let field = self.slice(offset, count)?.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(Some(decode(field).trim().to_owned()).filter(|text| !text.is_empty()))
    }
}

pub(super) fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    haystack.windows(needle.len()).position(|window| window == needle)
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_pass_32_bits_and_never_wrap() {
        assert_eq!(super::product([30_000, 20_000, 8]).unwrap(), 4_800_000_000);
        assert!(super::product([1 << 40, 1 << 40]).is_err());
    }
}
