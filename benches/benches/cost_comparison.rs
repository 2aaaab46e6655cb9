//! Comparing estimates with profiles and traces.

fn main() {}
