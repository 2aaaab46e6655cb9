//! The first input of an `ethos-u` operator: a header for the driver, and the NPU's commands.
//!
//! All is in little-endian words. The positions in COP2 are those seen in the output of Vela 4.2,
//! 4.5 and 5.2.

use super::{ModelError, cache};
use crate::{Accelerator, Family};

// The low byte of a tag in COP1.
const CONFIG: u8 = 1;
const STREAM: u8 = 2;
const PADDING: u8 = 5;

/// What COP2 has after the id word if Vela was given `--separate-io-regions`.
const SEPARATE_IO: u32 = 2;

// The low half of a command of U55 and U65.
const SET_OFM_REGION: u32 = 0x11f;
const SET_DMA_DESTINATION_REGION: u32 = 0x131;
const HAS_PAYLOAD: u32 = 0x4000;
const CACHE_REGION: u32 = 2;

type Words = [[u8; 4]];

pub(super) struct Commands<'a> {
    pub(super) config_word: u32,
    pub(super) id_word: u32,
    /// Inputs and outputs have base addresses of their own, outside the arena.
    pub(super) separate_io: bool,
    stream: &'a Words,
}

impl<'a> Commands<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, ModelError> {
        let parsed = match bytes.as_chunks().0.split_first() {
            Some((b"COP1", words)) => Self::cop1(words),
            Some((b"COP2", words)) => Self::cop2(words),
            _ => None,
        };
        parsed.ok_or(ModelError::UnknownCommands)
    }

    fn cop1(words: &'a Words) -> Option<Self> {
        let [[CONFIG, ..], config, id, rest @ ..] = words else {
            return None;
        };
        let padding = rest.iter().take_while(|tag| tag[0] == PADDING).count();
        let [[STREAM, high, low, middle], stream @ ..] = &rest[padding..] else {
            return None;
        };
        let length = u32::from_le_bytes([*low, *middle, *high, 0]);
        Some(Self {
            config_word: u32::from_le_bytes(*config),
            id_word: u32::from_le_bytes(*id),
            separate_io: false,
            stream: stream.get(..length as usize)?,
        })
    }

    fn cop2(words: &'a Words) -> Option<Self> {
        // A version, a length of two words, and the type and length of the one entry come first.
        let [metadata_bytes, rest @ ..] = words.get(5..)? else {
            return None;
        };
        let metadata_words = u32::from_le_bytes(*metadata_bytes) as usize / 4;
        let (metadata, stream) = rest.split_at_checked(metadata_words)?;
        let [[b'V', b'E', b'U', b'M'], _, _, config, id, io, ..] = metadata else {
            return None;
        };
        Some(Self {
            config_word: u32::from_le_bytes(*config),
            id_word: u32::from_le_bytes(*id),
            separate_io: u32::from_le_bytes(*io) == SEPARATE_IO,
            stream,
        })
    }

    /// The config word has the product in its top four bits, and log2 of the MACs in its lowest.
    pub(super) fn accelerator(&self) -> Result<Accelerator, ModelError> {
        let config_word = self.config_word;
        let family = [Family::U55, Family::U65, Family::U85].get((config_word >> 28) as usize);
        family
            .and_then(|&family| Accelerator::new(family, 1 << (config_word & 0xf)))
            .ok_or(ModelError::UnknownAccelerator { config_word })
    }

    /// How much of a dedicated cache the commands use.
    pub(super) fn cache_bytes(&self, family: Family) -> u64 {
        cache::used_bytes(self.stream, family)
    }

    /// Whether a U55 or U65 puts anything into a cache that has a base address of its own.
    pub(super) fn fills_cache(&self) -> bool {
        let mut words = self.stream.iter().copied().map(u32::from_le_bytes);
        while let Some(word) = words.next() {
            match (word & 0xffff, word >> 16) {
                (SET_OFM_REGION | SET_DMA_DESTINATION_REGION, CACHE_REGION) => return true,
                (code, _) if code & HAS_PAYLOAD != 0 => drop(words.next()),
                _ => {}
            }
        }
        false
    }
}
