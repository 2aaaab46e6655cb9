//! Errors and warnings, each with the line of the file that it is about.

use std::fmt::Display;

use accelkit::input::Source;
use accelkit::output;
use anyhow::anyhow;
use npu_config::{Error, Options, Resolution, Span};

pub(crate) fn error(error: &Error, options: &Options) -> anyhow::Error {
    locate(error, error.span(), options)
}

/// Warns of what the core misreads, and of the values that differ for it.
pub(crate) fn warn(resolution: &Resolution, options: &Options) {
    let rejection = resolution.accepted().err().and_then(Error::span);
    for misreading in resolution.misreadings() {
        let span = misreading.span.as_ref();
        // A rejection shows its own cause.
        if span.is_none() || span != rejection {
            output::warn(locate(misreading, span, options));
        }
    }
    resolution.differences().iter().for_each(output::warn);
}

fn locate(message: impl Display, span: Option<&Span>, options: &Options) -> anyhow::Error {
    let located = span.and_then(|span| {
        // A setup may have put `./` before the path.
        let paths = [Some(span.path.as_str()), span.path.strip_prefix("./")];
        let mut files = options.config.iter();
        let file = files.find(|file| paths.contains(&Some(file.path())))?;
        let source = Source {
            name: file.path().to_owned(),
            text: String::from_utf8_lossy(file.bytes()?).into_owned(),
        };
        Some(source.error(&message, Some(span.range.clone())))
    });
    located.unwrap_or_else(|| anyhow!("{message}"))
}
