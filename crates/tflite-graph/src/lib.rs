#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod convert;
mod model;
mod names;
mod operator;
mod tensor;

/// What `std`'s prelude would give each file.
mod prelude {
    pub(crate) use alloc::string::String;
    pub(crate) use alloc::{vec, vec::Vec};
}

pub use flat_tables::{Error, ErrorKind};
pub use model::{Graph, Metadata, Model, is_tflite};
pub use names::is_builtin;
pub use operator::{Activation, Operator, Options, Padding};
pub use tensor::{ElementType, Quantization, Tensor};
