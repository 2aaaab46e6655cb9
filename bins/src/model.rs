//! A TensorFlow Lite model from a file.

use std::path::Path;

use anyhow::{Result, anyhow};
use tflite_graph::{ErrorKind, Model};

use crate::input;

/// A flatbuffer can hold no more.
const MAX_BYTES: u64 = 2 << 30;

/// The bytes of the model at `path`.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    input::read_bytes(path, MAX_BYTES)
}

/// The model in `bytes`, which came from `path`.
pub fn parse<'a>(path: &Path, bytes: &'a [u8]) -> Result<Model<'a>> {
    let name = input::name(path);
    Model::parse(bytes).map_err(|error| match error.kind() {
        ErrorKind::NotAModel => anyhow!("{name}: {error}"),
        ErrorKind::Truncated { .. } => anyhow!("{name}: {error}; copy or export it again"),
        _ => anyhow!("{name}: byte {}: {error}", error.offset()),
    })
}
