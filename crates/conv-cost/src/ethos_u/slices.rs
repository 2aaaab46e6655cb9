//! An operation's weights, cut along the output channels to pass through a buffer in SRAM.

use super::weights::Encoded;

/// Numbers of channels: a first slice, equal further ones, and what is left as the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slices {
    pub first: u64,
    pub further: u64,
    pub depth: u64,
}

/// The SRAM into which a DMA copies weights ahead of their use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Buffer {
    pub slices: Slices,
    /// The sizes of the two parts in which slices take turns. The second is 0 if they share one.
    pub parts: [u64; 2],
    /// Whether the first slice is copied during the job before.
    pub is_early: bool,
}

impl Slices {
    pub(super) const fn whole(depth: u64) -> Self {
        Self {
            first: depth,
            further: depth,
            depth,
        }
    }

    pub(super) const fn count(&self) -> u64 {
        1 + (self.depth - self.first).div_ceil(self.further)
    }

    /// The channels of the slice at `index`, or 0 past the last.
    pub(super) fn channels(&self, index: u64) -> u64 {
        let Some(before) = index.checked_sub(1) else {
            return self.first;
        };
        let left = (self.depth - self.first).saturating_sub(before * self.further);
        left.min(self.further)
    }

    /// For the first slice, those in the middle and the last: the index of one, and how many.
    pub(super) fn kinds(&self) -> impl Iterator<Item = (u64, u64)> + use<> {
        let last = self.count() - 1;
        let kinds = [(0, 1), (1, last.saturating_sub(1)), (last, last.min(1))];
        kinds.into_iter().filter(|&(_, count)| count > 0)
    }

    /// The bytes of the largest slice at an even index, and at an odd one.
    pub(super) fn largest(&self, encoded: &Encoded) -> [u64; 2] {
        [self.first.max(self.channels(2)), self.channels(1)].map(|channels| match channels {
            0 => 0,
            _ => encoded.slice(channels) as u64,
        })
    }
}

impl Buffer {
    /// Two parts if they fit in `room`, or else one if that does.
    pub(super) fn within(room: u64, slices: Slices, encoded: &Encoded) -> Option<Self> {
        let [even, odd] = slices.largest(encoded);
        let mut buffers = [[even, odd], [even.max(odd), 0]]
            .map(|parts| Self {
                slices,
                parts,
                is_early: false,
            })
            .into_iter();
        buffers.find(|buffer| buffer.bytes() <= room)
    }

    pub(super) const fn bytes(&self) -> u64 {
        self.parts[0].saturating_add(self.parts[1])
    }

    pub(super) const fn is_double(&self) -> bool {
        self.parts[1] > 0
    }

    /// The part that is still in use when the job ends.
    pub(super) const fn closing_bytes(&self) -> u64 {
        self.parts[(self.is_double() && self.slices.count().is_multiple_of(2)) as usize]
    }

    /// The part that is in use before the job starts.
    pub(super) const fn early_bytes(&self) -> u64 {
        if self.is_early { self.parts[0] } else { 0 }
    }
}
