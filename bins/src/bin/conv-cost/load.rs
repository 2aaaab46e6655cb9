//! Inputs that the library parses, with its errors on their lines.

use std::path::Path;

use accelkit::input::Source;
use anyhow::Result;
use conv_cost::Error;

/// For a layer, plan constraints, estimates and rules.
pub(crate) const MAX_TEXT_BYTES: u64 = 1 << 20;

type Parser<T> = fn(&str) -> Result<T, Error>;

pub(crate) fn file<T>(path: &Path, limit: u64, parser: Parser<T>) -> Result<T> {
    parse(&Source::read(path, limit)?, parser)
}

/// `argument` is a path, or the JSON itself.
pub(crate) fn json<T>(argument: &str, parser: Parser<T>) -> Result<T> {
    if !argument.trim_start().starts_with('{') {
        return file(Path::new(argument), MAX_TEXT_BYTES, parser);
    }
    let (name, text) = ("<argument>".into(), argument.into());
    parse(&Source { name, text }, parser)
}

fn parse<T>(source: &Source, parser: Parser<T>) -> Result<T> {
    parser(&source.text).map_err(|error| source.error(&error, error.span()).into())
}
