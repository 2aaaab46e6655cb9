//! Adding up what the operators and the tensors of a compiled model take.

use alloc::collections::{BTreeMap, BTreeSet};

use tflite_graph::{Graph, Model, Operator, Tensor};
use tflm_arena::{Arena, obstacles, planned_offsets};

use super::commands::Commands;
use super::{CompiledModel, ModelError};
use crate::Family;
use crate::prelude::*;

/// Longer names of operators and versions are cut.
const MAX_NAME_BYTES: usize = 64;

impl CompiledModel {
    /// Reads the bytes of a .tflite or a .pte file, in time that is nearly linear in their number.
    ///
    /// # Errors
    /// If they are no model, or a model with nothing for an Ethos-U.
    pub fn parse(bytes: &[u8]) -> Result<Self, ModelError> {
        if pte_program::is_pte(bytes) {
            return super::pte::parse(bytes);
        }
        let model = Model::parse(bytes).map_err(|error| ModelError::unreadable(bytes, &error))?;
        totals(&model, bytes.len() as u64)
    }
}

fn totals(model: &Model, file_bytes: u64) -> Result<CompiledModel, ModelError> {
    let mut operators = model.graphs().iter().flat_map(|graph| {
        let on_npu = graph.operators.iter().filter(|it| is_on_npu(it));
        on_npu.map(move |operator| (graph, operator))
    });
    let (graph, first) = (operators.next()).ok_or_else(|| ModelError::without_npu(model))?;
    let commands = Commands::parse(graph.tensors[byte_inputs(first)?[0]].data)?;
    let version = model.metadata().iter().find(|it| it.name == "vela_version");
    let version = version.and_then(|it| str::from_utf8(it.data).ok());
    let mut totals = Totals {
        found: CompiledModel {
            accelerator: commands.accelerator()?,
            arena_bytes: 0,
            planned_bytes: 0,
            cache_bytes: None,
            read_only_bytes: 0,
            command_bytes: 0,
            flash_bytes: file_bytes,
            unplanned_bytes: 0,
            scratch_bytes: 0,
            scratch_fast_bytes: 0,
            config_word: commands.config_word,
            id_word: commands.id_word,
            vela_version: version.map(short),
            npu_operator_count: 0,
            cpu_operator_counts: BTreeMap::new(),
            obstacles: Vec::from_iter(obstacles(model, &[]).iter().map(ToString::to_string)),
            program: None,
        },
        dedicated_cache: false,
        separate_bytes: 0,
        constants: BTreeSet::new(),
        streams: BTreeMap::new(),
    };
    let mut offsets = planned_offsets(model)
        .map_err(ModelError::of_plan)?
        .into_iter();
    for graph in model.graphs() {
        totals.graph(graph, &mut offsets)?;
    }
    let mut found = totals.found;
    found.planned_bytes = found.planned_bytes.max(found.scratch_bytes);
    let runtime = Arena::of(model).map_err(ModelError::of_plan)?;
    let arena = runtime.bytes().max(found.planned_bytes);
    found.arena_bytes = arena.saturating_add(totals.separate_bytes);
    found.cache_bytes = totals.dedicated_cache.then_some(found.scratch_fast_bytes);
    Ok(found)
}

/// Where a constant lies in the file, and its length.
type Place = (*const u8, usize);

/// What the operators so far add up to.
struct Totals {
    found: CompiledModel,
    dedicated_cache: bool,
    /// The tensors whose offsets are stand-ins, and which so need room of their own.
    separate_bytes: u64,
    constants: BTreeSet<Place>,
    streams: BTreeMap<Place, Stream>,
}

#[derive(Clone, Copy)]
struct Stream {
    separate_io: bool,
    fills_cache: bool,
}

/// What a tensor is to the operators that use it. Of two roles, the later one holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Unused,
    Data,
    /// The plan's offset for it is a stand-in.
    SeparateData,
    Scratch,
}

impl Totals {
    fn graph(
        &mut self,
        graph: &Graph,
        offsets: impl Iterator<Item = Option<u64>>,
    ) -> Result<(), ModelError> {
        let sizes: Vec<_> = graph.tensors.iter().map(Tensor::bytes).collect();
        let mut roles = vec![Role::Unused; sizes.len()];
        let mut assign = |index: usize, role: Role| roles[index] = roles[index].max(role);
        for operator in &graph.operators {
            let mut role = Role::Data;
            if is_on_npu(operator) {
                let inputs @ [.., scratch, fast] = byte_inputs(operator)?;
                if self.npu_operator(graph, &sizes, inputs)?.separate_io {
                    role = Role::SeparateData;
                }
                assign(scratch, Role::Scratch);
                assign(fast, Role::Scratch);
            } else {
                let name = short(operator.custom_name().unwrap_or(operator.name()));
                *self.found.cpu_operator_counts.entry(name).or_default() += 1;
            }
            let used = operator.inputs.iter().flatten().chain(&operator.outputs);
            used.for_each(|&index| assign(index, role));
        }

        let found = &mut self.found;
        for ((index, tensor), offset) in graph.tensors.iter().enumerate().zip(offsets) {
            let size = sizes[index].unwrap_or(0);
            match (roles[index], offset) {
                _ if !tensor.data.is_empty() => {}
                (Role::Unused | Role::Scratch, _) => {}
                (Role::Data, Some(offset)) => {
                    found.planned_bytes = found.planned_bytes.max(offset.saturating_add(size));
                }
                (_, offset) => {
                    found.unplanned_bytes = found.unplanned_bytes.saturating_add(size);
                    let separate = offset.map_or(0, |_| size);
                    self.separate_bytes = self.separate_bytes.saturating_add(separate);
                }
            }
        }
        Ok(())
    }

    fn npu_operator(
        &mut self,
        graph: &Graph,
        sizes: &[Option<u64>],
        [commands, constants, scratch, fast]: [usize; 4],
    ) -> Result<Stream, ModelError> {
        let stream = self.stream(graph.tensors[commands].data)?;
        let found = &mut self.found;
        found.npu_operator_count += 1;
        let constants = graph.tensors[constants].data;
        if self.constants.insert(place(constants)) {
            found.read_only_bytes += constants.len() as u64;
        }

        let size = |index: usize| sizes[index].ok_or_else(|| ModelError::damaged("a scratch size"));
        let (scratch_bytes, fast_bytes) = (size(scratch)?, size(fast)?);
        found.scratch_bytes = found.scratch_bytes.max(scratch_bytes);
        found.scratch_fast_bytes = found.scratch_fast_bytes.max(fast_bytes);
        // For an arena that is the cache too, Vela's default core passes one tensor twice. Its
        // legacy core, which knows no U85, makes two of one size. So may a dedicated mode by
        // chance, but then the commands use the second.
        let may_be_twins = found.accelerator.family() != Family::U85
            && scratch_bytes == fast_bytes
            && scratch_bytes > 0;
        self.dedicated_cache |= scratch != fast && (!may_be_twins || stream.fills_cache);
        Ok(stream)
    }

    fn stream(&mut self, bytes: &[u8]) -> Result<Stream, ModelError> {
        if let Some(&seen) = self.streams.get(&place(bytes)) {
            return Ok(seen);
        }
        let commands = Commands::parse(bytes)?;
        let (first, this) = (self.found.accelerator, commands.accelerator()?);
        if first != this {
            return Err(ModelError::MixedAccelerators(first, this));
        }
        self.found.command_bytes += bytes.len() as u64;
        let stream = Stream {
            separate_io: commands.separate_io,
            fills_cache: commands.fills_cache(),
        };
        self.streams.insert(place(bytes), stream);
        Ok(stream)
    }
}

fn is_on_npu(operator: &Operator) -> bool {
    operator.custom_name() == Some("ethos-u")
}

/// The command stream, the constants, the scratch and the fast scratch. Their names vary.
fn byte_inputs(operator: &Operator) -> Result<[usize; 4], ModelError> {
    match operator.inputs[..] {
        [Some(a), Some(b), Some(c), Some(d), ..] => Ok([a, b, c, d]),
        _ => Err(ModelError::damaged("four inputs of an `ethos-u` operator")),
    }
}

fn place(data: &[u8]) -> Place {
    (data.as_ptr(), data.len())
}

fn short(name: &str) -> String {
    name[..name.floor_char_boundary(MAX_NAME_BYTES)].into()
}
