//! Bytes as text, in whichever encoding they were saved.
//!
//! `chardetng` recognises the encoding, and `encoding_rs` decodes it. A byte-order mark decides, and is dropped.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The detector is slow, so it sees this much past the first byte that is not ASCII.
const SAMPLE_BYTES: usize = 64 << 10;
/// The detector takes its prior from a country's domain. With none, a lone `µs` in Windows-1252 passes for Chinese.
const WESTERN_DOMAIN: &[u8] = b"fr";

/// UTF-8, and so ASCII, is borrowed. Bytes that mean nothing in the text's encoding become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _, malformed) = UTF_8.decode(bytes);
    if !malformed {
        return text;
    }
    drop(text);
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    detect(&bytes[..end], end == bytes.len()).decode(bytes).0
}

/// A stream in UTF-8, decoded by what its start shows. One that starts as UTF-8 passes through unchecked, so make
/// text of its parts with [`decode`].
pub fn decoding_reader(mut input: impl Read) -> io::Result<impl Read> {
    let mut start = Vec::new();
    input.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut start)?;
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true).bom_override(true);
    if Encoding::utf8_valid_up_to(&start) < start.len() {
        builder.encoding(Some(detect(&start, start.len() < SAMPLE_BYTES)));
    }
    Ok(builder.build(Cursor::new(start).chain(input)))
}

fn detect(sample: &[u8], is_whole: bool) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, is_whole);
    detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    fn assert_reads_as(bytes: &[u8], text: &str) {
        assert_eq!(decode(bytes), text);
        assert_eq!(io::read_to_string(decoding_reader(bytes).unwrap()).unwrap(), text);
    }

    #[test]
    fn utf8_is_borrowed_without_its_mark() {
        for bytes in ["5 µs", "\u{feff}5 µs"].map(str::as_bytes) {
            assert!(matches!(decode(bytes), Cow::Borrowed(_)));
            assert_reads_as(bytes, "5 µs");
        }
    }

    #[test]
    fn utf16_is_read_in_both_byte_orders() {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_reads_as(&"\u{feff}5 µs".encode_utf16().flat_map(order).collect::<Vec<_>>(), "5 µs");
        }
    }

    #[test]
    fn code_pages_are_recognised() {
        let samples = [
            (WINDOWS_1252, "Time,Channel A\r\n(µs),(mV)\r\n"),
            (WINDOWS_1252, "Time (µs),CH1 (V)\n"),
            (WINDOWS_1252, "chip,ro1,Temp (°C)\n"),
            (WINDOWS_1252, "Prüfling;Größe\n"),
            (WINDOWS_1251, "микросхема;частота\n"),
            (SHIFT_JIS, "チップ,周波数の測定\n"),
            (GBK, "芯片编号,频率测量结果\n"),
        ];
        for (encoding, text) in samples {
            assert_reads_as(&encoding.encode(text).0, text);
        }
    }

    #[test]
    fn the_sample_may_end_inside_a_character_or_before_the_first() {
        let text = format!("a{}", "é".repeat(SAMPLE_BYTES));
        assert_reads_as(text.as_bytes(), &text);
        let text = format!("{}Prüfling", "1,2\n".repeat(SAMPLE_BYTES));
        assert_eq!(decode(&WINDOWS_1252.encode(&text).0), text);
    }
}
