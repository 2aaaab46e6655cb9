//! `estimate`, for the IPU.

mod estimate;
mod flags;
mod json;
mod text;

pub(crate) use estimate::estimate;
pub(crate) use flags::IpuFlags;
