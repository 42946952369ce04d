//! MATLAB files. Version 7.3 is HDF5.

mod version4;
mod version5;

use super::binary::BinaryFile;
use super::contents::{Cause, Contents, Input};
use super::hdf5;

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let mut file = BinaryFile::open(input.path)?;
    let head = file.bytes(0, 128)?;
    if head.starts_with(b"MATLAB 7.3") {
        return hdf5::read_matlab(input);
    }
    if head.starts_with(hdf5::SIGNATURE) {
        return hdf5::read(input);
    }
    match head.get(124..) {
        Some(b"\0\x01IM") => version5::read(input, file, false),
        Some(b"\x01\0MI") => version5::read(input, file, true),
        // Version 4 has no mark but a zero among its first four bytes, where later ones have text.
        _ if head.iter().take(4).any(|&byte| byte == 0) => version4::read(input, file),
        _ => Err("not a MATLAB file".into()),
    }
}
