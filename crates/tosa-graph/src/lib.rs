#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod convert;
mod file;
mod operator;
mod scope;

/// What `std`'s prelude would give each file.
mod prelude {
    pub(crate) use alloc::{vec, vec::Vec};
}

use nn_graph::Graph;

/// Why a file gives no graph.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is another kind of file, or truncated, or damaged, or past a limit.
    #[error(transparent)]
    File(#[from] flat_tables::Error),
    /// It has this major and minor version.
    #[error("expected TOSA 1, found version {0}.{1}; export the model with newer tools")]
    Version(i32, i32),
    /// Its operators and tensors contradict each other.
    #[error(transparent)]
    Graph(#[from] nn_graph::Error),
}

/// Whether `bytes` start as a .tosa file does. The first 8 are enough.
pub fn is_tosa(bytes: &[u8]) -> bool {
    file::FORMAT.matches(bytes)
}

/// The graph in the bytes of a .tosa file, with the statistics of each 8-bit constant.
pub fn read(bytes: &[u8]) -> Result<Graph, Error> {
    match file::FORMAT.read(bytes, file::version)? {
        [1, _] => Ok(convert::graph(&file::FORMAT.read(bytes, file::regions)?)?),
        [major, minor] => Err(Error::Version(major, minor)),
    }
}
