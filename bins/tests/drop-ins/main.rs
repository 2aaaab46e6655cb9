//! `merge-device-perf-results` and `merge-perf-results`, run as users run them.
#![cfg(test)]

mod arguments;
mod bad_input;
#[cfg(target_os = "linux")]
mod limits;
mod merging;
mod preamble;
mod replay;
mod sandbox;
