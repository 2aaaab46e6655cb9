#![doc = include_str!("../README.md")]

mod api;
mod case;
mod chain;
mod filter;
mod inputs;
mod literal;
mod problem;
mod random;
mod read;
mod table;

pub use case::{Case, Golden, MAX_CASE_BYTES, Slot, TensorSpec, ValueRange, folder_name};
pub use chain::{Call, Form, Operand, Step};
pub use filter::Filter;
pub use inputs::{Distribution, Generator};
pub use literal::{CellError, Literal};
pub use problem::{Problem, Reason};
pub use random::case_seed;
pub use read::Row;
pub use table::{MAX_TABLE_BYTES, Table, TableError};
