//! The sizes are held to TFLite Micro's own allocator, which `tests/probe` drives.

mod allocator;
mod kernels;
mod obstacles;
mod odd_models;
mod overhead;
mod probe;
