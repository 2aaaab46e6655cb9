//! Turning bytes into text.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Source, name, open_bytes, read_bytes};

/// The encoding of files that have no byte-order mark, as `--encoding` names it. The default is UTF-8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decoding(Option<&'static Encoding>);

impl FromStr for Decoding {
    type Err = &'static str;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        Encoding::for_label_no_replacement(label.as_bytes())
            .map(|encoding| Self(Some(encoding)))
            .ok_or("expected an encoding such as utf-8, utf-16le, windows-1252 or gbk")
    }
}

impl Decoding {
    /// What `--encoding NAME` gives.
    pub fn named(name: &str) -> Result<Self, Error> {
        let refuse = |expected| Error::new(format_args!("--encoding: {expected}, found {name:?}"));
        name.parse().map_err(refuse)
    }

    /// Reads a file of at most `limit` bytes.
    pub fn read(self, path: &Path, limit: u64) -> Result<Source, Error> {
        let text = self.decode(path, &read_bytes(path, limit)?)?.into_owned();
        let name = name(path);
        Ok(Source { name, text })
    }

    /// The text in `bytes`, which came from `path`.
    pub fn decode<'a>(self, path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, str>, Error> {
        decode(path, bytes, self.0.unwrap_or(UTF_8)).map_err(|error| {
            Error::new(format_args!(
                "{error}, or name its encoding with --encoding"
            ))
        })
    }

    /// Turns `bytes`, too many to hold, into UTF-8 without a byte-order mark. Unless an encoding
    /// is named or the mark is UTF-16's, they pass unchecked.
    pub fn stream<R: Read>(self, bytes: R) -> impl Read + use<R> {
        DecodeReaderBytesBuilder::new()
            .encoding(self.0)
            .bom_override(true)
            .utf8_passthru(self.0.is_none())
            .strip_bom(true)
            .build(bytes)
    }
}

impl Source {
    /// Reads at most `limit` bytes of UTF-8, or of UTF-16 that has a byte-order mark.
    pub fn read(path: &Path, limit: u64) -> Result<Self, Error> {
        let text = as_text(path, &read_bytes(path, limit)?)?.into_owned();
        let name = name(path);
        Ok(Self { name, text })
    }
}

/// The text in `bytes`, which came from `path`, where no flag can name another encoding.
pub fn as_text<'a>(path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, str>, Error> {
    decode(path, bytes, UTF_8)
}

/// Reads UTF-8 as a Python script does, to which a byte-order mark is an ordinary character.
pub fn read_utf8(path: &Path, limit: u64) -> Result<String, Error> {
    String::from_utf8(read_bytes(path, limit)?)
        .map_err(|error| not_text(path, UTF_8, &String::from_utf8_lossy(error.as_bytes())))
}

/// Opens a file too large to hold, of UTF-8, or of UTF-16 that has a byte-order mark.
pub fn stream(path: &Path) -> Result<impl Read + use<>, Error> {
    Ok(Decoding::default().stream(open_bytes(path)?))
}

fn decode<'a>(
    path: &Path,
    bytes: &'a [u8],
    encoding: &'static Encoding,
) -> Result<Cow<'a, str>, Error> {
    match encoding.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, encoding, true) => Err(not_text(path, encoding, &text)),
    }
}

/// The error for a file that was `decoded` with replacement characters.
fn not_text(path: &Path, encoding: &'static Encoding, decoded: &str) -> Error {
    let good = decoded.split(char::REPLACEMENT_CHARACTER).next();
    let line = good.map_or(1, |good| good.split('\n').count());
    let (name, encoding) = (name(path), encoding.name());
    Error::new(format_args!(
        "{name}:{line}: expected {encoding} text, found other bytes; save the file as UTF-8"
    ))
}
