//! The place in the code that a line is about: `0xADDRESS (0xOPCODE): LABEL + OFFSET:`.
//!
//! This is most of a line's text, and a vertex has only some hundred sites, which recur millions
//! of times. So each is read once and then recognised by a single comparison.

use memchr::memchr_iter;

use super::cursor::{Cursor, Fault};
use super::label::{Label, Labels};
use crate::prelude::*;

const SLOT_BITS: u32 = 13;

/// Longer sites are read every time, which bounds the memory.
const MAX_REMEMBERED_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub(super) address: u64,
    pub(super) label: Label,
    /// Whether the offset from the label is 0.
    pub(super) at_label: bool,
}

/// The sites last met, by a hash of their text. A collision only costs reading one again.
#[derive(Debug)]
pub(super) struct Sites {
    slots: Vec<Option<(Box<[u8]>, Site)>>,
    pub(super) labels: Labels,
}

impl Default for Sites {
    fn default() -> Self {
        Self {
            slots: vec![None; 1 << SLOT_BITS],
            labels: Labels::default(),
        }
    }
}

impl Sites {
    /// Takes a site off the start of `rest`.
    #[inline]
    pub(super) fn read<'a>(&mut self, rest: &mut Cursor<'a>) -> Result<Site, Fault<'a>> {
        let slot = slot(rest.0);
        if let Some((text, site)) = &self.slots[slot]
            && let Some(after) = rest.0.strip_prefix(&**text)
        {
            rest.0 = after;
            return Ok(*site);
        }
        self.learn(slot, rest)
    }

    #[cold]
    fn learn<'a>(&mut self, slot: usize, rest: &mut Cursor<'a>) -> Result<Site, Fault<'a>> {
        let start = rest.0;
        let address = rest.expect("`0xADDRESS (0xOPCODE):`", address)?;
        let (label, offset) = rest.expect("`LABEL + OFFSET:`", label_and_offset)?;
        let site = Site {
            address,
            label: self.labels.get(label),
            at_label: offset == 0,
        };
        let text = &start[..start.len() - rest.0.len()];
        if text.len() <= MAX_REMEMBERED_BYTES {
            self.slots[slot] = Some((text.into(), site));
        }
        Ok(site)
    }
}

/// A Fibonacci hash of the first 24 bytes, which hold the address and the opcode.
#[inline]
fn slot(text: &[u8]) -> usize {
    let mix = |hash: u64, word: &[u8; 8]| {
        (hash.rotate_left(29) ^ u64::from_le_bytes(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    let hash = text
        .first_chunk::<24>()
        .map_or(0, |start| start.as_chunks().0.iter().fold(0, mix));
    (hash >> (u64::BITS - SLOT_BITS)) as usize
}

fn address(rest: &mut Cursor<'_>) -> Option<u64> {
    let address = rest.spaces().literal(b"0x")?.number::<16>()?;
    rest.spaces().literal(b"(0x")?.number::<16>()?;
    rest.literal(b"):").map(|_| address)
}

/// A demangled label can hold spaces and plus signs of its own.
fn label_and_offset<'a>(rest: &mut Cursor<'a>) -> Option<(&'a [u8], u64)> {
    let text = rest.0;
    let (label, offset) = memchr_iter(b'+', text).find_map(|plus| {
        rest.0 = &text[plus + 1..];
        let offset = rest.spaces().number::<10>()?;
        rest.literal(b":")?;
        Some((text[..plus].trim_ascii(), offset))
    })?;
    (!has_opcode(label)).then_some((label, offset))
}

/// Whether an opcode's bracket is in `text`: the sign that a line was cut off and another follows.
#[inline]
pub(super) fn has_opcode(text: &[u8]) -> bool {
    let first = memchr::memchr(b'(', text);
    first.is_some_and(|first| text[first..].windows(3).any(|bytes| bytes == b"(0x"))
}
