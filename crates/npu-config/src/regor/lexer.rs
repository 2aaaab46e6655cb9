//! The .ini dialect of Vela's core. It works on characters, not lines, and reports no error: at
//! anything unexpected it gives up on the section, or on all the text that is left.

use crate::prelude::*;
use crate::source::{TextRange, Token};

/// Reads headers, keys and values in turn. A value is read by the method for its key's type, and
/// that can decide on which line it ends.
#[derive(Default)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    position: usize,
    /// Whether the rest of the line belongs to a value.
    in_value: bool,
    /// The key without an `=` that ended the last run of keys.
    malformed: Option<TextRange>,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    pub(super) fn position(&self) -> usize {
        self.position
    }

    /// The next header, if a header is what comes next.
    pub(super) fn header(&mut self) -> Option<Token<'a>> {
        self.skip_comments();
        let start = self.position;
        // A NUL takes the next character as it is.
        let mut escaped = false;
        let (name, _) = self.rest().strip_prefix('[')?.split_once(|c| {
            let literal = escaped;
            escaped = !literal && c == '\0';
            !literal && c == ']'
        })?;
        if name.is_empty() {
            return None;
        }
        self.position += name.len() + "[]".len();
        Some(Token {
            text: name,
            at: start..self.position,
        })
    }

    /// The next key, if a key and its `=` are what comes next.
    pub(super) fn key(&mut self) -> Option<Token<'a>> {
        if core::mem::take(&mut self.in_value) {
            self.skip_line();
        }
        self.skip_comments();
        let start = self.position;
        let mut end = self.word()?;
        while self.skip('.') {
            end = self.position;
            self.take_while(is_space);
            end = self.word().unwrap_or(end);
        }
        self.take_while(is_space);
        self.in_value = self.skip('=');
        if !self.in_value {
            self.malformed = Some(self.rest_of_line(start));
            self.skip_line();
            return None;
        }
        Some(Token {
            text: &self.text[start..end],
            at: start..end,
        })
    }

    /// The line that ended the last run of keys, if it was a key without an `=`.
    pub(super) fn take_malformed(&mut self) -> Option<TextRange> {
        self.malformed.take()
    }

    /// Passes over a run of keys.
    pub(super) fn skip_keys(&mut self) {
        while self.key().is_some() {}
    }

    /// The value as text. It may be quoted, and `\` takes the next character as it is.
    pub(super) fn text(&mut self) -> String {
        self.take_while(is_blank);
        let quoted = self.skip('"');
        let mut value = String::new();
        loop {
            value += self.take_while(|c| !(c == '\n' || c == '\\' || quoted && c == '"'));
            if !self.skip('\\') {
                break;
            }
            let escaped = self.rest().chars().next();
            self.position += escaped.map_or(0, char::len_utf8);
            value.extend(escaped);
        }
        let value = value.strip_suffix('\r').unwrap_or(&value);
        value.trim_end_matches(|c| !quoted && is_blank(c)).into()
    }

    /// The 32-bit integer that the value starts with, or 0.
    pub(super) fn integer(&mut self) -> i32 {
        self.take_while(is_blank);
        let start = self.position;
        self.skip('-');
        self.take_while(|c| c.is_ascii_digit());
        self.text[start..self.position].parse().unwrap_or(0)
    }

    /// The decimal number that the value starts with, or 0. It may stand on a later line.
    pub(super) fn real(&mut self) -> f32 {
        let ahead = self.rest().trim_start_matches(is_space);
        let number = number_at_start(ahead);
        let Ok(value) = number.parse() else {
            return 0.0;
        };
        self.position = self.text.len() - ahead.len() + number.len();
        value
    }

    /// What is left of the line from `start` on.
    pub(super) fn rest_of_line(&self, start: usize) -> TextRange {
        start..start + self.text[start..].lines().next().map_or(0, str::len)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.len() - rest.trim_start_matches(wanted).len();
        self.position += length;
        &rest[..length]
    }

    fn skip(&mut self, wanted: char) -> bool {
        let found = self.rest().starts_with(wanted);
        self.position += usize::from(found) * wanted.len_utf8();
        found
    }

    fn skip_line(&mut self) {
        self.take_while(|c| c != '\n');
        self.skip('\n');
    }

    fn skip_comments(&mut self) {
        self.take_while(is_space);
        while self.skip(';') {
            self.skip_line();
            self.take_while(is_space);
        }
    }

    /// Passes over a C identifier, and says where it ends.
    fn word(&mut self) -> Option<usize> {
        if self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let word = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
        (!word.is_empty()).then_some(self.position)
    }
}

/// What is left of `text` when it is passed on as the value of a key, and read again.
pub(super) fn passed_on(text: &str) -> String {
    Lexer::new(&format!("{text}\n")).text()
}

/// Whether the core takes all of `text` for a key.
pub(crate) fn is_key(text: &str) -> bool {
    let line = format!("{text}=");
    Lexer::new(&line).key().is_some_and(|key| key.text == text)
}

/// What the core makes of `text` as a whole number.
pub(crate) fn integer(text: &str) -> i32 {
    Lexer::new(text).integer()
}

/// As much of `text` as C's `strtof` would try to read as a decimal number.
fn number_at_start(text: &str) -> &str {
    fn unsigned(text: &str) -> &str {
        text.strip_prefix(['+', '-']).unwrap_or(text)
    }
    fn after_digits(text: &str) -> &str {
        text.trim_start_matches(|c: char| c.is_ascii_digit())
    }

    let rest = unsigned(text);
    let rest = match rest.split_at_checked(3) {
        Some((word, rest)) if ["inf", "nan"].iter().any(|w| w.eq_ignore_ascii_case(word)) => rest,
        _ => {
            let rest = after_digits(rest);
            let rest = rest.strip_prefix('.').map_or(rest, after_digits);
            let exponent = rest.strip_prefix(['e', 'E']).map(unsigned);
            exponent
                .filter(|&digits| after_digits(digits).len() < digits.len())
                .map_or(rest, after_digits)
        }
    };
    &text[..text.len() - rest.len()]
}

/// C's `isblank`
fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t')
}

/// C's `isspace`
fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t'..='\r')
}
