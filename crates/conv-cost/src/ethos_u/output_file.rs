//! The size of the .tflite file that Vela writes: the constants, the commands, and the records of
//! the tensors and operators that are left. The sizes of the parts are those in Vela's files.

use nn_graph::{Graph, Node, Op, Role, Tensor};

use super::dma::SLICE_UNIT;
use super::program::{Program, Work};
use super::schedule::{Choice, Schedule, ScheduleCost};
use crate::Bytes;
use crate::prelude::*;

/// The bytes of commands for an operation on U55 and U65, and on U85. Each that is chained to another
/// counts, and so does each run for another sample, group or time step.
const OPERATION: [f64; 2] = [92.0, 135.0];
/// A register is set only when it changes, so each further stripe of a cascade takes less.
const STRIPE: f64 = 62.0;
/// Each slice of weights that the DMA copies.
const SLICE: f64 = 70.0;
/// An `ethos-u` operator has a header, sets every register, and has a tensor for its commands.
const PART: f64 = 380.0;
/// The model's own tables, its signature and the NPU's other tensors.
const FRAME: f64 = 650.0;
const OPERATOR: f64 = 50.0;
const TENSOR: f64 = 110.0;
/// A scale and a zero point.
const CHANNEL: f64 = 12.0;

/// The least and the greatest ratio of Vela's bytes to ours, apart from the rarest.
const CONSTANTS_ERROR: [f64; 2] = [0.88, 1.08];
const COMMANDS_ERROR: [f64; 2] = [0.6, 1.6];
/// The runs of a loop differ in little but their addresses.
const LOOP_ERROR: [f64; 2] = [0.7, 1.15];
const RECORDS_ERROR: [f64; 2] = [0.7, 1.25];

/// The size of a compiled model's file, without the metadata that it takes over from the original.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileEstimate {
    /// The best guess.
    pub bytes: Bytes,
    /// Where the size of Vela's file is likely to lie.
    pub range: [Bytes; 2],
}

impl FileEstimate {
    pub(super) fn new(
        graph: &Graph,
        program: &Program,
        schedule: &Schedule,
        costed: &ScheduleCost,
        is_u85: bool,
    ) -> Self {
        let subgraph_of = |node| graph.subgraphs().partition_point(|it| it.nodes.end <= node);
        // The constants of each subgraph that has work for the NPU.
        let mut constants = vec![None; graph.subgraphs().len()];
        let (mut commands, mut loops, mut records, mut last) = (0.0, 0.0, FRAME, None);
        let mut slicing = 0.0;
        for ((step, choice), cost) in program.steps.iter().zip(&schedule.steps).zip(&costed.steps) {
            let subgraph = step.work.as_ref().map(|_| subgraph_of(step.layer));
            if let (Some(work), Some(subgraph)) = (&step.work, subgraph) {
                *constants[subgraph].get_or_insert(0.0) += cost.constant_bytes as f64;
                let sum = if work.repeats > 1 {
                    &mut loops
                } else {
                    &mut commands
                };
                *sum += command_bytes(work, choice, is_u85);
                if cost.may_buffer && work.repeats > 1 {
                    slicing += slicing_bytes(work, costed.is_tight, is_u85);
                }
                records += if last == Some(subgraph) { 0.0 } else { PART };
            }
            last = subgraph;
        }
        // Each such subgraph stores the constants of those before it once more.
        let each = constants.iter().flatten().scan(0.0, |before, own| {
            *before += own;
            Some(*before)
        });
        let constants = each.sum::<f64>() + program.constant_bytes() as f64;
        records += kept_records(graph, program);

        let parts = [
            (constants, CONSTANTS_ERROR),
            (commands, COMMANDS_ERROR),
            (loops, LOOP_ERROR),
            (records, RECORDS_ERROR),
        ];
        let at = |end: usize| {
            parts
                .iter()
                .map(|(bytes, error)| bytes * error[end])
                .sum::<f64>()
        };
        Self {
            bytes: Bytes((constants + commands + loops + records) as u64),
            range: [at(0), at(1) + slicing].map(|bytes| Bytes(bytes as u64)),
        }
    }
}

fn command_bytes(work: &Work, choice: &Choice, is_u85: bool) -> f64 {
    let (operation, positions) = work.operation.within_stride_limit();
    let output = operation.output;
    let runs = work.repeats as f64 * work.groups as f64 * positions as f64;
    let stripes = choice
        .stripe
        .map_or(1, |rows| output.height.div_ceil(rows.max(1)));
    let slices = choice.buffering.map_or(0, |it| {
        1 + output
            .depth
            .saturating_sub(it.first)
            .div_ceil(it.rest.max(1))
    });
    let first = (1 + work.chained) as f64 * OPERATION[usize::from(is_u85)];
    runs * (first + stripes.saturating_sub(1) as f64 * STRIPE) + slices as f64 * SLICE
}

/// Vela may cut a loop's weights in two, or if SRAM `is_tight` into the thinnest slices. Each is then
/// copied and applied in every run.
fn slicing_bytes(work: &Work, is_tight: bool, is_u85: bool) -> f64 {
    let thinnest = work.operation.output.depth.div_ceil(SLICE_UNIT);
    let slices = if is_tight { thinnest } else { thinnest.min(2) };
    work.repeats as f64 * work.groups as f64 * slices as f64 * OPERATION[usize::from(is_u85)]
}

/// The file keeps the CPU's operators, and the tensors that they or the caller use.
fn kept_records(graph: &Graph, program: &Program) -> f64 {
    let mut copies = Vec::from_iter(
        graph
            .tensors()
            .iter()
            .map(|it| f64::from(it.role == Role::Input)),
    );
    let mut operators = 0.0;
    let outputs = graph.subgraphs().iter().flat_map(|it| &it.outputs);
    outputs.for_each(|id| copies[id.0] = 1.0);
    for (node, status) in graph.nodes().iter().zip(&program.layers) {
        let on_cpu = status.on_cpu.is_some();
        operators += f64::from(on_cpu);
        for id in node.operands().chain(node.outputs.iter().copied()) {
            if on_cpu {
                copies[id.0] = 1.0;
            } else if graph[id].role == Role::State {
                copies[id.0] = 1.0 + time_steps(graph, node);
            }
        }
    }
    let tensors = graph.tensors().iter().zip(copies);
    operators * OPERATOR + tensors.map(|(it, copies)| copies * record(it)).sum::<f64>()
}

/// An LSTM's state is listed once more for each time step.
fn time_steps(graph: &Graph, node: &Node) -> f64 {
    let input = &graph[node.inputs[0]];
    match (&node.op, input.shape.last()) {
        (Op::Lstm { .. }, Some(&depth)) => input.elements() as f64 / f64::from(depth.max(1)),
        _ => 0.0,
    }
}

fn record(tensor: &Tensor) -> f64 {
    let ends = [tensor.shape.first(), tensor.shape.last()].map(|it| it.copied().unwrap_or(1));
    let channels = match tensor.quantization {
        // A depthwise filter has its channels last, and any other first.
        Some(it) if it.is_per_channel => {
            if ends[0] == 1 {
                ends[1]
            } else {
                ends[0]
            }
        }
        _ => 0,
    };
    TENSOR + tensor.name.len() as f64 + f64::from(channels) * CHANNEL
}
