#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod formula;
mod header;
mod record;

pub use formula::{shield, unshield};
pub use header::{Header, MAX_TITLE_LINES, SEPARATORS, same_name};
pub use record::{count_line_ends, has_closed_quotes, split};
