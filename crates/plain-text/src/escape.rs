//! Escaping one piece of users' text.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::{self, Display, Write};

/// `text` with its control characters spelt out, so that it stays on its line and moves no cursor.
pub fn printable(text: impl Display) -> impl Display {
    fmt::from_fn(move |f| match f.width() {
        None => write!(Printable(f), "{text}"),
        Some(_) => {
            let mut whole = String::new();
            write!(Printable(&mut whole), "{text}")?;
            f.pad(&whole)
        }
    })
}

/// `text` as it stands in an element or an attribute of XML or HTML.
pub fn markup(text: impl Display) -> impl Display {
    fmt::from_fn(move |f| write!(Printable(&mut Markup(f)), "{text}"))
}

/// The start of `text` between backticks, or the word `nothing`, for a message that says what it found.
pub fn excerpt(text: impl Display) -> String {
    const MAX_CHARS: usize = 60;
    let text = text.to_string();
    let mut shown = String::new();
    for c in text.chars().take(MAX_CHARS) {
        // A no-break space may be all that is wrong with the text, and looks like a plain one.
        let is_unseen = c != ' ' && c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
        match is_unseen || is_unprintable(c) {
            true => shown.extend(c.escape_default()),
            false => shown.push(c),
        }
    }
    match text.chars().nth(MAX_CHARS) {
        _ if text.is_empty() => "nothing".into(),
        Some(_) => format!("`{shown}...`"),
        None => format!("`{shown}`"),
    }
}

/// Besides the control characters, these are the ones that end a line in some editors, the ones that
/// reverse the text after them, and the two that XML cannot hold.
pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out the unprintable characters of what is written to it.
pub(crate) struct Printable<'a, W>(pub(crate) &'a mut W);

impl<W: Write> Write for Printable<'_, W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // Nearly all text is plain ASCII, and a fold with no early exit is vectorised.
        let is_plain = |plain, byte| plain & matches!(byte, b' '..=b'~');
        if text.bytes().fold(true, is_plain) {
            return self.0.write_str(text);
        }
        text.chars().try_for_each(|c| match is_unprintable(c) {
            true => write!(self.0, "{}", c.escape_default()),
            false => self.0.write_char(c),
        })
    }
}

struct Markup<'a, W>(&'a mut W);

impl<W: Write> Write for Markup<'_, W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if !text.contains(['&', '<', '>', '"', '\'']) {
            return self.0.write_str(text);
        }
        text.chars().try_for_each(|c| match c {
            '&' => self.0.write_str("&amp;"),
            '<' => self.0.write_str("&lt;"),
            '>' => self.0.write_str("&gt;"),
            '"' => self.0.write_str("&quot;"),
            '\'' => self.0.write_str("&#39;"),
            c => self.0.write_char(c),
        })
    }
}
