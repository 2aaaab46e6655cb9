//! A [`Setup`](crate::Setup) in the words of each of its consumers.

mod compilers;
mod firmware;
mod ini;

pub(crate) use ini::ini;
