#![doc = include_str!("../README.md")]

mod compare;
mod dtype;
mod error;
mod exact;
#[cfg(feature = "serde")]
mod json;
mod limits;
mod minifloat;
mod npy;
mod order;
mod real;
mod report;
mod scaled;
mod settings;
mod statistics;
mod tensor;
mod tolerance;
mod worst;
mod yardstick;

pub use compare::{compare, compare_all, cross_check};
pub use dtype::{DType, Kind, Value};
pub use error::Error;
pub use npy::npy_header;
pub use order::compare_in_any_order;
pub use report::{Element, Report};
pub use scaled::compare_scaled;
pub use settings::{Level, Method, Settings};
pub use tensor::Tensor;
