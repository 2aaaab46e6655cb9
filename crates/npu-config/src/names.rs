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
    what: &'static str,
    found: &str,
    valid: impl IntoIterator<Item: AsRef<str>>,
) -> ErrorKind {
    let typed = comparable(found);
    let nearest = valid
        .into_iter()
        .sorted_by_cached_key(|name| {
            let name = comparable(name.as_ref());
            (!name.contains(&typed), edit_distance(&typed, &name))
        })
        .take(3)
        .map(|name| name.as_ref().to_owned())
        .collect();
    ErrorKind::UnknownName {
        what,
        found: found.to_owned(),
        nearest,
    }
}

/// The start of a name in lower case. Its length bounds the cost of a comparison.
fn comparable(name: &str) -> String {
    name[..name.floor_char_boundary(64)].to_ascii_lowercase()
}

/// Levenshtein's distance. It is written out because strsim needs `std`.
fn edit_distance(from: &str, to: &str) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for a in from.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (j, b) in to.bytes().enumerate() {
            let replace = diagonal + usize::from(a != b);
            diagonal = row[j + 1];
            row[j + 1] = replace.min(diagonal + 1).min(row[j] + 1);
        }
    }
    row[to.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn textbook_distances() {
        assert_eq!(edit_distance("kitten", "sitting"), 3);
        assert_eq!(edit_distance("flaw", "lawn"), 2);
        assert_eq!(edit_distance("", "abc"), 3);
        assert_eq!(edit_distance("abc", ""), 3);
    }
}
