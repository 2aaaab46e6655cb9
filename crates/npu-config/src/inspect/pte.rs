//! Adding up what the methods and the partitions of an ExecuTorch program take.

use alloc::collections::BTreeMap;

use itertools::Itertools;
use pte_program::{Delegate, VelaStream};

use super::commands::Commands;
use super::{CompiledModel, Method, ModelError, Partition, Program};
use crate::prelude::*;
use crate::{Accelerator, Catalog, Layout};

/// Longer names are cut.
const MAX_NAME_BYTES: usize = 128;

pub(super) fn parse(bytes: &[u8]) -> Result<CompiledModel, ModelError> {
    let file = pte_program::Program::parse(bytes).map_err(|it| ModelError::unreadable_pte(&it))?;
    let mut totals = Totals {
        room: bytes.len(),
        ..Totals::default()
    };
    let catalog = Catalog::arm();
    for method in &file.methods {
        totals.method(method);
        for delegate in method.delegates.iter().filter(|it| it.is_ethos_u()) {
            totals.partition(method, delegate, file.vela_stream(delegate)?, &catalog)?;
        }
    }
    let model = totals.finish(bytes.len() as u64)?;
    match file.methods.iter().any(|it| it.has_external_data) {
        true => Err(ModelError::ExternalData),
        false => Ok(model),
    }
}

/// Where some bytes lie in the file, and how many they are.
type Place = (*const u8, usize);

/// What a command stream says.
#[derive(Clone, Copy)]
struct Stream {
    accelerator: Accelerator,
    config_word: u32,
    id_word: u32,
    cache_bytes: u64,
}

#[derive(Default)]
struct Totals {
    program: Program,
    first: Option<Stream>,
    /// Partitions may share these two, which then count once.
    streams: BTreeMap<Place, Stream>,
    constants: BTreeMap<Place, u64>,
    /// How many more bytes of commands the file can hold.
    room: usize,
    unplanned_bytes: u64,
    npu_calls: usize,
    cpu_calls: BTreeMap<String, usize>,
}

impl Totals {
    fn method(&mut self, method: &pte_program::Method) {
        self.program.methods.push(Method {
            name: short(method.name),
            buffer_bytes: method.planned_bytes,
        });
        self.unplanned_bytes = self.unplanned_bytes.saturating_add(method.unplanned_bytes);
        for operator in method.operators.iter().filter(|it| it.calls > 0) {
            let parts = [operator.name, operator.overload].into_iter();
            let name = parts.filter(|it| !it.is_empty()).map(short).join(".");
            *self.cpu_calls.entry(name).or_default() += operator.calls;
        }
        for delegate in &method.delegates {
            let others = &mut self.program.other_delegate_counts;
            *match delegate.is_ethos_u() {
                true => &mut self.npu_calls,
                false => others.entry(short(delegate.backend)).or_default(),
            } += delegate.calls;
        }
    }

    fn partition(
        &mut self,
        method: &pte_program::Method,
        delegate: &Delegate,
        blocks: VelaStream,
        catalog: &Catalog,
    ) -> Result<(), ModelError> {
        let stream = self.stream(blocks.commands)?;
        self.first.get_or_insert(stream);
        let read_only_bytes = blocks.constants.len() as u64;
        (self.constants).insert(place(blocks.constants), read_only_bytes);
        self.program.scratch_is_in_file |= blocks.scratch_is_in_file;

        let flag = |name| flag(delegate.compile_flags, name);
        let (system_config, memory_mode) = (flag("--system-config"), flag("--memory-mode"));
        // Arm's names for the modes mean the same in every maker's file. The commands outrank them.
        let named = |it: &&Layout| memory_mode.is_some_and(|name| name.starts_with(it.name()));
        let layout = match stream.cache_bytes {
            0 => Layout::ALL.iter().find(named).copied(),
            _ => Some(Layout::Dedicated),
        };
        let mut systems = catalog.system_configs().iter();
        let system = systems.find(|it| Some(&*it.name) == system_config);
        let is_arms_file = flag("--config").is_none_or(|path| path == "Arm/vela.ini");
        self.program.partitions.push(Partition {
            method: short(method.name),
            accelerator: stream.accelerator,
            scratch_bytes: blocks.scratch_bytes,
            cache_bytes: (layout == Some(Layout::Dedicated)).then_some(stream.cache_bytes),
            state_bytes: blocks.state_bytes,
            read_only_bytes,
            command_bytes: blocks.commands.len() as u64,
            system_config: system_config.map(short),
            memory_mode: memory_mode.map(short),
            layout,
            has_dram: is_arms_file && system.is_some_and(|it| it.has_dram()),
        });
        Ok(())
    }

    fn stream(&mut self, bytes: &[u8]) -> Result<Stream, ModelError> {
        if let Some(&seen) = self.streams.get(&place(bytes)) {
            return Ok(seen);
        }
        let room = self.room.checked_sub(bytes.len());
        self.room = room.ok_or_else(|| ModelError::damaged("commands that do not overlap"))?;
        let commands = Commands::parse(bytes)?;
        let accelerator = commands.accelerator()?;
        let stream = Stream {
            accelerator,
            config_word: commands.config_word,
            id_word: commands.id_word,
            cache_bytes: commands.cache_bytes(accelerator.family()),
        };
        self.streams.insert(place(bytes), stream);
        Ok(stream)
    }

    fn finish(self, file_bytes: u64) -> Result<CompiledModel, ModelError> {
        let program = self.program;
        let first = self.first.ok_or_else(|| ModelError::NoPartition {
            backends: program
                .other_delegate_counts
                .keys()
                .take(4)
                .cloned()
                .collect(),
        })?;
        let partitions = || program.partitions.iter();
        // Partitions run one after another, and so share their scratch. Methods keep their buffers
        // for as long as they are loaded.
        let scratch_bytes = partitions().map(|it| it.scratch_bytes).max().unwrap_or(0);
        let cache_bytes = partitions().filter_map(|it| it.cache_bytes).max();
        let written = match program.scratch_is_in_file {
            true => file_bytes.max(scratch_bytes),
            false => scratch_bytes,
        };
        let kept = (program.methods.iter().map(|it| it.buffer_bytes))
            .chain(partitions().map(|it| it.state_bytes))
            .fold(self.unplanned_bytes, u64::saturating_add);
        Ok(CompiledModel {
            accelerator: first.accelerator,
            arena_bytes: kept.saturating_add(written),
            planned_bytes: scratch_bytes,
            cache_bytes,
            read_only_bytes: self.constants.values().sum(),
            command_bytes: self.streams.keys().map(|&(_, bytes)| bytes as u64).sum(),
            flash_bytes: file_bytes,
            unplanned_bytes: self.unplanned_bytes,
            scratch_bytes,
            scratch_fast_bytes: cache_bytes.unwrap_or(scratch_bytes),
            config_word: first.config_word,
            id_word: first.id_word,
            vela_version: None,
            npu_operator_count: self.npu_calls,
            cpu_operator_counts: self.cpu_calls,
            obstacles: Vec::new(),
            program: Some(program),
        })
    }
}

/// The last value of one of Vela's options, written with `=` or with a blank.
fn flag<'a>(flags: &'a str, name: &str) -> Option<&'a str> {
    let words = flags.split([' ', '=']).tuple_windows();
    let values = words.filter_map(|(option, value)| (option == name).then_some(value));
    values.last()
}

fn place(data: &[u8]) -> Place {
    (data.as_ptr(), data.len())
}

fn short(name: &str) -> String {
    name[..name.floor_char_boundary(MAX_NAME_BYTES)].into()
}
