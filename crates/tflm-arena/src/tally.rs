//! The counts from which the interpreter's own memory follows, and the bytes that each thing takes
//! on a 64-bit host.

use alloc::vec::Vec;

use tflite_graph::Model;

use crate::demand::Demand;
use crate::size::{Extent, Size, aligned, count, size};

/// The allocator and its planner, in the form that records what it allocates.
const ALLOCATOR: Size = size(464);
const PER_GRAPH: Size = size(24);
const PER_TENSOR: Size = size(24);
const PER_OPERATOR: Size = size(64);
const PER_RESOURCE_VARIABLE: Size = size(40);
const POINTER: Size = size(8);

// Only while it allocates.
const PER_SCRATCH_REQUEST: Size = size(16);
const SPARE_SCRATCH_REQUESTS: Size = size(12);
const PER_LIFETIME: Size = size(32);
const PER_PLANNED_BUFFER: Size = size(40);

#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub(crate) tensors: Size,
    /// The tensors that have a place in the plan.
    pub(crate) planned_tensors: Size,
    /// The bytes of variable tensors that have none, and of resource variables.
    pub(crate) state: Size,
    pub(crate) unmeasured_operators: usize,
    /// The most scratch that is allowed one of those operators.
    pub(crate) allowance: Size,
    graphs: Size,
    operators: Size,
    scratch_buffers: Size,
    options: Size,
    kept: Size,
    borrowed: Size,
    /// The descriptions of the inputs and outputs, which are made last.
    ends: Size,
}

impl Tally {
    /// Counts the subgraphs, the inputs and outputs, and resource variables of these sizes.
    pub(crate) fn new(model: &Model, extents: &[Vec<Extent>], variables: &[Size]) -> Self {
        let mut tally = Self {
            graphs: count(model.graphs().len()),
            ..Self::default()
        };
        for ends in [&model.main().inputs, &model.main().outputs] {
            let descriptions = ends.iter().map(|&it| extents[0][it].description);
            tally.ends += aligned(count(ends.len()) * POINTER) + aligned(descriptions.sum());
        }

        if !variables.is_empty() {
            tally.kept += size(16) + aligned(count(variables.len()) * PER_RESOURCE_VARIABLE);
            tally.state = variables.iter().sum();
        }
        tally
    }

    pub(crate) fn operator(&mut self, demand: &Demand) {
        self.operators += 1;
        self.scratch_buffers += count(demand.scratch.len());
        self.options += demand.options;
        self.kept += demand.kept;
        self.borrowed = self.borrowed.max(demand.borrowed);
        if let Some(allowance) = demand.allowance {
            self.unmeasured_operators += 1;
            self.allowance = self.allowance.max(allowance);
        }
    }

    /// What the interpreter and the kernels keep for good.
    pub(crate) fn records(&self) -> Size {
        let lists =
            self.graphs * PER_GRAPH + self.tensors * PER_TENSOR + self.operators * PER_OPERATOR;
        aligned(ALLOCATOR + lists + self.options)
            + aligned(self.scratch_buffers * POINTER)
            + self.kept
            + self.ends
    }

    /// What they need beyond that while the model is allocated, where the plan then lies.
    pub(crate) fn workspace(&self) -> Size {
        let requests = (self.scratch_buffers + SPARE_SCRATCH_REQUESTS) * PER_SCRATCH_REQUEST;
        let lifetimes =
            self.graphs * POINTER + (self.tensors + self.scratch_buffers) * PER_LIFETIME;
        let planner = (self.planned_tensors + self.scratch_buffers) * PER_PLANNED_BUFFER;
        requests + aligned(self.borrowed).max(aligned(lifetimes) + aligned(planner)) - self.ends
    }
}
