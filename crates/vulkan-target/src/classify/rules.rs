//! Matching device names against ordered lists of patterns.

use std::sync::OnceLock;

use itertools::Itertools;
use regex_lite::Regex;

/// A name as the rules see it: lower-case words with one space between them, and no trademark
/// signs. `Intel(R) Arc(TM) A770 (DG2)` becomes `intel arc a770 dg2`.
pub(crate) fn words(name: &str) -> String {
    name.to_ascii_lowercase()
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !matches!(*word, "" | "r" | "tm"))
        .join(" ")
}

/// Patterns over whole [`words`], of which the first to match wins. They are compiled on first use,
/// so a device that its ids place never pays for them. A process matches a name or two, so it is
/// compiling that has to be quick, and `regex-lite` does that best.
pub(super) struct Rules<T: 'static> {
    table: &'static [(T, &'static str)],
    compiled: OnceLock<Vec<Regex>>,
}

impl<T: Copy> Rules<T> {
    pub(super) const fn new(table: &'static [(T, &'static str)]) -> Self {
        Self {
            table,
            compiled: OnceLock::new(),
        }
    }

    pub(super) fn find(&self, words: &str) -> Option<T> {
        if words.is_empty() {
            return None;
        }
        let compile = |(_, pattern): &(T, &str)| {
            let compiled = Regex::new(&format!(r"\b(?:{pattern})\b"));
            compiled.expect("the patterns are constants, and tests compile them all")
        };
        let compiled = self
            .compiled
            .get_or_init(|| self.table.iter().map(compile).collect());
        let first = compiled.iter().position(|rule| rule.is_match(words))?;
        Some(self.table[first].0)
    }
}
