//! What `perf-report` and the two drop-ins need from outside: shards, the date and the revision.

pub mod environment;
pub mod folder;
mod git;
