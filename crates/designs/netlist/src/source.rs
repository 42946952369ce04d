//! Files as text, places in them, and the errors that name those places.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use laocoon_core::{Coded, Setting};
use serde::{Deserialize, Serialize};

use crate::limits;

/// A line of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    pub file: PathBuf,
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

/// Why a design, a library or a report could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{}: {cause}", .file.display())]
    File { file: PathBuf, cause: Cause },
    #[error("{location}: {cause}")]
    Line { location: Location, cause: Cause },
}

impl ReadError {
    pub(crate) fn file(file: &Path, cause: impl ToString) -> Self {
        Cause::Invalid(cause.to_string()).in_file(file)
    }

    pub fn cause(&self) -> &Cause {
        let (Self::File { cause, .. } | Self::Line { cause, .. }) = self;
        cause
    }
}

impl Coded for ReadError {
    fn code(&self) -> &'static str {
        self.cause().into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    /// The file cannot be opened, does not follow its format, or describes no circuit.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Limit(String),
    #[error("{0}")]
    NoSuchTop(String),
    #[error("no module uses {modules}; name the top one with {}", Setting("top"))]
    SeveralTops { modules: String },
    #[error("`{name}` is not in the delivery; if it is elsewhere, name its folder with {}", Setting("include"))]
    NotDelivered { name: String },
    #[error("{construct} makes this design behavioural, and reading RTL is turned off")]
    Behavioural { construct: String },
    #[error("{problem}; install it with `{install}`")]
    FrontEndMissing { problem: String, install: String },
    #[error("`{module}` has no parameter `{name}`")]
    UnknownParameter { module: String, name: String },
    /// The front end's own words.
    #[error("{0}")]
    Elaboration(String),
    #[error("the design did not elaborate in {seconds} s; if it is only large, raise {}", Setting("time_limit"))]
    TimeLimit { seconds: u64 },
}

impl Cause {
    pub(crate) fn in_file(self, file: &Path) -> ReadError {
        ReadError::File { file: file.to_owned(), cause: self }
    }

    pub(crate) fn at(self, line: Line) -> Fault {
        Fault { line, cause: Box::new(self) }
    }
}

/// A line number that runs on through all the files of a design. Zero is no line.
pub(crate) type Line = u32;

/// An error whose file is not yet looked up.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub line: Line,
    /// Boxed, as every step of a parser returns room for one.
    pub cause: Box<Cause>,
}

impl Fault {
    pub fn new(line: Line, cause: impl Into<String>) -> Self {
        Cause::Invalid(cause.into()).at(line)
    }

    pub fn limit(line: Line, cause: impl Into<String>) -> Self {
        Cause::Limit(cause.into()).at(line)
    }

    /// The text may be valid, but it needs synthesis.
    pub fn behavioural(line: Line, construct: impl Into<String>) -> Self {
        Cause::Behavioural { construct: construct.into() }.at(line)
    }

    pub fn is_behavioural(&self) -> bool {
        matches!(*self.cause, Cause::Behavioural { .. })
    }

    /// For readers of a single file, whose lines count from 1.
    pub fn in_file(self, file: &Path) -> ReadError {
        ReadError::Line { location: Location { file: file.to_owned(), line: self.line }, cause: *self.cause }
    }
}

/// The files behind a design's [`Line`]s.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceMap {
    /// Each file with the number of its first line.
    files: Vec<(PathBuf, Line)>,
    lines: Line,
}

impl SourceMap {
    /// Returns the number of the file's first line.
    pub fn add(&mut self, file: &Path, text: &str) -> Line {
        let first = self.lines.saturating_add(1);
        self.files.push((file.to_owned(), first));
        self.lines = first.saturating_add(line_breaks(text));
        first
    }

    pub fn files(&self) -> &[(PathBuf, Line)] {
        &self.files
    }

    pub fn locate(&self, line: Line) -> Option<Location> {
        let index = self.files.partition_point(|(_, first)| *first <= line).checked_sub(1)?;
        let (file, first) = &self.files[index];
        Some(Location { file: file.clone(), line: line - first + 1 })
    }

    pub fn line_of(&self, location: &Location) -> Option<Line> {
        let (_, first) = self.files.iter().find(|(file, _)| *file == location.file)?;
        Some(first + location.line.checked_sub(1)?)
    }

    pub fn error(&self, fault: Fault) -> ReadError {
        match self.locate(fault.line) {
            Some(location) => ReadError::Line { location, cause: *fault.cause },
            None => fault.cause.in_file(self.files.first().map_or(Path::new(""), |(file, _)| file)),
        }
    }
}

pub(crate) fn line_breaks(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

/// A file's text, gunzipped if it is compressed, and within the [limits](crate::limits).
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    Ok(decode(&read_bytes(path)?))
}

/// As [`read_text`], before decoding.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    laocoon_core::inputs::note(path);
    let unreadable = |error| ReadError::file(path, error);
    let too_large = || Cause::Limit(format!("larger than the limit of {} GiB", limits::FILE_BYTES >> 30)).in_file(path);
    if path.metadata().map_err(unreadable)?.len() > limits::FILE_BYTES {
        return Err(too_large());
    }
    let bytes = read_start(path, limits::FILE_BYTES + 1).map_err(unreadable)?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

/// At most `most` bytes from the start of a file, after decompression.
pub(crate) fn read_start(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
    let mut reader = BufReader::new(file);
    if reader.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        // The limit of the inner `take` counts down the compressed bytes.
        let mut decoder = MultiGzDecoder::new(reader.take(u64::MAX)).take(most);
        while decoder.by_ref().take(1 << 20).read_to_end(&mut bytes)? > 0 {
            if bytes.len() as u64 > limits::decompressed(u64::MAX - decoder.get_ref().get_ref().limit()) {
                let times = limits::COMPRESSION;
                return Err(io::Error::other(format!(
                    "it expands more than the limit of {times} times; if that is right, gunzip it"
                )));
            }
        }
    } else {
        reader.take(most).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Every line ends in a line feed afterwards, so that no comment can swallow the lines after it.
pub(crate) fn decode(bytes: &[u8]) -> String {
    decode_with(bytes, "\n")
}

/// `lone_return` stands for each carriage return that no line feed follows.
pub(crate) fn decode_with(bytes: &[u8], lone_return: &str) -> String {
    let mut text = laocoon_core::text::decode(bytes);
    // Design tools read bytes. To them the second half of a Shift-JIS, GBK or Big5 character may be a `\` or a backtick.
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    let marks = |bytes: &[u8]| memchr::memchr2_iter(b'\\', b'`', bytes).count();
    if matches!(text, Cow::Owned(_)) && !is_utf16 && marks(text.as_bytes()) != marks(bytes) {
        text = bytes.iter().copied().map(char::from).collect();
    }
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', lone_return) } else { text.into_owned() }
}

/// A file's extension in lower case, looking through `.gz`.
pub(crate) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

/// Users' text cut to a length that suits a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(60).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect()
}
