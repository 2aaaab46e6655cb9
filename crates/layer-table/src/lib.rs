#![doc = include_str!("../README.md")]

mod error;
mod estimates;
mod ethos_u;
mod ipu;
mod row;
mod table;

pub use error::{Error, ErrorKind};
pub use estimates::{Estimates, RowEstimate, Warning};
pub use table::{Hardware, Table};
