//! Inputs of realistic size for the benchmarks.
