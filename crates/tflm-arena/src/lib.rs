#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod arena;
mod demand;
mod error;
mod flex;
mod kernel;
mod obstacle;
mod offline;
mod overhead;
mod packing;
mod size;
mod spans;
mod tally;
mod variables;

pub use arena::Arena;
pub use error::Error;
pub use kernel::Kernel;
pub use obstacle::{Obstacle, obstacles};
pub use offline::planned_offsets;
pub use overhead::overhead;
pub use size::ALIGNMENT;
