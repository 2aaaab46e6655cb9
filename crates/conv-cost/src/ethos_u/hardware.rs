//! The eleven accelerators, as Vela 5.2.0 models them.

use npu_config::{Accelerator, Family};

use super::shape::Shape;

#[derive(Clone, Copy, Debug)]
pub(super) struct Hardware {
    pub accelerator: Accelerator,
    /// The units that the MAC array can work on, in order of preference.
    pub micro_blocks: &'static [Shape],
    /// The micro-blocks that depthwise convolutions and pools can use.
    pub per_channel_micro_blocks: &'static [Shape],
    pub ram: Ram,
    /// The output unit's cycles for an 8-bit element.
    pub output_cycles: f64,
    /// Its cycles for arithmetic on a 32-bit element.
    pub wide_cycles: f64,
    /// The least that it takes for a byte that it reads or writes.
    pub byte_cycles: f64,
    /// Weight decoders in each core.
    pub decoders: u64,
    /// The buffers of U85's DMA, weight and input channels, in 16-byte words. That for the input of
    /// elementwise work is as large as the DMA's.
    pub channel_words: Option<[u32; 3]>,
}

/// The internal RAM that holds a block's input and its accumulators.
#[derive(Clone, Copy, Debug)]
pub(super) enum Ram {
    /// Banks of 1 KiB, which each side takes in steps.
    Shared {
        banks: u64,
        input_step: u64,
        accumulator_step: u64,
    },
    /// A RAM for each side. An input block of 16 channels is made of tiles of at least `tile`.
    Split {
        input_bytes: u64,
        accumulator_bytes: u64,
        tile: [u64; 2],
    },
}

macro_rules! shapes {
    ($($height:literal x $width:literal x $depth:literal),+) => {
        const { &[$(Shape::new($height, $width, $depth)),+] }
    };
}

impl Hardware {
    pub(super) fn of(accelerator: Accelerator) -> Self {
        match accelerator.family() {
            Family::U55 | Family::U65 => Self::u55_or_u65(accelerator),
            _ => Self::u85(accelerator),
        }
    }

    fn u55_or_u65(accelerator: Accelerator) -> Self {
        let (micro_blocks, banks, input_step, wide_cycles): (&[Shape], _, _, _) =
            match accelerator.macs() {
                32 => (shapes![1 x 1 x 4], 16, 2, 3.0),
                64 => (shapes![1 x 1 x 8], 16, 2, 1.5),
                128 => (shapes![1 x 2 x 8], 24, 4, 1.25),
                _ => (shapes![2 x 2 x 8], 48, 8, 1.125),
            };
        Self {
            accelerator,
            micro_blocks,
            per_channel_micro_blocks: micro_blocks,
            ram: Ram::Shared {
                banks,
                input_step,
                accumulator_step: 2 * input_step,
            },
            output_cycles: output_cycles(accelerator),
            wide_cycles: wide_cycles / f64::from(accelerator.cores()),
            byte_cycles: 0.125 / f64::from(accelerator.cores()),
            decoders: 1,
            channel_words: None,
        }
    }

    fn u85(accelerator: Accelerator) -> Self {
        let macs = accelerator.macs();
        let (micro_blocks, per_channel_micro_blocks): (&[Shape], &[Shape]) = match macs {
            128 => (shapes![1 x 2 x 8], shapes![1 x 1 x 16]),
            256 => (shapes![1 x 4 x 8, 2 x 2 x 8], shapes![1 x 2 x 16]),
            512 => (
                shapes![2 x 2 x 16, 1 x 4 x 16],
                shapes![2 x 2 x 16, 1 x 4 x 16],
            ),
            1024 => (
                shapes![2 x 2 x 32, 1 x 4 x 32, 2 x 4 x 16],
                shapes![2 x 4 x 16],
            ),
            _ => (
                shapes![2 x 2 x 64, 1 x 4 x 64, 4 x 4 x 16],
                shapes![4 x 4 x 16],
            ),
        };
        let (input_kib, tile, decoders, channel_words) = match macs {
            128 => (8, [1, 2], 1, [64, 128, 104]),
            256 => (16, [2, 2], 1, [104, 128, 128]),
            512 => (16, [2, 2], 2, [128, 256, 128]),
            1024 => (16, [2, 4], 4, [256, 416, 256]),
            _ => (32, [4, 4], 4, [256, 512, 256]),
        };
        Self {
            accelerator,
            micro_blocks,
            per_channel_micro_blocks,
            ram: Ram::Split {
                input_bytes: input_kib * 1024,
                accumulator_bytes: 64 * u64::from(macs),
                tile,
            },
            output_cycles: output_cycles(accelerator),
            wide_cycles: 2.0 * output_cycles(accelerator),
            byte_cycles: 1.0 / if macs < 2048 { 16.0 } else { 32.0 },
            decoders,
            channel_words: Some(channel_words),
        }
    }

    pub(super) const fn is_u85(&self) -> bool {
        matches!(self.ram, Ram::Split { .. })
    }

    pub(super) fn cores(&self) -> u64 {
        self.accelerator.cores().into()
    }
}

/// The output unit grows with the MAC array: one element a cycle for every 64 MACs.
fn output_cycles(accelerator: Accelerator) -> f64 {
    64.0 / f64::from(accelerator.macs())
}
