//! Results in the forms that people and other programs read.

mod cell;
mod github;
#[cfg(feature = "serde")]
mod interchange;
#[cfg(feature = "serde")]
mod json;
mod junit;
mod rows;
mod table;
mod tabulate;

pub use table::Table;
