//! What is wrong with a graph, and in which node.

use core::fmt::{self, Display};

use plain_text::excerpt;

use crate::NodeId;
use crate::prelude::*;

/// A mistake in a graph.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {}{}, found {}", .0.expected, .0.place, .0.found)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    expected: String,
    found: String,
    node: Option<NodeId>,
    place: String,
}

impl Error {
    /// A mistake that belongs to no node yet.
    pub fn new(expected: impl Display, found: impl Display) -> Self {
        Self(Box::new(Details {
            expected: expected.to_string(),
            found: found.to_string(),
            node: None,
            place: String::new(),
        }))
    }

    /// Places the mistake in the node at `index`, of the kind `op`, whose `name` may be empty.
    #[must_use]
    pub fn in_node(mut self, index: usize, op: &str, name: &str) -> Self {
        let op = op.escape_debug();
        self.0.node = Some(NodeId(index));
        self.0.place = match name {
            "" => format!(" in operator {index} ({op})"),
            _ => format!(" in operator {index} ({op} {})", excerpt(name)),
        };
        self
    }

    /// The node at fault, if it is one node.
    pub fn node(&self) -> Option<NodeId> {
        self.0.node
    }

    /// What would be accepted.
    pub fn expected(&self) -> &str {
        &self.0.expected
    }

    /// What follows that in the message, such as ` in operator 3 (ADD)`. It may be empty.
    pub fn place(&self) -> &str {
        &self.0.place
    }

    /// What is there.
    pub fn found(&self) -> &str {
        &self.0.found
    }
}

/// `Ok` if `holds`.
pub(crate) fn ensure(
    holds: bool,
    expected: impl Display,
    found: impl Display,
) -> Result<(), Error> {
    match holds {
        true => Ok(()),
        false => Err(Error::new(expected, found)),
    }
}

/// Sizes as `1x8x8x3`.
pub(crate) struct Dims<'a, T>(pub &'a [T]);

impl<T: Display> Display for Dims<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.0.split_first() else {
            return out.write_str("a scalar");
        };
        write!(out, "{first}")?;
        rest.iter().try_for_each(|size| write!(out, "x{size}"))
    }
}
