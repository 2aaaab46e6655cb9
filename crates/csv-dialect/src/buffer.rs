//! A window on a text that may be too large to hold.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use crate::scan::BLOCK;

/// Fills as much of a slice as it can, and says how much that was. An error is its message.
pub(crate) type Source<'a> = Box<dyn FnMut(&mut [u8]) -> Result<usize, String> + 'a>;

pub(crate) struct Buffer<'a> {
    source: Source<'a>,
    /// The unread text lies from `start` to `end`, and a block of line feeds follows it.
    bytes: Vec<u8>,
    start: usize,
    end: usize,
    /// How many bytes of the text came before `bytes`.
    dropped: u64,
    /// Whether the source has nothing more.
    pub(crate) at_end: bool,
}

impl<'a> Buffer<'a> {
    pub(crate) fn new(source: Source<'a>, capacity: usize) -> Self {
        Self {
            source,
            bytes: vec![0; capacity + BLOCK],
            start: 0,
            end: 0,
            dropped: 0,
            at_end: false,
        }
    }

    #[inline]
    pub(crate) fn unread(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    /// The unread bytes and the line feeds after them, so that a scan by whole blocks sees them all.
    #[inline]
    pub(crate) fn padded(&self) -> &[u8] {
        &self.bytes[self.start..self.end + BLOCK]
    }

    /// Where the unread bytes start in the whole text.
    #[inline]
    pub(crate) fn position(&self) -> u64 {
        self.dropped + self.start as u64
    }

    /// Moves past `length` bytes.
    #[inline]
    pub(crate) fn skip(&mut self, length: usize) {
        self.start += length;
    }

    /// The last `length` bytes that were skipped since a refill.
    #[inline]
    pub(crate) fn skipped(&self, length: usize) -> &[u8] {
        &self.bytes[self.start - length..self.start]
    }

    /// Keeps the unread bytes and adds more, growing if they already fill the buffer.
    pub(crate) fn refill(&mut self) -> Result<(), String> {
        self.bytes.copy_within(self.start..self.end, 0);
        self.dropped = self.position();
        (self.start, self.end) = (0, self.end - self.start);
        if self.end + BLOCK == self.bytes.len() {
            self.bytes.resize(2 * self.end + BLOCK, 0);
        }
        let capacity = self.bytes.len() - BLOCK;
        while self.end < capacity && !self.at_end {
            let count = (self.source)(&mut self.bytes[self.end..capacity])?;
            (self.end, self.at_end) = (self.end + count, count == 0);
        }
        self.bytes[self.end..][..BLOCK].fill(b'\n');
        Ok(())
    }

    /// The unread bytes with a `?` for each that is not UTF-8, so that everything keeps its place.
    pub(crate) fn text(&self) -> String {
        let mut text = String::with_capacity(self.unread().len());
        for chunk in self.unread().utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| '?'));
        }
        text
    }
}
