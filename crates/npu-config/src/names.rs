//! What to suggest for a wrong name.

use itertools::Itertools;

use crate::prelude::*;

/// The three of `valid` that are most like `typed`.
pub(crate) fn nearest(typed: &str, valid: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    let typed = comparable(typed);
    let ranked = valid.into_iter().sorted_by_cached_key(|name| {
        let name = comparable(name.as_ref());
        let distance = edit_distance(typed.as_bytes(), name.as_bytes());
        (!name.contains(&typed), distance)
    });
    ranked.take(3).map(|name| name.as_ref().into()).collect()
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
