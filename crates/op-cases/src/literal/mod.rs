//! The values that cells hold, and their parser.

mod evaluate;
mod parse;
mod scan;
mod value;

pub(crate) use parse::{MAX_DEPTH, Parsed, Parser};
pub use value::{CellError, Literal};
