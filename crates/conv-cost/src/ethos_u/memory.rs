//! The time that each memory takes to move an operation's data.

use npu_config::{Area, Areas, CoreMemory, Memory};

use super::hardware::Hardware;
use super::shape::{BRICK_DEPTH, Shape};

/// Where a feature map is kept, and in which layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Placement {
    /// Its area. The arena and the cache are one memory, except in a dedicated mode.
    pub area: Area,
    /// Whether it is NHCWB16, the NPU's layout in bricks of 16 channels, and not NHWC.
    pub bricks: bool,
}

impl Placement {
    /// A network's inputs and outputs are NHWC in the arena, since the CPU uses them.
    pub const EXTERNAL: Self = Self {
        area: Area::Arena,
        bricks: false,
    };
    /// A tensor between two NPU operations is in bricks, in SRAM.
    pub const INTERNAL: Self = Self {
        area: Area::Cache,
        bricks: true,
    };
}

/// A feature map as an operation reads or writes it.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) struct Operand {
    pub shape: Shape,
    pub element_bytes: u64,
    pub placement: Placement,
}

impl Operand {
    pub(super) const fn moved_to(mut self, area: Area) -> Self {
        self.placement.area = area;
        self
    }

    /// The channels that are stored.
    pub(super) fn stored_depth(&self) -> u64 {
        match self.placement.bricks {
            true => self.shape.depth.next_multiple_of(BRICK_DEPTH),
            false => self.shape.depth,
        }
    }

    pub(super) fn stored_elements(&self) -> u64 {
        self.shape.area() * self.stored_depth()
    }

    /// The contiguous bytes in a read of `block`. Vela joins positions if the block has as many
    /// channels as a position has bytes, which is right only for 8-bit data.
    fn read_run(&self, block: Shape) -> u64 {
        let is_whole_depth = block.depth == self.shape.depth * self.element_bytes;
        self.element_bytes
            * match self.placement.bricks {
                true => BRICK_DEPTH * block.width,
                false if is_whole_depth => block.depth * block.width,
                false => block.depth,
            }
    }

    /// The contiguous bytes in a write of `block`. Each core writes at most 16 of a position's
    /// channels.
    fn write_run(&self, block: Shape, cores: u64) -> u64 {
        match self.placement.bricks {
            true => self.read_run(block) * cores,
            false if block.depth <= BRICK_DEPTH => self.read_run(block),
            false => {
                (self.element_bytes * block.depth.min(BRICK_DEPTH * cores)).min(MAX_WRITE_BYTES)
            }
        }
    }
}

/// A kind of traffic. On U85 each has its own limit.
#[derive(Clone, Copy, Debug)]
pub(super) enum Channel {
    Dma,
    Weights,
    Input,
    /// The input of elementwise work.
    Streamed,
    Bias,
    Output,
}

/// The longest run that is written for one position of an NHWC map.
const MAX_WRITE_BYTES: u64 = 64;
const CHANNELS: usize = 6;
const BIAS_BUFFER_WORDS: u32 = 16;
/// The share of its transactions that a U85 keeps in flight, and of each one's burst that it uses.
const EFFICIENCY: f64 = 0.8;

/// The memories of a setup, as one accelerator reaches them.
#[derive(Clone, Debug)]
pub(super) struct Bus {
    pub memories: Areas<CoreMemory>,
    cores: u64,
    /// Cycles per byte, by area and channel.
    byte_cycles: [[f64; CHANNELS]; 3],
}

impl Bus {
    pub(super) fn new(hardware: &Hardware, memories: Areas<CoreMemory>) -> Self {
        let areas = [Area::Constants, Area::Arena, Area::Cache];
        Self {
            memories,
            cores: hardware.cores(),
            byte_cycles: areas.map(|area| byte_cycles(&memories[area], hardware.channel_words)),
        }
    }

    /// Whether the two areas are in the same memory.
    pub(super) fn shares(&self, one: Area, other: Area) -> bool {
        self.memories[one].memory == self.memories[other].memory
    }

    pub(super) fn read_latency(&self, area: Area) -> f64 {
        self.memories[area].read_latency.into()
    }

    /// The time in which `channel` reads `bytes` of `area` in one go.
    pub(super) fn read_cycles(&self, area: Area, channel: Channel, bytes: f64) -> f64 {
        self.read_latency(area) + bytes * self.byte_cycles[area as usize][channel as usize]
    }

    /// The time in which the DMA copies `bytes` of constants into the cache.
    pub(super) fn fetch_cycles(&self, bytes: f64) -> f64 {
        let per_byte = self.byte_cycles[Area::Cache as usize][Channel::Output as usize];
        let writing = f64::from(self.memories[Area::Cache].write_latency) + bytes * per_byte;
        writing.max(self.read_cycles(Area::Constants, Channel::Dma, bytes))
    }

    /// The bytes that reading an element in blocks of `block` costs: a short run takes a burst.
    pub(super) fn read_bytes(&self, operand: &Operand, block: Shape) -> f64 {
        self.charge(operand, operand.read_run(block))
    }

    pub(super) fn write_bytes(&self, operand: &Operand, block: Shape) -> f64 {
        self.charge(operand, operand.write_run(block, self.cores))
    }

    fn charge(&self, operand: &Operand, run: u64) -> f64 {
        let burst = f64::from(self.memories[operand.placement.area].burst_length);
        operand.element_bytes as f64 * (burst / run as f64).max(1.0)
    }

    /// The time until the first block of `operand` has arrived.
    pub(super) fn fill(&self, operand: &Operand, block: Shape) -> f64 {
        let memory = &self.memories[operand.placement.area];
        let elements = block.clipped_to(operand.shape).elements() as f64;
        let bytes = elements * self.read_bytes(operand, block);
        f64::from(memory.read_latency) + bytes / memory.bytes_per_cycle
    }

    /// The time until the last block of `operand` has left.
    pub(super) fn drain(&self, operand: &Operand, block: Shape) -> f64 {
        let memory = &self.memories[operand.placement.area];
        let elements = block.clipped_to(operand.shape).elements() as f64;
        let bytes = elements * self.write_bytes(operand, block);
        f64::from(memory.write_latency) + bytes / memory.bytes_per_cycle
    }
}

/// A U85 channel moves, in each latency, what it can keep in flight.
fn byte_cycles(memory: &CoreMemory, channel_words: Option<[u32; 3]>) -> [f64; CHANNELS] {
    let full_speed = 1.0 / memory.bytes_per_cycle;
    let Some([dma, weights, input]) = channel_words else {
        return [full_speed; CHANNELS];
    };
    let in_flight = |transactions: u32| {
        let ports = f64::from(memory.ports_used);
        EFFICIENCY * ports * f64::from(transactions) * f64::from(memory.burst_length)
    };
    let per_byte =
        |bytes: f64, latency: u32| (f64::from(latency) / (EFFICIENCY * bytes)).max(full_speed);
    let read = |words: u32| {
        let bytes = in_flight(memory.max_reads).min(f64::from(16 * words));
        per_byte(bytes, memory.read_latency)
    };
    let write = per_byte(in_flight(memory.max_writes), memory.write_latency);
    [
        read(dma),
        read(weights),
        read(input),
        read(dma),
        read(BIAS_BUFFER_WORDS),
        write,
    ]
}

/// The bytes that an operation moves, by memory and channel.
pub(super) struct Traffic<'a> {
    bus: &'a Bus,
    /// Areas that share a memory are all counted under the first of them.
    bytes: [[f64; CHANNELS]; 3],
}

impl<'a> Traffic<'a> {
    pub(super) fn new(bus: &'a Bus) -> Self {
        let bytes = Default::default();
        Self { bus, bytes }
    }

    pub(super) fn add(&mut self, area: Area, channel: Channel, bytes: f64) {
        let first = Area::ALL
            .iter()
            .find(|&&other| self.bus.shares(area, other));
        self.bytes[*first.unwrap_or(&area) as usize][channel as usize] += bytes;
    }

    /// For each area: the larger of its memory's total at full speed and its slowest channel.
    pub(super) fn cycles(&self) -> [f64; 3] {
        [Area::Constants, Area::Arena, Area::Cache].map(|area| {
            let (bytes, byte_cycles) = (
                &self.bytes[area as usize],
                &self.bus.byte_cycles[area as usize],
            );
            let total = bytes.iter().sum::<f64>() / self.bus.memories[area].bytes_per_cycle;
            let channels = bytes
                .iter()
                .zip(byte_cycles)
                .map(|(bytes, per_byte)| bytes * per_byte);
            channels.fold(total, f64::max)
        })
    }
}

/// What an estimate calls a memory's part of the time.
pub(super) fn part_name(memory: Memory) -> &'static str {
    match memory {
        Memory::Sram => "SRAM traffic",
        Memory::Dram => "DRAM traffic",
        _ => "flash traffic",
    }
}
