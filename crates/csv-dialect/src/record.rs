//! Cells and lines.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use csv_core::{ReadFieldResult, ReaderBuilder};

/// The cells of the first record in `text`, unquoted but not trimmed, and how many bytes it takes
/// with its line end.
pub fn split(text: &str, separator: u8) -> (Vec<String>, usize) {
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
    let is_mid_line_end = text[..used].ends_with('\r') && text[used..].starts_with('\n');
    (cells, used + usize::from(is_mid_line_end))
}

/// How many lines end in `text`, whether as on Unix, on Windows or on an old Mac.
pub fn count_line_ends(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}
