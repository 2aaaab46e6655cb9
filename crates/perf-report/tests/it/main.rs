//! The crate as its users see it.
#![cfg(test)]

mod laws;
mod printing;
mod reading;
mod upstream;
mod with_data;
