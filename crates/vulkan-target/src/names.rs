//! Names as text: the error for a wrong one, and enums whose variants each have one.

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
            found: quote(found),
        }
    }

    /// Says which field the value was meant for.
    pub(crate) fn for_field(mut self, field: &str) -> Self {
        self.expected = format!("{} for {field}", self.expected);
        self
    }
}

/// Users' text, made short and harmless enough for a message.
pub(crate) fn quote(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    match text.char_indices().nth(MAX_CHARS) {
        _ if text.is_empty() => "nothing".to_owned(),
        Some((end, _)) => format!("`{}...`", printable(&text[..end])),
        None => format!("`{}`", printable(text)),
    }
}

/// Blanks the control characters that would otherwise reach a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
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

/// Defines an enum that prints as, and parses from, the name given to each variant.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $type:ident { $($(#[$doc:meta])* $variant:ident = $name:literal,)+ }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        $visibility enum $type {
            $(#[doc = concat!("`", $name, "`")] #[doc = ""] $(#[$doc])* $variant,)+
        }

        impl $type {
            const NAMES: &[(Self, &str)] = &[$((Self::$variant, $name),)+];

            pub(crate) fn all() -> impl Iterator<Item = Self> {
                Self::NAMES.iter().map(|&(variant, _)| variant)
            }

            pub(crate) fn name(self) -> &'static str {
                Self::NAMES[self as usize].1
            }

            pub(crate) fn named(name: &str) -> Option<Self> {
                Self::all().find(|variant| $crate::names::same_name(name, variant.name()))
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::ParseError;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                Self::named(name).ok_or_else(|| {
                    $crate::ParseError::new(format!("one of {}", [$($name),+].join(", ")), name)
                })
            }
        }
    };
}

pub(crate) use named_enum;
