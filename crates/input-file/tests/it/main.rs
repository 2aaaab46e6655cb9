//! Limits, encodings and excerpts.
#![cfg(test)]

use std::io::{self, Write};
use std::path::Path;

use input_file::{Decoding, Source, read_bytes, read_utf8, stream};
use tempfile::NamedTempFile;

fn file(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

fn source(text: &str) -> Source {
    Source {
        name: "a.txt".into(),
        text: text.into(),
    }
}

#[test]
fn a_byte_order_mark_picks_the_encoding() {
    let forms: [&[u8]; 4] = [
        b"a\xc3\xa9",
        b"\xef\xbb\xbfa\xc3\xa9",
        b"\xff\xfea\0\xe9\0",
        b"\xfe\xff\0a\0\xe9",
    ];
    for bytes in forms {
        let file = file(bytes);
        assert_eq!(Source::read(file.path(), 9).unwrap().text, "aé");
        let streamed = io::read_to_string(stream(file.path()).unwrap());
        assert_eq!(streamed.unwrap(), "aé");
    }
}

#[test]
fn another_encoding_is_refused() {
    let file = file(b"a\ncaf\xe9\n");
    let error = Source::read(file.path(), 9).unwrap_err().to_string();
    assert!(error.contains(":2: expected UTF-8 text"), "{error}");
    assert_eq!(read_utf8(file.path(), 9).unwrap_err().to_string(), error);
}

#[test]
fn a_named_encoding_yields_to_a_byte_order_mark() {
    let decoding = Decoding::named("latin1").unwrap();
    for bytes in [&b"caf\xe9"[..], b"\xef\xbb\xbfcaf\xc3\xa9"] {
        assert_eq!(decoding.decode(Path::new("a"), bytes).unwrap(), "café");
        assert_eq!(io::read_to_string(decoding.stream(bytes)).unwrap(), "café");
    }
}

#[test]
fn the_limit_is_inclusive() {
    let file = file(b"1234");
    assert_eq!(read_bytes(file.path(), 4).unwrap(), b"1234");
    let error = read_bytes(file.path(), 3).unwrap_err().to_string();
    assert!(error.contains("at most 3 bytes"), "{error}");
}

#[test]
fn an_error_shows_its_line() {
    let error = source("one\r\né two\r\n").error("expected 2", Some(8..11));
    insta::assert_snapshot!(error, @r"
    a.txt:2:3: expected 2
      |
    2 | é two
      |   ^^^
    ");
}

#[test]
fn a_long_line_is_cut_round_the_error() {
    let text = format!("{0}!{0}", "é".repeat(50_000));
    let error = source(&text).error("bad", Some(100_000..100_001));
    let error = error.to_string();
    assert!(error.starts_with("a.txt:1:50001: bad"), "{error}");
    assert!(error.contains("é!é") && error.len() < 1000, "{error}");
}

#[test]
fn any_span_can_be_shown() {
    for text in ["", "é\r\n\n\té\r", "\n"] {
        for (start, end) in itertools::iproduct!(0..12, 0..12) {
            let error = source(text).error("bad", Some(start..end));
            assert!(error.to_string().starts_with("a.txt:"));
        }
    }
}
