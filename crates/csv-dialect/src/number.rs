//! Numbers as spreadsheets and people write them.

use alloc::borrow::Cow;
use alloc::string::ToString;

use crate::Cursor;

/// The decimal mark is looked for in so many rows, and in at most so many bytes.
const SAMPLE_ROWS: usize = 100;
const SAMPLE_BYTES: usize = 64 << 10;
const LAST_BIT: usize = u64::BITS as usize - 1;

/// How one table writes its numbers.
///
/// A point or a comma may stand before the decimals, and no mark may stand between thousands. That
/// leaves one form in doubt: `1.250` or `1,250` may be 1.25 or 1250. It is read as 1.25 if its mark
/// is its column's decimal mark, and is refused otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numbers {
    separator: u8,
    /// A bit for each column that has a number such as `0,5`. The last is for all further columns.
    commas: u64,
    /// The same for `0.5`.
    points: u64,
}

/// Why a cell is no number. It prints as what was expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NumberError {
    /// It is other text.
    #[error("a number")]
    Malformed,
    /// It has a mark between its thousands.
    #[error("a number with no mark between its thousands")]
    Grouped,
    /// It has three decimals or a mark between its thousands, and the table does not say which.
    #[error("a number with no mark between its thousands (a fourth decimal tells the two apart)")]
    Doubtful,
}

impl Numbers {
    /// Those of the table with this `separator`, whose text below the header starts with `rows`.
    ///
    /// With commas between cells the decimal mark is a point. Otherwise it is the mark of a column's
    /// numbers such as `0,5` in the first 100 rows. Failing those, it is a comma between semicolons
    /// and a point between tabs or bars, unless another column has the other mark. Another column
    /// cannot vouch for a mark, since its `0.25` may be a name.
    pub fn of(separator: u8, rows: &str) -> Self {
        let (mut commas, mut points) = (0, 0);
        let mut cursor = Cursor::new(&rows[..rows.floor_char_boundary(SAMPLE_BYTES)]);
        for _ in 0..if separator == b',' { 0 } else { SAMPLE_ROWS } {
            // The sample may cut a number, and `1.25` would then vouch for `1.250`.
            let (end, mut column) = (cursor.place().span.end, 0);
            cursor.record(separator, |cell| {
                let (text, is_whole) = (
                    cell.text.trim(),
                    cell.place.span.end < end || end == rows.len(),
                );
                if is_whole && doubtful_mark(text).is_none() && with_either_mark(text).is_some() {
                    commas |= u64::from(text.contains(',')) << column.min(LAST_BIT);
                    points |= u64::from(text.contains('.')) << column.min(LAST_BIT);
                }
                column += 1;
            });
        }
        Self {
            separator,
            commas,
            points,
        }
    }

    fn is_decimal_mark(self, column: usize, mark: char) -> bool {
        let (same, other, is_usual) = match mark {
            ',' => (self.commas, self.points, self.separator == b';'),
            _ => (self.points, self.commas, self.separator != b';'),
        };
        let is_in_column = column < LAST_BIT && (same & !other) >> column & 1 == 1;
        is_in_column || (is_usual && other == 0)
    }

    /// The number in `text`, a cell of `column`. It may be infinite or NaN.
    ///
    /// # Errors
    /// If it is none, or may be a thousand times larger.
    pub fn real(self, column: usize, text: &str) -> Result<f64, NumberError> {
        if doubtful_mark(text).is_some_and(|mark| !self.is_decimal_mark(column, mark)) {
            return Err(NumberError::Doubtful);
        }
        with_either_mark(text).ok_or_else(|| {
            let digits = text.replace([',', '.', ' ', '\'', '\u{a0}', '\u{202f}'], "");
            digits
                .parse::<i128>()
                .map_or(NumberError::Malformed, |_| NumberError::Grouped)
        })
    }

    /// The same for cycles, bytes or nanoseconds. These are large and seldom have three decimals, so
    /// the table's other numbers cannot vouch for `84.604`.
    ///
    /// # Errors
    /// As [`real`](Self::real).
    pub fn count(self, column: usize, text: &str) -> Result<f64, NumberError> {
        match doubtful_mark(text) {
            Some(_) if !self.are_plain() => Err(NumberError::Doubtful),
            _ => self.real(column, text),
        }
    }

    /// Whether [`plain_decimal`] is right about every number that it reads.
    #[inline]
    pub fn are_plain(self) -> bool {
        // Spreadsheets that use a point between thousands never separate cells with commas.
        self.separator == b','
    }
}

fn with_either_mark(text: &str) -> Option<f64> {
    text.parse()
        .or_else(|_| text.replacen(',', ".", 1).parse())
        .ok()
}

/// The mark in `text`, if it may stand either before the decimals or between thousands.
fn doubtful_mark(text: &str) -> Option<char> {
    let (head, tail) = text.trim_start_matches(['+', '-']).split_once(['.', ','])?;
    let are_digits = head
        .bytes()
        .chain(tail.bytes())
        .all(|byte| byte.is_ascii_digit());
    let is_grouped = matches!((head.len(), tail.len()), (1..=3, 3)) && !head.starts_with('0');
    (are_digits && is_grouped).then(|| if text.contains('.') { '.' } else { ',' })
}

/// `30` for `30.0`, `30,00` or `3.0E+01`, as programs write whole numbers. Any other text stays as
/// it is: `3.000` may mean thousands, and a spreadsheet rounds a number of 12 digits to `1.23457E+11`.
pub fn as_whole(text: &str) -> Cow<'_, str> {
    if let Some((digits, "0" | "00")) = text.split_once(['.', ','])
        && digits.parse::<i128>().is_ok()
    {
        return digits.into();
    }
    let number = text.contains(['e', 'E']).then(|| with_either_mark(text));
    match number.flatten() {
        Some(number) if number.abs() < 1e11 && number == number as i64 as f64 => {
            number.to_string().into()
        }
        _ => text.into(),
    }
}

/// The digits at the start of `text`, with any decimals, and how many bytes they take. There may
/// be 15 digits, so that they and their power of ten are exact and only the division rounds.
#[inline]
pub fn plain_decimal(text: &[u8]) -> Option<(f64, usize)> {
    const POWERS: [f64; 16] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
    ];
    let mut units = 0_i64;
    let mut digits_from = |mut at: usize| {
        while let Some(digit @ b'0'..=b'9') = text.get(at) {
            units = units.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            at += 1;
        }
        at
    };
    let whole = digits_from(0);
    if text.get(whole) != Some(&b'.') {
        return (1..=15).contains(&whole).then_some((units as f64, whole));
    }
    let end = digits_from(whole + 1);
    (2..=16)
        .contains(&end)
        .then(|| (units as f64 / POWERS[end - whole - 1], end))
}
