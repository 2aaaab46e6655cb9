//! The data of an Ethos-U delegate: Vela's raw output, as a row of named blocks.
//!
//! A block has a name in 16 bytes, its length in 4, a flag, 11 spare bytes, and its data, padded to 16.

use alloc::collections::BTreeMap;

use crate::{Delegate, Program};

const FIRST: &[u8] = b"vela_bin_stream";
const LAST: &[u8] = b"vela_end_stream";
/// A real stream has at most nine.
const MAX_BLOCKS: usize = 64;
/// A real key has 64. This bounds the cost of looking one up.
const MAX_KEY_BYTES: usize = 256;

/// What Vela made of one partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VelaStream<'a> {
    /// The driver's payload, as in a compiled .tflite file.
    pub commands: &'a [u8],
    /// The weights and biases.
    pub constants: &'a [u8],
    /// The NPU's own feature maps, with its copies of the inputs and outputs.
    pub scratch_bytes: u64,
    /// Whether the scratch is a block of the file itself, as in ExecuTorch 0.6 and before.
    pub scratch_is_in_file: bool,
    /// What the partition keeps from one inference to the next.
    pub state_bytes: u64,
}

/// Why a delegate's data is no [`VelaStream`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StreamError {
    /// This is missing or is malformed.
    #[error("expected {0} in an Ethos-U partition, found other bytes; the model is damaged")]
    Damaged(&'static str),
    /// The commands or the constants are in another file.
    #[error("expected an Ethos-U partition's blocks, found a reference to another file")]
    External,
}

impl Delegate<'_> {
    /// Whether it is for an Ethos-U. Before ExecuTorch 0.6 that backend shared its name with one
    /// that kept TOSA.
    pub fn is_ethos_u(&self) -> bool {
        self.backend == "EthosUBackend"
            || self.backend == "ArmBackend" && self.data.starts_with(FIRST)
    }
}

impl<'a> Program<'a> {
    /// The blocks of one of its Ethos-U delegates.
    ///
    /// # Errors
    /// If they are damaged, or not all in this file.
    pub fn vela_stream(&self, delegate: &Delegate<'a>) -> Result<VelaStream<'a>, StreamError> {
        let blocks = self.blocks(delegate.data)?;
        let block = |name: &str| blocks.get(name.as_bytes()).copied();
        let size = |data: &[u8]| match data.first_chunk() {
            Some(&word) => Ok(u32::from_le_bytes(word).into()),
            None => Err(StreamError::Damaged("a size of 4 bytes")),
        };
        let (scratch_bytes, scratch_is_in_file) =
            match (block("scratch_size"), block("scratch_data")) {
                (Some(word), _) => (size(word)?, false),
                (None, Some(zeros)) => (zeros.len() as u64, true),
                (None, None) => return Err(StreamError::Damaged("the block `scratch_size`")),
            };
        Ok(VelaStream {
            commands: block("cmd_data").ok_or(StreamError::Damaged("the block `cmd_data`"))?,
            constants: block("weight_data")
                .ok_or(StreamError::Damaged("the block `weight_data`"))?,
            scratch_bytes,
            scratch_is_in_file,
            state_bytes: block("persistent_size").map_or(Ok(0), size)?,
        })
    }

    fn blocks(&self, mut rest: &'a [u8]) -> Result<BTreeMap<&'a [u8], &'a [u8]>, StreamError> {
        if !rest.starts_with(FIRST) {
            return Err(StreamError::Damaged("the block `vela_bin_stream`"));
        }
        let mut blocks = BTreeMap::new();
        for _ in 0..MAX_BLOCKS {
            let Some(block) = Block::take(&mut rest) else {
                break;
            };
            let data = match block.is_key {
                _ if block.name == LAST => return Ok(blocks),
                true if block.data.len() > MAX_KEY_BYTES => break,
                true => self
                    .named_data
                    .get(block.data)
                    .ok_or(StreamError::External)?,
                false => block.data,
            };
            blocks.insert(block.name, data);
        }
        Err(StreamError::Damaged("whole blocks up to `vela_end_stream`"))
    }
}

struct Block<'a> {
    name: &'a [u8],
    /// Whether the data only names the real data.
    is_key: bool,
    data: &'a [u8],
}

impl<'a> Block<'a> {
    fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let (name, header) = rest.split_off(..32)?.split_at(16);
        let length = u32::from_le_bytes(*header.first_chunk()?) as usize;
        let padded = rest.split_off(..length.checked_next_multiple_of(16)?)?;
        Some(Self {
            name: name.split(|&byte| byte == 0).next()?,
            is_key: header[4] != 0,
            data: &padded[..length],
        })
    }
}
