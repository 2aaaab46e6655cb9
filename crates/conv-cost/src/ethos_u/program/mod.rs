//! A graph as the operations that Vela makes of it, and the storage that they use.
//!
//! It depends only on whether the NPU is a U85, so one program serves every setup.

mod arithmetic;
mod builder;
mod movement;
mod order;
mod storage;
mod windows;

use alloc::vec;
use alloc::vec::Vec;

use builder::Builder;

use super::graph::{Graph, Node, Op};
use super::npu::unvalidated;
use super::operation::Operation;
use super::shape::Shape;
use super::weights::Weights;

#[derive(Clone, Debug)]
pub(super) struct Program {
    pub steps: Vec<Step>,
    pub stores: Vec<Store>,
    /// For each map that an [`Access`] names, the index of its store.
    pub store_of: Vec<usize>,
    /// One for each node of the graph.
    pub layers: Vec<Summary>,
}

/// What is known of a node whatever the setup.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub macs: u64,
    pub on_cpu: Option<&'static str>,
    pub unvalidated: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// The node whose cycles these are.
    pub layer: usize,
    /// `None` on the CPU.
    pub work: Option<Work>,
    /// The maps that it needs besides those of `work`.
    held: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Work {
    pub operation: Operation,
    pub input: Access,
    pub second_input: Option<Access>,
    pub output: Access,
    pub weights: Option<Weights>,
    pub chained: u64,
    pub repeats: u64,
    /// It also runs once for each group of channels, with that group's weights.
    pub groups: u64,
    /// Whether the output unit's one activation is taken.
    is_activated: bool,
    /// Whether the output may overwrite an input that is not needed afterwards.
    pub may_overwrite: bool,
    /// Whether this kind of work can run in stripes of rows.
    pub is_stripable: bool,
}

/// A feature map, seen as `shape`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub map: usize,
    pub shape: Shape,
    pub element_bytes: u64,
}

/// The memory of one or more feature maps, such as a concatenation and its parts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Store {
    pub bytes: u64,
    pub bricks: bool,
    pub residence: Residence,
    /// It takes memory from this step on, and up to but not including `until`.
    pub from: usize,
    pub until: usize,
    /// The store that it overwrites as it is made.
    pub replaces: Option<usize>,
    /// How many steps of the NPU write it, and how many steps of any kind read it.
    pub writers: usize,
    pub readers: usize,
    /// Whether the network returns it.
    pub is_result: bool,
}

/// Ordered by precedence, for maps that share a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Residence {
    /// Only the NPU uses it.
    Internal,
    /// The CPU reads or writes it.
    External,
    Constant,
}

impl Program {
    pub(super) fn new(graph: &Graph, u85: bool) -> Self {
        let mut builder = Builder::new(graph, u85);
        let mut layers = vec![Summary::default(); graph.nodes.len()];
        for index in builder.order(graph) {
            layers[index] = builder.lower(index, &graph.nodes[index]);
        }
        let (stores, store_of) = storage::allocate(&builder.maps, &builder.steps);
        Self {
            steps: builder.steps,
            stores,
            store_of,
            layers,
        }
    }

    /// The constant operands, which are not weights.
    pub(super) fn constant_bytes(&self) -> u64 {
        let constants = self
            .stores
            .iter()
            .filter(|store| store.residence == Residence::Constant);
        constants
            .map(|store| store.bytes)
            .fold(0, u64::saturating_add)
    }

    pub(super) fn store(&self, access: Access) -> &Store {
        &self.stores[self.store_of[access.map]]
    }
}

impl Step {
    /// The maps that it reads. On the CPU, those that it writes as well.
    pub(super) fn inputs(&self) -> impl Iterator<Item = usize> {
        let accesses = self.work.iter().flat_map(Work::inputs);
        accesses
            .map(|access| access.map)
            .chain(self.held.iter().copied())
    }
}

impl Work {
    fn new(operation: Operation, input: Access, output: Access) -> Self {
        Self {
            operation: Operation {
                element_bytes: input.element_bytes,
                ..operation
            },
            input,
            second_input: None,
            output,
            weights: None,
            chained: 0,
            repeats: 1,
            groups: 1,
            is_activated: false,
            may_overwrite: false,
            is_stripable: false,
        }
    }

    fn inputs(&self) -> impl Iterator<Item = Access> + use<> {
        [self.input].into_iter().chain(self.second_input)
    }

    pub(super) fn maps(&self) -> impl Iterator<Item = Access> + use<> {
        self.inputs().chain([self.output])
    }
}

impl Access {
    const fn seen_as(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }
}

impl Builder<'_> {
    /// Appends the steps of `node`, whose index is `layer`.
    fn lower(&mut self, layer: usize, node: &Node) -> Summary {
        self.layer = layer;
        let on_cpu = node.obstacles[usize::from(self.u85)];
        self.summary = Summary {
            on_cpu,
            ..Summary::default()
        };
        match on_cpu {
            Some(_) => self.on_cpu(node),
            None => self.on_npu(node),
        }

        self.summary
    }

    fn on_npu(&mut self, node: &Node) {
        let (input, output) = (self.whole(node.inputs[0]), self.whole(node.outputs[0]));
        self.batch = self.maps[output.map].tensor.batch;
        self.doubt(input.element_bytes > 1, unvalidated::WIDE);
        self.doubt(node.has_varying_weights, unvalidated::VARYING_WEIGHTS);
        match node.op {
            Op::Convolution(filter) => self.convolution(filter, input, output),
            Op::Depthwise(filter) => self.depthwise(filter, input, output),
            Op::TransposedConvolution(filter) => self.transposed_convolution(filter, input, output),
            Op::FullyConnected(weights) => self.fully_connected(weights, input, output),
            Op::Pool { window, max, .. } => self.pool(window, max, input, output),
            Op::Mean => self.mean(input, output),
            Op::Elementwise(arithmetic) => {
                let second = node.inputs.get(1).map(|&map| self.whole(map));
                self.elementwise(arithmetic, input, second, output);
            }
            Op::Lookup => self.look_up(input, output),
            Op::Rescale => self.pointwise(input, output, false),
            Op::Softmax => self.softmax(input, output),
            Op::Pad => self.pad(input, output),
            Op::Reshape => self.reshape(input, output),
            Op::Concatenation => self.concatenate(&node.inputs, output),
            Op::Slice => self.slice(input, &node.outputs),
            Op::Resize {
                bilinear,
                half_pixel,
            } => self.resize(bilinear, half_pixel, input, output),
            Op::Transpose => self.transpose(input, output),
            Op::Other => self.roughly(node, input, output),
        }
        if node.clamps {
            self.clamp();
        }
    }
}
