//! Merging shards into a report.

fn main() {}
