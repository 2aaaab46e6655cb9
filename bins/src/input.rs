//! Reading users' files: the one place where bytes become text. The path `-` is standard input.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// How many bytes either side of an error its excerpt is drawn from. A line may be a whole file.
const EXCERPT_REACH: usize = 1024;

/// `--encoding`, for the tools that read tables.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Decoding {
    /// The encoding of files that have no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, global = true, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
}

impl Decoding {
    /// As `--encoding NAME` would give.
    pub fn named(name: &str) -> Result<Self> {
        let encoding = parse_encoding(name)
            .map_err(|expected| anyhow!("--encoding: {expected}, found {name:?}"))?;
        Ok(Self {
            encoding: Some(encoding),
        })
    }

    /// Reads a file of at most `limit` bytes.
    pub fn read(self, path: &Path, limit: u64) -> Result<Source> {
        let text = self.decode(path, &read_bytes(path, limit)?)?.into_owned();
        let name = name(path);
        Ok(Source { name, text })
    }

    /// The text in `bytes`, which came from `path`.
    pub fn decode<'a>(self, path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
        let text = decode(path, bytes, self.encoding.unwrap_or(UTF_8));
        text.map_err(|error| anyhow!("{error}, or name its encoding with --encoding"))
    }

    /// Turns `bytes`, too many to hold, into UTF-8 without a byte-order mark. Unless an encoding
    /// is named or the mark is UTF-16's, they pass unchecked.
    pub fn stream<R: Read>(self, bytes: R) -> impl Read + use<R> {
        DecodeReaderBytesBuilder::new()
            .encoding(self.encoding)
            .bom_override(true)
            .utf8_passthru(self.encoding.is_none())
            .strip_bom(true)
            .build(bytes)
    }
}

/// The text in `bytes`, which came from `path`, where no flag can name another encoding.
pub fn as_text<'a>(path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    decode(path, bytes, UTF_8)
}

fn decode<'a>(path: &Path, bytes: &'a [u8], encoding: &'static Encoding) -> Result<Cow<'a, str>> {
    let (text, encoding, malformed) = encoding.decode(bytes);
    ensure!(!malformed, not_text(&name(path), encoding, &text));
    Ok(text)
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected an encoding such as utf-8, utf-16le, windows-1252 or gbk")
}

/// A file's text, with the name that messages call it by.
#[derive(Clone, Debug)]
pub struct Source {
    /// The path as it was typed, or `<stdin>`.
    pub name: String,
    /// The text, without a byte-order mark.
    pub text: String,
}

impl Source {
    /// Reads at most `limit` bytes of UTF-8, or of UTF-16 that has a byte-order mark.
    pub fn read(path: &Path, limit: u64) -> Result<Self> {
        let text = as_text(path, &read_bytes(path, limit)?)?.into_owned();
        let name = name(path);
        Ok(Self { name, text })
    }

    /// An error about this file: `NAME:LINE:COLUMN: MESSAGE` and an excerpt that marks the byte
    /// range `span`, or `NAME: MESSAGE` if there is none.
    pub fn error(&self, message: impl Display, span: Option<Range<usize>>) -> anyhow::Error {
        let Some(span) = span else {
            return anyhow!("{}: {message}", self.name);
        };
        let start = self.text.floor_char_boundary(span.start);
        let line_start = self.text[..start].rfind('\n').map_or(0, |end| end + 1);
        let number = self.text[..line_start].matches('\n').count() + 1;
        let column = self.text[line_start..start].chars().count() + 1;

        let from = line_start.max(start.saturating_sub(EXCERPT_REACH));
        let from = self.text.floor_char_boundary(from);
        let to = self.text.floor_char_boundary(start + EXCERPT_REACH);
        let line = self.text[from..to].lines().next().unwrap_or_default();
        let in_line = |at: usize| line.floor_char_boundary(at.max(start) - from);
        let snippet = Snippet::source(line)
            .line_start(number)
            .annotation(AnnotationKind::Primary.span(in_line(start)..in_line(span.end)));
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        anyhow!("{}:{number}:{column}: {message}\n{excerpt}", self.name)
    }
}

/// What messages call the input at `path`.
pub fn name(path: &Path) -> String {
    if is_stdin(path) {
        "<stdin>".to_owned()
    } else {
        path.display().to_string()
    }
}

/// Reads UTF-8 as a Python script does, to which a byte-order mark is an ordinary character.
pub fn read_utf8(path: &Path, limit: u64) -> Result<String> {
    String::from_utf8(read_bytes(path, limit)?).map_err(|error| {
        let text = String::from_utf8_lossy(error.as_bytes());
        not_text(&name(path), UTF_8, &text)
    })
}

/// Reads a whole file as it is, refusing one of more than `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let (reader, size) = open(path)?;
    let too_large = || format!("{}: expected at most {limit} bytes, found more", name(path));
    ensure!(size <= limit, too_large());
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(usize::try_from(size)?)
        .with_context(|| cannot_read(path))?;
    reader
        .take(limit.saturating_add(1))
        .read_to_end(&mut bytes)
        .with_context(|| cannot_read(path))?;
    ensure!(bytes.len() as u64 <= limit, too_large());
    Ok(bytes)
}

/// Opens a file too large to hold, for [`Decoding::stream`].
pub fn open_bytes(path: &Path) -> Result<Box<dyn Read>> {
    Ok(open(path)?.0)
}

/// Opens a file too large to hold, of UTF-8, or of UTF-16 that has a byte-order mark.
pub fn stream(path: &Path) -> Result<impl Read + use<>> {
    Ok(Decoding::default().stream(open_bytes(path)?))
}

/// Opens `path`, and gives its size, which is 0 for a pipe.
fn open(path: &Path) -> Result<(Box<dyn Read>, u64)> {
    if is_stdin(path) {
        return Ok((Box::new(io::stdin()), 0));
    }
    let file = File::open(path).with_context(|| cannot_read(path))?;
    let metadata = file.metadata().with_context(|| cannot_read(path))?;
    ensure!(
        !metadata.is_dir(),
        "{}: expected a file, found a folder",
        name(path)
    );
    Ok((Box::new(file), metadata.len()))
}

/// The error for a file that was `decoded` with replacement characters.
fn not_text(name: &str, encoding: &'static Encoding, decoded: &str) -> anyhow::Error {
    let good = decoded.split(char::REPLACEMENT_CHARACTER).next();
    let line = good.map_or(1, |good| good.split('\n').count());
    let encoding = encoding.name();
    anyhow!("{name}:{line}: expected {encoding} text, found other bytes; save the file as UTF-8")
}

/// Whether `path` is `-`.
pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether `path` is a folder. `-` is none, even if one has that name.
pub fn is_folder(path: &Path) -> bool {
    !is_stdin(path) && path.is_dir()
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name(path))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use tempfile::NamedTempFile;

    use super::*;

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
}
