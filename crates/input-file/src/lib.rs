#![doc = include_str!("../README.md")]

mod bytes;
mod decoding;
mod error;
mod source;

pub use bytes::{is_folder, is_stdin, name, open_bytes, read_bytes};
pub use decoding::{Decoding, as_text, read_utf8, stream};
pub use error::Error;
pub use source::Source;
