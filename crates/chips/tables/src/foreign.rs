//! Files that are no text tables, named for what they are.

use laocoon_core::Setting;

use crate::Problem;

/// How gzip, zip, Zstandard and xz files start.
const PACKED_STARTS: [&[u8]; 4] = [b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ"];
/// Files that the reader of traces knows.
const TRACE_FILES: [(&[u8], &str); 4] = [
    (b"\x93NUMPY", "a NumPy array"),
    (b"\x89HDF\r\n", "an HDF5 file"),
    (b"MATLAB ", "a MATLAB file"),
    (b"TDSm", "a TDMS file"),
];
/// Binary files of laboratories, which `infer` does not know.
const BINARY_FILES: [(&[u8], &str); 17] = [
    (b"PAR1", "a Parquet file whose name does not end in .parquet"),
    (b"ARROW1", "an Arrow or Feather file"),
    (b"CDF\x01", "a classic NetCDF file"),
    (b"CDF\x02", "a classic NetCDF file"),
    (b"MDF     ", "an ASAM MDF file"),
    (b"TDSh", "the index of a TDMS file"),
    (b"<SALEAE>", "a Saleae capture"),
    (b"%WDF", "a Yokogawa waveform"),
    (b"\xa5\xa5", "a Rigol waveform"),
    (b"\x02\x00\x00\x0a", "an STDF log whose name does not end in .stdf"),
    (b"\x00\x02\x00\x0a", "an STDF log whose name does not end in .stdf"),
    (b"\x0f\x0f:WFM#", "a Tektronix waveform whose name does not end in .wfm"),
    (b"AG10", "a Keysight waveform whose name does not end in .bin"),
    (b"\x80\x02", "a Python pickle"),
    (b"\x80\x03", "a Python pickle"),
    (b"\x80\x04", "a Python pickle"),
    (b"\x80\x05", "a Python pickle"),
];
/// As they start, in lower case and without white space.
const TEXT_FILES: [(&str, &str); 7] = [
    ("{\"format\":\"laocoon-", "a file that laocoon stored, such as a model"),
    ("{\"", "JSON"),
    ("[{\"", "JSON"),
    ("<?xml", "XML"),
    ("<!doctypehtml", "a web page"),
    ("<html", "a web page"),
    ("%pdf-", "a PDF document"),
];
const SNIFFED_BYTES: usize = 1024;

/// Text in any encoding has few control characters besides line ends, tabs and the zeros of UTF-16.
fn is_binary(start: &[u8]) -> bool {
    if start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff") {
        return false;
    }
    let controls = start.iter().filter(|byte| **byte < 0x20 && !b"\0\t\n\r\x0c\x1a\x1b".contains(byte)).count();
    let has_zeros = start.windows(2).any(|pair| pair == [0, 0]);
    let letters = start.iter().take_while(|byte| byte.is_ascii_graphic() || b" \t\r\n".contains(byte));
    let has_lines = letters.skip(3).any(|&byte| byte == b'\n');
    !has_lines && (has_zeros || 50 * controls > start.len())
}

/// Refuses a file whose first bytes show that it is something else than a table of text.
pub(crate) fn check_start(start: &[u8]) -> Result<(), Problem> {
    let start = &start[..start.len().min(SNIFFED_BYTES)];
    if PACKED_STARTS.iter().any(|mark| start.starts_with(mark)) {
        return Err(Problem::Compressed);
    }
    let named =
        |files: &[(&[u8], &'static str)]| files.iter().find(|(mark, _)| start.starts_with(mark)).map(|(_, what)| *what);
    let letters =
        start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).iter().filter(|byte| !byte.is_ascii_whitespace());
    let letters: Vec<u8> = letters.take(32).map(u8::to_ascii_lowercase).collect();
    let text_file = TEXT_FILES.iter().find(|(mark, _)| letters.starts_with(mark.as_bytes()));
    let detail = if let Some((_, what)) = text_file {
        format!("this is {what}, and neither a table nor a file of traces")
    } else if !start.contains(&0) && !is_binary(start) {
        return Ok(());
    } else if let Some(what) = named(&TRACE_FILES) {
        format!("this is {what}, which is read only as traces; pass {} traces", Setting("kind"))
    } else if let Some(what) = named(&BINARY_FILES) {
        format!("this is {what}, which cannot be read")
    } else if let Some(kind) = infer::get(start) {
        format!(
            "this is a file of type {} ({}), which cannot be read",
            kind.extension().to_uppercase(),
            kind.mime_type()
        )
    } else if is_binary(start) {
        format!(
            "this is a binary file of no known kind; if it holds bare samples, name their type with {}",
            Setting("raw")
        )
    } else {
        return Ok(());
    };
    Err(Problem::Unsupported(detail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_named_and_tables_pass() {
        let files: [(&[u8], &str); 6] = [
            (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "type PNG"),
            (b"ARROW1\0\0\xff\xff", "Feather"),
            (b"\x80\x04\x95\x10\0\0\0\0", "pickle"),
            (b"{\n  \"format\": \"laocoon-model\"", "such as a model"),
            (b"\xef\xbb\xbf<?xml version", "XML"),
            (b"\x01\x02\xf0\x03\x04\x01", "--raw"),
        ];
        for (start, name) in files {
            assert!(check_start(start).unwrap_err().to_string().contains(name), "{name}");
        }
        for table in [&b"BM,MZ\n1,2\n"[..], b"PAR1,PAR2\n1,2\n", b"MATLAB export\n1,2\n", b"\xff\xfe1\0,\x002\0"] {
            assert!(check_start(table).is_ok());
        }
    }
}
