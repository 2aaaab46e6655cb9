//! What can go wrong, and where.

use core::fmt::Display;
use core::ops::Range;

use nn_graph::{Node, NodeId};
use plain_text::excerpt;

use crate::Bytes;
use crate::prelude::*;

/// A failure, with its place in the input where it has one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{kind}", place.as_ref().map_or("", |place| &place.1))]
pub struct Error {
    kind: Box<ErrorKind>,
    span: Option<Range<usize>>,
    line: Option<u64>,
    /// The node at fault, if any, and how a message starts that names the node or the pass.
    place: Option<Box<(Option<NodeId>, String)>>,
}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input breaks its format, contradicts itself or passes a limit.
    #[error("expected {expected}, found {found}")]
    #[non_exhaustive]
    Unexpected {
        /// What would be accepted.
        expected: String,
        /// What is there.
        found: String,
    },
    /// The input is not JSON, or not of the right shape.
    #[error("expected {expected}: {problem}")]
    #[non_exhaustive]
    Json {
        /// What the document should be.
        expected: &'static str,
        /// Where it departs from that.
        problem: String,
    },
    /// The layer is valid, but this hardware or model cannot run it, for the reason given.
    #[error("not supported: {0}")]
    Unsupported(String),
    /// No way to run the layer stays within the memory allowed.
    #[error("does not fit: needs at least {} bytes, and {} are allowed", needed.0, allowed.0)]
    #[non_exhaustive]
    DoesNotFit {
        /// The least memory of any way that was found.
        needed: Bytes,
        /// The limit.
        allowed: Bytes,
    },
    /// A pinned plan breaks the rule given.
    #[error("invalid plan: {0}")]
    InvalidPlan(String),
    /// The constraints rule out every plan, whatever its memory.
    #[error("no plan for this layer meets the constraints")]
    Overconstrained,
    /// A search ended before it had found anything.
    #[error("the search ran out of budget before it found a plan")]
    OutOfBudget,
    /// A sum or product, named here, does not fit in 64 bits.
    #[error("expected {0} to fit in 64 bits, found more")]
    Overflow(String),
    /// A reader failed, with this message.
    #[error("cannot read: {0}")]
    Read(String),
    /// A model's file is of another kind or version, or damaged, as this message says.
    #[error("{0}")]
    ModelFile(String),
}

impl Error {
    /// The error of a [`CostModel`](crate::CostModel) for a layer that it cannot run.
    pub fn unsupported(reason: impl Display) -> Self {
        ErrorKind::Unsupported(reason.to_string()).into()
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The bytes at fault, in an input that was given whole.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }

    /// The line at fault, counted from 1, in an input that was streamed.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The node at fault, in a graph.
    pub fn node(&self) -> Option<NodeId> {
        self.place.as_ref().and_then(|place| place.0)
    }

    pub(crate) fn in_node(mut self, index: usize, node: &Node) -> Self {
        let op = node.op_name.escape_debug();
        let start = match node.name.as_str() {
            "" => format!("operator {index} ({op}): "),
            name => format!("operator {index} ({op} {}): ", excerpt(name)),
        };
        self.place = Some(Box::new((Some(NodeId(index)), start)));
        self
    }

    pub(crate) fn in_pass(mut self, pass: &str) -> Self {
        self.place = Some(Box::new((None, format!("{pass}: "))));
        self
    }

    pub(crate) fn expected(expected: impl Display, found: impl Display) -> Self {
        Self::from(ErrorKind::Unexpected {
            expected: expected.to_string(),
            found: found.to_string(),
        })
    }

    pub(crate) fn not_among(names: &[&str], found: &str) -> Self {
        Self::expected(format_args!("one of {}", names.join(", ")), excerpt(found))
    }

    /// The error for a name that is not among those of the enum `T`.
    pub(crate) fn unknown<T: strum::VariantNames>(name: &str) -> Self {
        Self::not_among(T::VARIANTS, name)
    }

    pub(crate) fn overflow(what: impl Display) -> Self {
        ErrorKind::Overflow(what.to_string()).into()
    }

    /// Places the error at `part`, which is a slice of `whole`.
    pub(crate) fn at(mut self, part: &str, whole: &str) -> Self {
        let start = part.as_ptr().addr() - whole.as_ptr().addr();
        self.span = Some(start..start + part.len());
        self
    }

    pub(crate) fn on_line(mut self, line: u64) -> Self {
        self.line = Some(line);
        self
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self {
            kind: Box::new(kind),
            span: None,
            line: None,
            place: None,
        }
    }
}

impl From<nn_graph::Error> for Error {
    fn from(error: nn_graph::Error) -> Self {
        Self {
            place: error
                .node()
                .map(|node| Box::new((Some(node), String::new()))),
            ..Self::expected(
                format_args!("{}{}", error.expected(), error.place()),
                error.found(),
            )
        }
    }
}
