#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod method;
mod program;
mod storage;
mod tensor;
mod vela_stream;

pub use flat_tables::{Error, ErrorKind};
pub use method::{Delegate, Method, Operator};
pub use program::{Program, is_pte};
pub use vela_stream::{StreamError, VelaStream};
