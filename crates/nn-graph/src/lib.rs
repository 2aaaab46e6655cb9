#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod builder;
mod edit;
mod error;
mod graph;
mod id;
mod infer;
mod layers;
mod names;
mod op;
mod propagate;
mod statistics;
mod tensor;
mod window;

/// What `std`'s prelude would give each file.
mod prelude {
    pub(crate) use alloc::string::{String, ToString};
    pub(crate) use alloc::{boxed::Box, format, vec, vec::Vec};
}

pub use builder::Builder;
pub use error::Error;
pub use graph::{Activation, Dialect, Graph, Node, Rescaling, Subgraph};
pub use id::{NodeId, TensorId};
pub use op::{Binary, Op, Opaque, Reduction, Span, Unary};
pub use statistics::Statistics;
pub use tensor::{Element, Quantization, Role, Tensor};
pub use window::{Padding, Window};
