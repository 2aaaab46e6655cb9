//! The small languages that option values are written in.

pub(crate) mod boolean;
pub(crate) mod choice;
pub(crate) mod core_limit;
pub(crate) mod devices;
pub(crate) mod fill;
pub(crate) mod integer;
pub(crate) mod list;
pub(crate) mod ranges;
