#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod builder;
mod edit;
mod error;
mod follow;
mod graph;
mod infer;
mod layers;
mod names;
mod op;
mod statistics;
mod tensor;
mod window;

pub use builder::Builder;
pub use error::Error;
pub use graph::{Activation, Dialect, Graph, Node, NodeId, Rescaling, Subgraph};
pub use op::{Binary, Op, Opaque, Reduction, Span, Unary};
pub use statistics::Statistics;
pub use tensor::{Element, Quantization, Role, Tensor, TensorId};
pub use window::{Padding, Window};
