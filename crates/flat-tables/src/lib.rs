#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod error;
mod reader;

pub use error::{Error, ErrorKind};
pub use reader::{Format, Reader, Table};
