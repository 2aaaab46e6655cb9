//! The graph in a model's file, which its first bytes show to be a .tflite or a .tosa file.

use nn_graph::Graph;
use tflite_graph::{ErrorKind as Fault, Model};

use crate::prelude::*;
use crate::{Error, ErrorKind};

/// Whether `bytes` start as a .tflite or a .tosa file does. The first 8 are enough, so a file of
/// another kind need not be read whole.
pub fn is_model(bytes: &[u8]) -> bool {
    tosa_graph::is_tosa(bytes) || tflite_graph::is_tflite(bytes)
}

/// The graph in the bytes of a .tflite or a .tosa file.
///
/// # Errors
/// If the file is of another kind, is damaged or already compiled, or has an impossible operator.
pub fn read_graph(bytes: &[u8]) -> Result<Graph, Error> {
    if tflite_graph::is_tflite(bytes) {
        return tflite_to_graph(&Model::parse(bytes)?);
    }
    if !tosa_graph::is_tosa(bytes) {
        let expected = "a TensorFlow Lite model or a TOSA file, with `TFL3` or `TOSA` at byte 4";
        return Err(Error::expected(expected, "another kind of file"));
    }
    tosa_graph::read(bytes).map_err(|error| match error {
        tosa_graph::Error::File(error) => error.into(),
        other => ErrorKind::ModelFile(other.to_string()).into(),
    })
}

/// The graph of `model`. One that is already compiled hides its operators, so it is refused.
pub(super) fn tflite_to_graph(model: &Model<'_>) -> Result<Graph, Error> {
    let mut operators = model.graphs().iter().flat_map(|graph| &graph.operators);
    if operators.any(|operator| operator.custom_name() == Some("ethos-u")) {
        let found = "one that Vela has compiled; give the file that Vela was given";
        return Err(Error::expected("a model that is not compiled", found));
    }
    Ok(model.to_graph()?)
}

impl From<tflite_graph::Error> for Error {
    fn from(error: tflite_graph::Error) -> Self {
        let message = match error.kind() {
            Fault::NotAModel | Fault::TooMany { .. } => error.to_string(),
            Fault::Truncated { .. } => format!("{error}; copy or export it again"),
            _ => format!("byte {}: {error}", error.offset()),
        };
        ErrorKind::ModelFile(message).into()
    }
}
