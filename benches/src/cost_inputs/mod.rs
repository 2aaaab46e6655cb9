//! A profile, its estimates and a simulator trace for `conv-cost`, the same on every run.

mod profile;
mod trace;

pub use profile::{estimates, profile};
pub use trace::trace;
