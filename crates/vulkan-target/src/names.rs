//! Names as text: the error for a wrong one, and enums whose variants each have one.

use itertools::Itertools;
use plain_text::excerpt;
use strum::VariantArray;

/// A piece of text or a value is not what its place calls for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}, found {found}")]
pub struct ParseError {
    expected: String,
    found: String,
}

impl ParseError {
    pub(crate) fn new(expected: impl Into<String>, found: &str) -> Self {
        Self {
            expected: expected.into(),
            found: excerpt(found),
        }
    }

    /// Says which field the value was meant for.
    pub(crate) fn for_field(mut self, field: &str) -> Self {
        self.expected = format!("{} for {field}", self.expected);
        self
    }
}

/// Whether two names are equal but for letter case and word separators, as `vendorID` and
/// `vendor_id` are.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    // Each line of a report is held against some fifty names, so this is most of a reader's time.
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    loop {
        match (a, b) {
            ([b'_' | b'-' | b' ', rest @ ..], _) => a = rest,
            (_, [b'_' | b'-' | b' ', rest @ ..]) => b = rest,
            ([x, xs @ ..], [y, ys @ ..]) if x.eq_ignore_ascii_case(y) => (a, b) = (xs, ys),
            ([], []) => return true,
            _ => return false,
        }
    }
}

/// An enum whose variants strum has named. strum's own parser is not used, because it would not
/// take the other spellings that [`same_name`] does.
pub(crate) trait Named: VariantArray + Copy + Into<&'static str> {
    fn name(self) -> &'static str {
        self.into()
    }

    fn named(name: &str) -> Option<Self> {
        (Self::VARIANTS.iter().copied()).find(|it| same_name(name, it.name()))
    }

    fn parse(name: &str) -> Result<Self, ParseError> {
        let names = || Self::VARIANTS.iter().map(|it| it.name()).join(", ");
        Self::named(name).ok_or_else(|| ParseError::new(format!("one of {}", names()), name))
    }
}

impl<T: VariantArray + Copy + Into<&'static str>> Named for T {}

/// Implements `FromStr`, which as a foreign trait cannot be given to every [`Named`] at once.
macro_rules! parse_by_name {
    ($($type:ty),+) => {$(
        impl std::str::FromStr for $type {
            type Err = $crate::ParseError;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                $crate::names::Named::parse(name)
            }
        }
    )+};
}

pub(crate) use parse_by_name;
