use std::path::{Path, PathBuf};

use laocoon_traces::{TraceError, TraceOptions, TraceSet};

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }
}

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

pub fn channel(name: &str) -> TraceOptions {
    TraceOptions { channel: Some(name.into()), ..TraceOptions::default() }
}

pub fn open_with(path: &Path, options: &TraceOptions) -> Result<TraceSet, TraceError> {
    Ok(TraceSet::open(&[path], options, &|_, _| {})?)
}

pub fn open(path: &Path) -> TraceSet {
    open_with(path, &TraceOptions::default()).unwrap()
}

pub fn rows(traces: &TraceSet) -> Vec<Vec<f64>> {
    traces.to_matrix().unwrap().rows().into_iter().map(|row| row.to_vec()).collect()
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Vec<f64>> {
    rows(&open(&Folder::new().write(name, bytes)))
}

#[track_caller]
pub fn assert_refused(path: &Path, cause: &str) {
    let message =
        open_with(path, &TraceOptions::default()).and_then(|traces| traces.to_matrix()).unwrap_err().to_string();
    assert!(message.contains(cause), "expected `{cause}` in: {message}");
}

#[track_caller]
pub fn refuses(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    assert_refused(&Folder::new().write(name, bytes), cause);
}

pub fn hex(text: &str) -> Vec<u8> {
    let digits = text.replace(' ', "");
    (0..digits.len()).step_by(2).map(|place| u8::from_str_radix(&digits[place..place + 2], 16).unwrap()).collect()
}

/// Zeros, with these fields written in.
pub fn header(length: usize, fields: &[(usize, &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fields.iter().for_each(|(place, field)| bytes[*place..][..field.len()].copy_from_slice(field));
    bytes
}

pub fn npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let text = format!("{{'descr':'{descr}','fortran_order':{fortran_order},'shape':{shape}}}\n");
    [b"\x93NUMPY\x01\x00", &[text.len() as u8, 0][..], text.as_bytes(), data].concat()
}
