//! What `op-test explain` says of a command line.

use std::fmt;

use crate::{Rejection, Remote, Switches, Typed};

/// A command line beside what it resolves to. It prints, and with the `serde` feature serializes, as
/// `op-test explain` does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// What was typed.
    pub typed: Typed,
    /// What that means.
    pub switches: Switches,
}

impl Explanation {
    /// Resolves `typed`.
    ///
    /// # Errors
    /// As [`Typed::resolve`].
    pub fn new(typed: Typed, remote: Remote) -> Result<Self, Rejection> {
        let switches = typed.resolve(remote)?;
        Ok(Self { typed, switches })
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Read as\n  {}\n\n{}", self.typed, self.switches)
    }
}
