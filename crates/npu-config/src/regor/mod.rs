//! Vela's second reader: Regor, the C++ core that does the compiling. It parses the raw text of
//! the files again, by other rules and with other defaults, and never prints what it read.

mod configure;
mod hardware;
mod lexer;
mod scan;

pub(crate) use configure::{LEAST_BYTES_PER_CYCLE, Link, Refusal, configure};
pub use hardware::{Core, CoreMemory};
pub(crate) use hardware::{default_of, port_bytes};
pub(crate) use lexer::{integer, is_key};
pub(crate) use scan::{QUANTITIES, Scan, Settings, is_own_section};
