//! Inputs of realistic size for the benchmarks.

pub mod cost_inputs;
