//! A TensorFlow Lite or TOSA model from a file.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use conv_cost::ethos_u::Network;
use tflite_graph::{ErrorKind, Model};

use crate::input;

/// A flatbuffer can hold no more.
const MAX_BYTES: u64 = 2 << 30;
const HEAD_BYTES: u64 = 64;

/// The bytes of the model at `path`. Of any other kind of file, only the first few are read: enough
/// for its reader to refuse it, and to say what it is.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let name = input::name(path);
    let cannot_read = || format!("cannot read {name}");
    let too_large = || format!("{name}: expected at most {MAX_BYTES} bytes, found more");
    let (mut file, mut bytes) = (input::open_bytes(path)?.take(HEAD_BYTES), Vec::new());
    file.read_to_end(&mut bytes).with_context(cannot_read)?;
    let is_other = Model::parse(&bytes).is_err_and(|error| *error.kind() == ErrorKind::NotAModel);
    if is_other && !tosa_graph::is_tosa(&bytes) {
        return Ok(bytes);
    }
    if !input::is_stdin(path) && path.is_file() {
        return Ok(input::read_bytes(path, MAX_BYTES)?);
    }
    file.set_limit(MAX_BYTES - HEAD_BYTES + 1);
    file.read_to_end(&mut bytes).with_context(cannot_read)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, too_large());
    Ok(bytes)
}

/// The model in `bytes`, which came from `path`.
pub fn parse<'a>(path: &Path, bytes: &'a [u8]) -> Result<Model<'a>> {
    Model::parse(bytes).map_err(|error| explain(path, &error))
}

/// The network in the .tflite or .tosa file at `path`.
pub fn network(path: &Path) -> Result<Network> {
    let (name, bytes) = (input::name(path), read(path)?);
    let network = match tosa_graph::read(&bytes) {
        Ok(graph) => Network::new(graph),
        Err(tosa_graph::Error::File(error)) if *error.kind() != ErrorKind::NotAModel => {
            return Err(explain(path, &error));
        }
        Err(tosa_graph::Error::File(_)) => match Model::parse(&bytes) {
            Err(error) if *error.kind() == ErrorKind::NotAModel => bail!(
                "{name}: expected a TensorFlow Lite model or a TOSA file, with `TFL3` or `TOSA` at byte 4, found another kind of file"
            ),
            model => Network::from_tflite(&model.map_err(|error| explain(path, &error))?),
        },
        Err(error) => bail!("{name}: {error}"),
    };
    network.context(name)
}

fn explain(path: &Path, error: &tflite_graph::Error) -> anyhow::Error {
    let name = input::name(path);
    match error.kind() {
        ErrorKind::NotAModel | ErrorKind::TooMany { .. } => anyhow!("{name}: {error}"),
        ErrorKind::Truncated { .. } => anyhow!("{name}: {error}; copy or export it again"),
        _ => anyhow!("{name}: byte {}: {error}", error.offset()),
    }
}
