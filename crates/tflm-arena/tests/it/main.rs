//! The sizes are held to TFLite Micro's own allocator, which `tests/probe` drives.

mod allocator;
mod overhead;
mod probe;
