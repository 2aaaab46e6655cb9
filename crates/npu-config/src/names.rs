//! Things that go by a name, and what to suggest for a wrong one.

use alloc::borrow::ToOwned;
use alloc::string::String;
use alloc::vec::Vec;

use itertools::Itertools;

use crate::ErrorKind;

/// Defines an enum whose values print and serialize as their names. With `read as "a thing"`, it
/// also parses from them, in any letter case.
macro_rules! named {
    ($(#[$meta:meta])* pub enum $type:ident { $($(#[$doc:meta])* $variant:ident = $name:literal,)+ }
     $(read as $what:literal)?) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type {
            $(#[doc = concat!("`", $name, "`")] #[doc = ""] $(#[$doc])* $variant,)+
        }

        impl $type {
            /// Every value, in listing order.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name that this value prints as.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl core::fmt::Display for $type {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(self.name())
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.serialize_str(self.name())
            }
        }

        $(impl core::str::FromStr for $type {
            type Err = crate::Error;

            fn from_str(text: &str) -> Result<Self, crate::Error> {
                let all = Self::ALL.iter().copied();
                let known = all.clone().find(|value| value.name().eq_ignore_ascii_case(text));
                known.ok_or_else(|| crate::names::unknown($what, text, all.map(Self::name)).into())
            }
        })?
    };
}
pub(crate) use named;

/// The error for a name that is not among `valid`, with the three that are most like it.
pub(crate) fn unknown(
    what: &str,
    found: &str,
    valid: impl IntoIterator<Item: AsRef<str>>,
) -> ErrorKind {
    let typed = comparable(found);
    let nearest = valid
        .into_iter()
        .sorted_by_cached_key(|name| {
            let name = comparable(name.as_ref());
            (
                !name.contains(&typed),
                edit_distance(typed.as_bytes(), name.as_bytes()),
            )
        })
        .take(3)
        .map(|name| name.as_ref().to_owned())
        .collect();
    ErrorKind::UnknownName {
        what: what.to_owned(),
        found: found.to_owned(),
        nearest,
    }
}

/// The start of a name in lower case. Its length bounds the cost of a comparison.
pub(crate) fn comparable(name: &str) -> String {
    name[..name.floor_char_boundary(64)].to_ascii_lowercase()
}

/// How many insertions, deletions, replacements and swaps of neighbours turn one text into the
/// other. It is written out because strsim needs `std`.
pub(crate) fn edit_distance(from: &[u8], to: &[u8]) -> usize {
    // What both start with costs nothing, and is most of a key or a section's name.
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let (from, to) = (&from[shared..], &to[shared..]);
    // The distances to each start of `to` from three successive starts of `from`.
    let mut row = Vec::from_iter(0..=to.len());
    let (mut above, mut two_above) = (row.clone(), row.clone());
    for (i, &letter) in from.iter().enumerate() {
        (two_above, above, row) = (above, row, two_above);
        row[0] = i + 1;
        for (j, &other) in to.iter().enumerate() {
            let replace = above[j] + usize::from(letter != other);
            let mut best = replace.min(1 + above[j + 1]).min(1 + row[j]);
            if i > 0 && j > 0 && letter == to[j - 1] && other == from[i - 1] {
                best = best.min(1 + two_above[j - 1]);
            }
            row[j + 1] = best;
        }
    }
    row[to.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn textbook_distances() {
        assert_eq!(edit_distance(b"kitten", b"sitting"), 3);
        assert_eq!(edit_distance(b"flaw", b"lawn"), 2);
        assert_eq!(edit_distance(b"form", b"from"), 1);
        assert_eq!(edit_distance(b"u65-128", b"u65-512"), 2);
        assert_eq!(edit_distance(b"abcdef", b"badcfe"), 3);
        assert_eq!(edit_distance(b"", b"abc"), 3);
        assert_eq!(edit_distance(b"abc", b""), 3);
    }
}
