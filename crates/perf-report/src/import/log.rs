//! The lines of what a terminal showed.

use std::borrow::Cow;

use csv_dialect::Cursor;

/// The lines that are not blank, with their numbers and without a terminal's colours.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut cursor = Cursor::new(text);
    cursor.skip_mark();
    let lines = std::iter::from_fn(move || cursor.line());
    let lines = lines.map(|line| (line.place().line, uncoloured(line.rest())));
    lines.filter(|(_, line)| !line.trim().is_empty())
}

fn uncoloured(line: &str) -> Cow<'_, str> {
    let Some((first, rest)) = line.split_once('\x1b') else {
        return line.into();
    };
    let is_final = |c: char| c.is_ascii_alphabetic();
    let rest = rest.split('\x1b');
    let rest = rest.map(|part| part.split_once(is_final).map_or("", |(_, text)| text));
    [first].into_iter().chain(rest).collect()
}
