//! Results in the forms that people and other programs read.

mod github;
#[cfg(feature = "serde")]
mod interchange;
#[cfg(feature = "serde")]
mod json;
mod junit;
mod table;
mod tables;

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

pub use table::Table;

/// `text` with its control characters spelt out, so that it stays on its line and moves no cursor.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_plain = || {
        text.bytes()
            .fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'))
    };
    if is_plain() || !text.contains(is_unprintable) {
        return text.into();
    }
    let spell = |c: char| {
        if is_unprintable(c) {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.chars().map(spell).collect()
}

/// XML has no way to write the last two.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// `text` as it stands in an element or an attribute of XML or HTML.
pub(crate) fn markup(text: impl Display) -> impl Display {
    fmt::from_fn(move |f| {
        printable(&text.to_string())
            .chars()
            .try_for_each(|c| match c {
                '&' => f.write_str("&amp;"),
                '<' => f.write_str("&lt;"),
                '>' => f.write_str("&gt;"),
                '"' => f.write_str("&quot;"),
                '\'' => f.write_str("&#39;"),
                c => f.write_char(c),
            })
    })
}
