//! What a compiled model says of itself.

use alloc::collections::BTreeMap;

use itertools::Itertools;

use super::{Partition, Program};
use crate::prelude::*;
use crate::{Accelerator, Footprint, Layout, Memory};

/// A .tflite file that Vela has written, or a .pte file with parts that it has compiled.
/// Sizes leave out the runtime's own memory.
///
/// ```
/// use npu_config::{Accelerator, CompiledModel, Firmware, ModelError};
///
/// fn runs_on_board(file: &[u8]) -> Result<bool, ModelError> {
///     let model = CompiledModel::parse(file)?;
///     let mut firmware = Firmware::default();
///     firmware.accelerator = Some(Accelerator::U55_128);
///     firmware.sram_bytes = Some(256 * 1024);
///     Ok(firmware.mismatches(&model).is_empty())
/// }
///
/// assert_eq!(runs_on_board(b"not a model"), Err(ModelError::NotTflite));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CompiledModel {
    /// The NPU that it was built for. In a .pte that is the first partition's.
    pub accelerator: Accelerator,
    /// The arena, with the inputs, the outputs and the tensors of the CPU's operators.
    pub arena_bytes: u64,
    /// The part of the arena that the compiler has laid out, which `--arena-cache-size` is about.
    pub planned_bytes: u64,
    /// The dedicated cache. If there is none, the memory mode was a shared one or SRAM-only; a
    /// .tflite file does not say which.
    pub cache_bytes: Option<u64>,
    /// The NPU's weights and biases. What several operators share counts once.
    pub read_only_bytes: u64,
    /// The command streams, with their headers.
    pub command_bytes: u64,
    /// The whole file, which a firmware has to store. Vela's own figure is less: it leaves out the
    /// weights of the CPU's operators and, in its default core, the commands.
    pub flash_bytes: u64,
    /// The sum of the tensors that have no place in the arena, as with `--separate-io-regions`.
    pub unplanned_bytes: u64,
    /// The scratch tensor, as the file has it.
    pub scratch_bytes: u64,
    /// The fast scratch tensor, as the file has it. Without a dedicated cache it is the arena again.
    pub scratch_fast_bytes: u64,
    /// The NPU's configuration, for the driver to compare with the hardware's.
    #[cfg_attr(feature = "serde", serde(serialize_with = "hexadecimal"))]
    pub config_word: u32,
    /// The version of the NPU's architecture.
    #[cfg_attr(feature = "serde", serde(serialize_with = "hexadecimal"))]
    pub id_word: u32,
    /// The version of Vela, which only its legacy core records.
    pub vela_version: Option<String>,
    /// How many `ethos-u` operators there are.
    pub npu_operator_count: usize,
    /// How many operators of each other kind there are.
    pub cpu_operator_counts: BTreeMap<String, usize>,
    /// What keeps TFLite Micro from running a .tflite file, whatever its memory, in words.
    pub obstacles: Vec<String>,
    /// The methods and the partitions of a .pte file.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub program: Option<Program>,
}

impl CompiledModel {
    /// The sizes that budgets are about.
    pub fn footprint(&self) -> Footprint {
        Footprint {
            file_bytes: self.flash_bytes,
            planned_bytes: self.planned_bytes,
            arena_bytes: self.arena_bytes,
            cache_bytes: self.cache_bytes,
        }
    }

    /// Whether the model may have been compiled with a memory mode of `layout`.
    pub fn suits(&self, layout: Layout) -> bool {
        self.cache_bytes.is_some() == (layout == Layout::Dedicated)
    }

    /// The dedicated cache or else the arena, and the whole file if everything is in SRAM. Without
    /// the firmware's `layout`, that is so only where the file says it.
    pub fn sram_bytes(&self, layout: Option<Layout>) -> u64 {
        self.running().sram_bytes(self.layout_under(layout))
    }

    /// The arena behind a dedicated cache, and the whole file if the constants are in DRAM. They are
    /// wherever a system config has it, unless everything is in SRAM. The file's own record stands
    /// in for what is not known of the firmware.
    pub fn dram_bytes(&self, layout: Option<Layout>, has_dram: Option<bool>) -> u64 {
        let layout = self.layout_under(layout);
        let has_dram = has_dram.unwrap_or_else(|| self.partitions().iter().any(|it| it.has_dram));
        let constants = match (layout, has_dram) {
            (Layout::SramOnly, _) => Memory::Sram,
            (Layout::Shared, false) => Memory::OffChipFlash,
            _ => Memory::Dram,
        };
        self.running().dram_bytes(layout, constants)
    }

    /// Every NPU that it needs, once each.
    pub(super) fn accelerators(&self) -> Vec<Accelerator> {
        let others = self.partitions().iter().map(|it| it.accelerator);
        others.chain([self.accelerator]).sorted().dedup().collect()
    }

    pub(super) fn partitions(&self) -> &[Partition] {
        self.program.as_ref().map_or(&[], |it| &it.partitions)
    }

    /// The layout as far as the file shows it. Of several, that which takes the most SRAM.
    pub(super) fn recorded_layout(&self) -> Option<Layout> {
        let is = |layout| move |it: &Partition| it.layout == Some(layout);
        let mut partitions = self.partitions().iter();
        if self.cache_bytes.is_some() {
            Some(Layout::Dedicated)
        } else if partitions.clone().any(is(Layout::SramOnly)) {
            Some(Layout::SramOnly)
        } else {
            (self.program.is_some() && partitions.all(is(Layout::Shared))).then_some(Layout::Shared)
        }
    }

    /// The layout that it runs in, under a firmware with the `stated` one.
    pub(super) fn layout_under(&self, stated: Option<Layout>) -> Layout {
        let stated = stated.filter(|&layout| self.suits(layout));
        stated.or(self.recorded_layout()).unwrap_or(Layout::Shared)
    }

    /// The footprint in RAM, where a file that is part of the arena must not count twice.
    fn running(&self) -> Footprint {
        let mut footprint = self.footprint();
        if self
            .program
            .as_ref()
            .is_some_and(|it| it.scratch_is_in_file)
        {
            footprint.file_bytes = 0;
        }
        footprint
    }
}

#[cfg(feature = "serde")]
fn hexadecimal<S: serde::Serializer>(word: &u32, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&format_args!("{word:#010x}"))
}
