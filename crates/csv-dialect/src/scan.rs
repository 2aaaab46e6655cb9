//! Finding the cells of one CSV record, 64 bytes at a time.
//!
//! Each block becomes masks with one bit a byte. A byte is inside quotes if an odd number of them
//! come before it, so long quoted cells and doubled quotes cost no more than any other text.

use alloc::vec::Vec;

use wide::u8x16;

pub(crate) const BLOCK: usize = 64;

/// How far a record reaches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// Its bytes, without the line end.
    pub(crate) length: usize,
    pub(crate) width: usize,
    /// Whether a line ends inside its quotes.
    pub(crate) has_inner_lines: bool,
}

/// Scans `bytes` up to the first line end outside quotes, and puts the ends of at least the first
/// `wanted` cells in `ends`. Only whole blocks are looked at.
#[inline(never)]
pub(crate) fn scan(
    bytes: &[u8],
    separator: u8,
    wanted: usize,
    ends: &mut Vec<usize>,
) -> Option<Extent> {
    let mut quoting = Quoting::at_start();
    let (mut width, mut has_inner_lines) = (1, false);
    ends.clear();
    for (index, block) in bytes.as_chunks::<BLOCK>().0.iter().enumerate() {
        let (offset, lanes) = (index * BLOCK, lanes(block));
        let mut separators = mask(&lanes, separator);
        let opens_cell = |bit: u32| is_cell_start(&bytes[..offset + bit as usize], separator);
        let mut line_ends = 0;
        if has_low_byte(&lanes) {
            let breaks = mask(&lanes, b'\n') | mask(&lanes, b'\r');
            let inside = quoting.inside_bits(mask(&lanes, b'"'), separators, opens_cell);
            line_ends = breaks & !inside;
            let before_end = line_ends.wrapping_sub(1) & !line_ends;
            separators &= !inside & before_end;
            has_inner_lines |= breaks & inside & before_end != 0;
        } else if quoting.inside || has_quote(&lanes) {
            separators &= !quoting.inside_bits(mask(&lanes, b'"'), separators, opens_cell);
        } else {
            quoting.may_open = separators >> 63;
        }
        if separators != 0 {
            width += separators.count_ones() as usize;
        }
        while separators != 0 && ends.len() < wanted {
            ends.push(offset + separators.trailing_zeros() as usize);
            separators &= separators - 1;
        }
        if line_ends != 0 {
            let length = offset + line_ends.trailing_zeros() as usize;
            if ends.len() < wanted {
                ends.push(length);
            }
            return Some(Extent {
                length,
                width,
                has_inner_lines,
            });
        }
    }
    None
}

/// Whether only spaces stand between the last cell and the end of `before`.
#[cold]
fn is_cell_start(before: &[u8], separator: u8) -> bool {
    let last = before.iter().rfind(|&&byte| byte != b' ');
    last.is_none_or(|&byte| byte == separator)
}

/// What one block leaves to the next.
struct Quoting {
    inside: bool,
    /// The bytes of the block in which a quote would open a cell, or be the second of a pair.
    may_open: u64,
}

impl Quoting {
    fn at_start() -> Self {
        Self {
            inside: false,
            may_open: 1,
        }
    }

    /// The bits of a block that are inside quotes. A quote in the middle of a cell that is not
    /// quoted is an ordinary character, so such quotes are struck out, from the first on.
    #[inline(always)]
    fn inside_bits(
        &mut self,
        mut quotes: u64,
        separators: u64,
        opens_cell: impl Fn(u32) -> bool,
    ) -> u64 {
        loop {
            let inside = running_parity(quotes) ^ if self.inside { u64::MAX } else { 0 };
            let boundaries = separators | quotes;
            let strays = quotes & inside & !(boundaries << 1 | self.may_open);
            if strays == 0 {
                self.inside = inside >> 63 == 1;
                self.may_open = boundaries >> 63;
                return inside;
            }
            let first = strays.trailing_zeros();
            match opens_cell(first) {
                true => self.may_open |= 1 << first,
                false => quotes ^= 1 << first,
            }
        }
    }
}

/// Each bit is the exclusive or of itself and all below it.
fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32]
        .iter()
        .fold(bits, |bits, shift| bits ^ bits << shift)
}

type Lanes = [u8x16; 4];

#[inline]
fn lanes(block: &[u8; BLOCK]) -> Lanes {
    let parts = block.as_chunks::<16>().0;
    core::array::from_fn(|lane| u8x16::from_array(parts[lane]))
}

#[inline]
fn mask(lanes: &Lanes, byte: u8) -> u64 {
    let bits = |lane: usize| {
        u64::from(lanes[lane].simd_eq(u8x16::splat(byte)).to_bitmask()) << (16 * lane)
    };
    bits(0) | bits(1) | bits(2) | bits(3)
}

#[inline]
fn has_quote(lanes: &Lanes) -> bool {
    let is_quote = |lane: usize| lanes[lane].simd_eq(u8x16::splat(b'"'));
    (is_quote(0) | is_quote(1) | is_quote(2) | is_quote(3)).to_bitmask() != 0
}

/// Whether the block has a byte as low as a line end's, which is quicker to tell than if it has one.
#[inline]
fn has_low_byte(lanes: &Lanes) -> bool {
    let least = lanes[0].min(lanes[1]).min(lanes[2].min(lanes[3]));
    least.min(u8x16::splat(b'\r')).simd_eq(least).to_bitmask() != 0
}
