//! Cells and lines.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use csv_core::{ReadFieldResult, ReaderBuilder};

/// The cells of the first record in `text`, unquoted but not trimmed, and how many bytes it takes
/// with its line end.
pub fn split(text: &str, separator: u8) -> (Vec<String>, usize) {
    let (cells, used) = plain(text, separator).unwrap_or_else(|| any(text, separator));
    let is_mid_line_end = text[..used].ends_with('\r') && text[used..].starts_with('\n');
    (cells, used + usize::from(is_mid_line_end))
}

/// A first line with no quoted cell. Building a CSV reader takes far longer than splitting it.
fn plain(text: &str, separator: u8) -> Option<(Vec<String>, usize)> {
    let line = text.split(['\r', '\n']).next()?;
    let cells = line.split(char::from(separator));
    let is_quoted = cells.clone().any(|cell| cell.starts_with('"'));
    let is_plain = !line.is_empty() && !line.starts_with('\u{feff}') && !is_quoted;
    let used = text.len().min(line.len() + 1);
    is_plain.then(|| (cells.map(String::from).collect(), used))
}

fn any(text: &str, separator: u8) -> (Vec<String>, usize) {
    let mut reader = ReaderBuilder::new().delimiter(separator).build();
    let (mut cells, mut cell, mut buffer, mut used) = (Vec::new(), Vec::new(), vec![0; 256], 0);
    loop {
        let (result, read, written) = reader.read_field(&text.as_bytes()[used..], &mut buffer);
        used += read;
        cell.extend_from_slice(&buffer[..written]);
        match result {
            ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
            ReadFieldResult::End => break,
            ReadFieldResult::Field { record_end } => {
                cells.push(String::from_utf8_lossy(&cell).into_owned());
                cell.clear();
                if record_end {
                    break;
                }
            }
        }
    }
    (cells, used)
}

/// Whether each of `cells` that has several lines stands between a pair of quotes in `record`, the
/// text that they were read from. A CSV reader also lets a stray quote run on over the rows below.
pub fn has_closed_quotes<'a>(record: &str, cells: impl IntoIterator<Item = &'a str>) -> bool {
    const BLANKS: [char; 2] = [' ', '\t'];
    let mut long = cells.into_iter().filter(|cell| cell.contains(['\n', '\r']));
    let rest = long.try_fold(record, |rest, cell| {
        // Blanks at its end may stand on either side of the closing quote.
        let text = cell.trim_end_matches(BLANKS).replace('"', "\"\"");
        let (_, rest) = rest.split_once(&format!("\"{text}"))?;
        rest.trim_start_matches(BLANKS).strip_prefix('"')
    });
    rest.is_some()
}

/// How many lines end in `text`, whether as on Unix, on Windows or on an old Mac.
pub fn count_line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    let inner =
        pairs.filter(|&(&byte, &next)| (byte == b'\n') | ((byte == b'\r') & (next != b'\n')));
    inner.count() + usize::from(text.ends_with(['\n', '\r']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_line_is_split_as_the_csv_reader_splits_it() {
        const PIECES: [&str; 7] = ["é", " ", ",", "\"", "\r", "\n", "\u{feff}"];
        let (mut texts, mut compared) = (vec![String::new()], 0);
        for _ in 0..4 {
            let longer = |text: &String| PIECES.map(|piece| text.clone() + piece);
            texts = texts.iter().flat_map(longer).collect();
            for text in &texts {
                if let Some(found) = plain(text, b',') {
                    assert_eq!(found, any(text, b','), "{text:?}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 500, "{compared}");
    }
}
