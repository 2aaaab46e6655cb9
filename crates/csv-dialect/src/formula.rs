//! Keeping users' text as text in a file that a spreadsheet may open.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;

/// Puts an apostrophe before what a spreadsheet would run. A number such as `-1.5` needs none.
#[inline]
pub fn shield(cell: &str) -> Cow<'_, str> {
    if opens_formula(cell) && cell.parse::<f64>().is_err() {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

/// `text` as a quoted cell.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// Undoes [`shield`].
pub fn unshield(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| opens_formula(rest))
        .unwrap_or(cell)
}

/// Apostrophes are looked through, so that a cell which had its own gets them all back.
#[inline]
fn opens_formula(cell: &str) -> bool {
    let cell = cell.trim_start_matches('\'');
    // A CI runner would obey a printed row that starts with `::`.
    cell.starts_with(['=', '+', '-', '@', '\t', '\r']) || cell.starts_with("::")
}
