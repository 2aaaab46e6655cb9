//! The values that cells hold.

use std::fmt::{self, Write};
use std::ops::Range;

use itertools::Itertools;

/// A Python value. It is read from an expression, and prints as one that reads back the same.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Literal {
    /// `None`.
    None,
    /// `True` or `False`.
    Bool(bool),
    /// An integer.
    Int(i128),
    /// A float.
    Float(#[cfg_attr(feature = "serde", serde(serialize_with = "as_text"))] f64),
    /// A real and an imaginary part.
    Complex(
        #[cfg_attr(feature = "serde", serde(serialize_with = "as_text"))] f64,
        #[cfg_attr(feature = "serde", serde(serialize_with = "as_text"))] f64,
    ),
    /// A string.
    Str(String),
    /// A tuple.
    Tuple(Vec<Literal>),
    /// A list.
    List(Vec<Literal>),
    /// Keys and values, in order.
    Dict(Vec<(Literal, Literal)>),
}

/// A float is serialized as text, because JSON has no `nan` or `inf`.
#[cfg(feature = "serde")]
fn as_text<S: serde::Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&Literal::Float(*value))
}

/// Why a cell is no [`Literal`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct CellError {
    /// What was expected, and what was found.
    pub message: String,
    /// The bytes of the cell at which reading stopped.
    pub span: Range<usize>,
}

impl Literal {
    /// The items of a tuple or list.
    pub(crate) fn items(&self) -> Option<&[Self]> {
        match self {
            Self::Tuple(items) | Self::List(items) => Some(items),
            _ => None,
        }
    }

    pub(crate) fn integer(&self) -> Option<i128> {
        match *self {
            Self::Bool(value) => Some(value.into()),
            Self::Int(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn real(&self) -> Option<f64> {
        match *self {
            Self::Float(value) => Some(value),
            _ => self.integer().map(|value| value as f64),
        }
    }

    /// How many brackets deep it is.
    pub(crate) fn depth(&self) -> usize {
        let deepest = match self {
            Self::Tuple(items) | Self::List(items) => items.iter().map(Self::depth).max(),
            Self::Dict(pairs) => pairs.iter().map(|(k, v)| k.depth().max(v.depth())).max(),
            _ => None,
        };
        deepest.map_or(0, |depth| depth + 1)
    }

    /// The number of values and characters in it.
    pub(crate) fn weight(&self) -> usize {
        1 + match self {
            Self::Str(text) => text.len(),
            Self::Tuple(items) | Self::List(items) => items.iter().map(Self::weight).sum(),
            Self::Dict(pairs) => pairs.iter().map(|(k, v)| k.weight() + v.weight()).sum(),
            _ => 0,
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(true) => f.write_str("True"),
            Self::Bool(false) => f.write_str("False"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) if value.is_nan() => f.write_str("nan"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Complex(real, imaginary) => write!(f, "({}{imaginary:+?}j)", Self::Float(*real)),
            Self::Str(text) => write_string(text, f),
            Self::Tuple(items) if items.len() == 1 => write!(f, "({},)", items[0]),
            Self::Tuple(items) => write!(f, "({})", items.iter().format(", ")),
            Self::List(items) => write!(f, "[{}]", items.iter().format(", ")),
            Self::Dict(pairs) => {
                let pairs = pairs.iter().map(|(key, value)| format!("{key}: {value}"));
                write!(f, "{{{}}}", pairs.format(", "))
            }
        }
    }
}

fn write_string(text: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_char('\'')?;
    for character in text.chars() {
        match character {
            '\'' | '\\' => write!(f, "\\{character}")?,
            _ if character.is_control() => write!(f, "\\x{:02x}", u32::from(character))?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('\'')
}
