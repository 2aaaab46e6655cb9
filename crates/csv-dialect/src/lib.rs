#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod buffer;
mod cursor;
mod error;
mod formula;
mod header;
mod number;
mod reader;
mod record;
mod scan;

pub use cursor::{Cell, Cursor, Place, count_line_ends, split};
pub use error::{Error, ErrorKind};
pub use formula::{quote, shield, unshield};
pub use header::{Header, MAX_TITLE_LINES, SEPARATORS, is_blank, is_padding, same_name};
pub use number::{NumberError, Numbers, as_whole, plain_decimal};
pub use reader::Reader;
pub use record::Record;
