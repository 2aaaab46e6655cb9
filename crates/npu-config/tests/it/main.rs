//! The crate through its public interface.

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

mod board;
mod budget;
mod dialects;
mod emit;
mod errors;
#[cfg(feature = "tflite")]
mod inspect;
mod laws;
mod lint;
mod presets;
mod registry;
mod reports;
mod vela;
mod with_data;
mod zephyr;
