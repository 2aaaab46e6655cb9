//! `merge-device-perf-results` and `merge-perf-results`, run as users run them.
#![cfg(test)]

mod arguments;
mod bad_input;
mod merging;
mod preamble;
mod replay;
mod sandbox;
