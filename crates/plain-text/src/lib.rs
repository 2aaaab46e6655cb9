#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod escape;
mod shell;
mod table;
mod terminal;

pub use escape::{excerpt, markup, printable};
pub use shell::shell_word;
pub use table::table;
pub use terminal::inert;
