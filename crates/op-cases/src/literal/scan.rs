//! The tokens of a cell: signs, names, numbers and strings.

use plain_text::excerpt;

use super::{CellError, Literal, Parser};

impl<'a> Parser<'a> {
    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    /// The places in the [text](Self::text) of what has not been read, but for brackets and strings
    /// and what they hold.
    pub(crate) fn outermost(&self) -> impl Iterator<Item = usize> + use<'a> {
        let start = self.text.len() - self.rest().len();
        let (mut depth, mut quote, mut is_escaped) = (0usize, None, false);
        self.rest()
            .char_indices()
            .filter_map(move |(at, character)| {
                match (quote, character) {
                    _ if is_escaped => is_escaped = false,
                    (Some(_), '\\') => is_escaped = true,
                    (Some(opening), _) => quote = quote.filter(|_| character != opening),
                    (None, '\'' | '"') => quote = Some(character),
                    (None, '(' | '[' | '{') => depth += 1,
                    (None, ')' | ']' | '}') if depth > 0 => depth -= 1,
                    _ => return (depth == 0).then_some(start + at),
                }
                None
            })
    }

    /// What has not been read, from the next token on.
    pub(crate) fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start()
    }

    /// Takes `bytes` of the [rest](Self::rest).
    pub(crate) fn take(&mut self, bytes: usize) -> &'a str {
        let rest = self.rest();
        self.at = self.text.len() - rest.len() + bytes;
        &rest[..bytes]
    }

    /// Takes `sign` if it comes next.
    pub(crate) fn eat(&mut self, sign: &str) -> bool {
        let is_next = self.rest().starts_with(sign);
        if is_next {
            self.take(sign.len());
        }
        is_next
    }

    pub(crate) fn error(&self, message: String) -> CellError {
        let span = self.text.len() - self.rest().len()..self.text.len();
        CellError { message, span }
    }

    pub(crate) fn expected(&self, what: &str) -> CellError {
        let found = match self.rest() {
            "" => "the end of the cell".to_owned(),
            rest => excerpt(rest),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    /// Takes a name, with any dots in it.
    pub(crate) fn name(&mut self) -> Option<&'a str> {
        self.letters(&['_', '.'])
    }

    /// Takes a name, up to any dot.
    pub(crate) fn word(&mut self) -> Option<&'a str> {
        self.letters(&['_'])
    }

    fn letters(&mut self, signs: &[char]) -> Option<&'a str> {
        let rest = self.rest();
        let is_inside = |c: char| c.is_ascii_alphanumeric() || signs.contains(&c);
        let length = rest.find(|c| !is_inside(c)).unwrap_or(rest.len());
        rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            .then(|| self.take(length))
    }

    pub(super) fn number(&mut self) -> Result<Literal, CellError> {
        let rest = self.rest();
        let is_hex = rest.starts_with("0x") || rest.starts_with("0X");
        let ends = |&(at, c): &(usize, char)| match c {
            '+' | '-' => is_hex || !rest[..at].ends_with(['e', 'E']),
            _ => !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.'),
        };
        let end = rest.char_indices().find(ends);
        let length = end.map_or(rest.len(), |(at, _)| at);
        let value = number(&rest[..length]).ok_or_else(|| self.expected("a number"))?;
        self.take(length);
        Ok(value)
    }

    pub(super) fn string(&mut self) -> Result<String, CellError> {
        let rest = self.rest();
        let mut characters = rest.chars();
        let closing = characters.next();
        let mut text = String::new();
        loop {
            match characters.next() {
                None => return Err(self.expected("a string with a closing quote")),
                next if next == closing => break,
                Some('\\') => unescape(&mut characters, &mut text)
                    .ok_or_else(|| self.expected("a string with valid escapes"))?,
                Some(character) => text.push(character),
            }
        }
        self.take(rest.len() - characters.as_str().len());
        Ok(text)
    }
}

fn number(word: &str) -> Option<Literal> {
    if word.ends_with('_') || word.contains("__") {
        return None;
    }
    let word = word.replace('_', "").to_ascii_lowercase();
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = word.strip_prefix(prefix) {
            return i128::from_str_radix(digits, radix).ok().map(Literal::Int);
        }
    }
    if let Some(imaginary) = word.strip_suffix('j') {
        return Some(Literal::Complex(0.0, imaginary.parse().ok()?));
    }
    if word.contains(['.', 'e']) {
        return word.parse().ok().map(Literal::Float);
    }
    let value: i128 = word.parse().ok()?;
    (value == 0 || !word.starts_with('0')).then_some(Literal::Int(value))
}

/// Reads what follows a backslash.
fn unescape(characters: &mut std::str::Chars<'_>, text: &mut String) -> Option<()> {
    let letter = characters.next()?;
    let mut code = |digits: usize| {
        let mut hex = (0..digits).map(|_| characters.next()?.to_digit(16));
        char::from_u32(hex.try_fold(0, |code, digit| Some(code << 4 | digit?))?)
    };
    let character = match letter {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'x' => code(2)?,
        'u' => code(4)?,
        'U' => code(8)?,
        '\\' | '\'' | '"' => letter,
        'a' | 'b' | 'f' | 'v' | 'N' | '0'..='7' => return None,
        _ => {
            text.push('\\');
            letter
        }
    };
    text.push(character);
    Some(())
}
