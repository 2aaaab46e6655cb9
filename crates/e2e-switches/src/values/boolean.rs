//! Words for true and false.

use clap::Arg;

use super::integer;
use crate::finding::Errors;
use crate::{Code, Finding};

/// Lets an option's definition say `optional_bool()`.
pub(crate) trait OptionalBool {
    /// The option takes a boolean, and is true without one.
    fn optional_bool(self) -> Self;
}

impl OptionalBool for Arg {
    fn optional_bool(self) -> Self {
        self.value_name("BOOL")
            .num_args(0..=1)
            .default_missing_value("true")
    }
}

/// Reads the value of `option`, if it was given. A mistyped word is noted, and then counts as true,
/// so that the rules find what `ttk e2e` would find.
pub(crate) fn read(option: &str, word: Option<&str>, errors: &mut Errors) -> Option<bool> {
    word.map(|word| errors.read(option, Some(word), parse).unwrap_or(true))
}

/// `ttk e2e` knows four words for false and takes any other for true. This agrees with it wherever
/// the word plainly means what it is taken for, and refuses the rest.
fn parse(word: &str) -> Result<bool, Finding> {
    let expected = "true, yes, on, 1, false, no, off or 0";
    let error = || Finding::expected(Code::Mistyped, expected, word);
    match word.to_ascii_lowercase().as_str() {
        "false" | "no" | "off" | "0" => Ok(false),
        "true" | "yes" | "on" => Ok(true),
        _ if integer::parse(word).is_ok_and(|number| number != 0) => Ok(true),
        "b" | "c" | "d" => Err(error().advise(format_args!(
            "short options cannot be joined, so write -{word} on its own"
        ))),
        _ => Err(error()),
    }
}
