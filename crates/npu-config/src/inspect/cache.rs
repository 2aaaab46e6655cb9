//! How much of a dedicated cache a command stream uses.
//!
//! A .pte does not record that size. Nothing is in the cache but what the commands write there, so
//! the highest byte that they write gives it. The codes are those that Vela prints with
//! `--verbose-register-command-stream`.

use crate::Family;

// Operations.
const FIRST_KERNEL: u16 = 0x002;
const LAST_KERNEL: u16 = 0x007;
const START_DMA: u16 = 0x010;

// Registers of 16 bits. The sizes of an output are stored less one.
const WIDTH: u16 = 0x111;
const HEIGHT: u16 = 0x112;
const DEPTH: u16 = 0x113;
const PRECISION: u16 = 0x114;
const LEFT_WIDTH: u16 = 0x11a;
const LEFT_HEIGHT: u16 = 0x11b;
const RIGHT_HEIGHT: u16 = 0x11c;
const OUTPUT_REGION: u16 = 0x11f;
const DMA_SOURCE_REGION: u16 = 0x130;
const DMA_REGION: u16 = 0x131;
const DMA_COUNTS: [u16; 2] = [0x132, 0x133];

// Registers of 40 bits, whose commands have a second word.
const IS_WIDE: u16 = 0x4000;
/// Top left, top right, bottom left and bottom right.
const TILES: [u16; 4] = [0x4010, 0x4011, 0x4012, 0x4013];
const STRIDE_X: u16 = 0x4014;
const STRIDE_Y: u16 = 0x4015;
const STRIDE_C: u16 = 0x4016;
const DMA_ADDRESS: u16 = 0x4031;
const DMA_LENGTH: u16 = 0x4032;
/// Only a U85 has them.
const DMA_STRIDES: [u16; 2] = [0x4035, 0x4036];

const CACHE_REGION: u64 = 2;
/// The region's number, and the bit that means the NPU's internal memory.
const DMA_REGION_MASK: u64 = 0x107;
const BRICK_DEPTH: u64 = 16;
const ALIGNMENT: u64 = 16;

/// The bytes from the start of the cache to the end of the last thing that `words` put there.
pub(super) fn used_bytes(words: &[[u8; 4]], family: Family) -> u64 {
    let mut registers = Registers {
        values: [0; 512],
        is_u85: family == Family::U85,
    };
    let (mut words, mut end) = (words.iter().copied().map(u32::from_le_bytes), 0);
    while let Some(word) = words.next() {
        let (code, parameter) = (word as u16, u64::from(word >> 16));
        match code {
            START_DMA => end = end.max(registers.dma_end()),
            FIRST_KERNEL..=LAST_KERNEL => end = end.max(registers.output_end()),
            0x100..0x200 => registers.values[place(code)] = parameter,
            0x4000..0x4100 => {
                let low = words.next().map_or(0, u64::from);
                registers.values[place(code)] = (parameter & 0xff) << 32 | low;
            }
            _ if code & IS_WIDE != 0 => drop(words.next()),
            _ => {}
        }
    }
    end.next_multiple_of(ALIGNMENT)
}

/// The codes of the two kinds of register differ in their low nine bits.
fn place(code: u16) -> usize {
    usize::from(code & 0x1ff)
}

/// Counts have 16 bits and strides 40, so no sum of a few products overflows.
struct Registers {
    values: [u64; 512],
    is_u85: bool,
}

impl Registers {
    fn get(&self, code: u16) -> u64 {
        self.values[place(code)]
    }

    fn dma_end(&self) -> u64 {
        if self.get(DMA_REGION) & DMA_REGION_MASK != CACHE_REGION {
            return 0;
        }
        let outer_loops = (self.get(DMA_SOURCE_REGION) >> 9 & 3) * u64::from(self.is_u85);
        let loops = DMA_COUNTS.into_iter().zip(DMA_STRIDES);
        let reach = |(count, stride)| self.get(count).saturating_sub(1) * self.get(stride);
        let last_row: u64 = loops.take(outer_loops as usize).map(reach).sum();
        self.get(DMA_ADDRESS) + last_row + self.get(DMA_LENGTH)
    }

    fn output_end(&self) -> u64 {
        let precision = self.get(PRECISION);
        // A U85 may hand an output straight to the next operation.
        let is_chained = self.is_u85 && precision >> 14 == 2;
        if self.get(OUTPUT_REGION) != CACHE_REGION || is_chained {
            return 0;
        }
        // It may also transpose one. Strides and tiles are then those of the result.
        let [h, w, c] = [HEIGHT, WIDTH, DEPTH].map(|code| self.get(code));
        let [last_y, last_x, last_c] = match (precision >> 11 & 7) * u64::from(self.is_u85) {
            1 => [w, h, c],
            2 => [h, c, w],
            3 => [w, c, h],
            6 => [c, h, w],
            7 => [c, w, h],
            _ => [h, w, c],
        };
        let element = 1 << (precision >> 1 & 3);
        let (stride_x, channels) = match precision & 0x40 {
            0 => (self.get(STRIDE_X), (last_c + 1) * element),
            _ => {
                let brick = BRICK_DEPTH * element;
                (brick, last_c / BRICK_DEPTH * self.get(STRIDE_C) + brick)
            }
        };
        // The last index within the first tile along an axis, and within the second if there is one.
        let split = |last: u64, code| {
            [
                Some(last.min(self.get(code))),
                last.checked_sub(self.get(code) + 1),
            ]
        };
        let [left, right] = split(last_x, LEFT_WIDTH);
        let [top_left, bottom_left] = split(last_y, LEFT_HEIGHT);
        let [top_right, bottom_right] = split(last_y, RIGHT_HEIGHT);
        let corners = [
            (top_left, left),
            (top_right, right),
            (bottom_left, left),
            (bottom_right, right),
        ];
        let ends = TILES.into_iter().zip(corners).filter_map(|(base, (y, x))| {
            Some(self.get(base) + y? * self.get(STRIDE_Y) + x? * stride_x + channels)
        });
        ends.max().unwrap_or(0)
    }
}
