//! A graph as the operations that Vela makes of it, and the storage that they use.
//!
//! It depends only on whether the NPU is a U85, so one program serves every setup.

mod arithmetic;
mod builder;
mod computing;
mod lowering;
mod lstm;
mod maps;
mod movement;
mod order;
mod output_unit;
mod padding;
mod products;
mod reducing;
mod resizing;
mod shallow;
mod slicing;
mod softmax;
mod storage;
mod transposing;
mod uses;
mod variables;
mod windows;
mod work;

pub(super) use work::{Access, Work};

use super::graph::Fallback;
use crate::prelude::*;

#[derive(Clone, Debug)]
pub(super) struct Program {
    pub steps: Vec<Step>,
    pub stores: Vec<Store>,
    /// For each map that an [`Access`] names, the index of its store.
    pub store_of: Vec<usize>,
    /// The status of each node of the graph.
    pub layers: Vec<NodeStatus>,
}

/// What is known of a node whatever the setup.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NodeStatus {
    pub on_cpu: Option<Fallback>,
    pub unvalidated: Option<&'static str>,
    pub has_no_model: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// The node whose cycles these are.
    pub layer: usize,
    /// A step on the CPU has none.
    pub work: Option<Work>,
    /// The maps that it needs besides those of `work`.
    held: Vec<usize>,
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
    /// Whether Vela keeps it out of a dedicated cache.
    pub is_uncached: bool,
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

    /// The work of the step at `index`, if there is such a step and it is on the NPU.
    pub(super) fn work(&self, index: usize) -> Option<&Work> {
        self.steps.get(index)?.work.as_ref()
    }

    /// The store that the step at `index` writes on the NPU.
    pub(super) fn written(&self, index: usize) -> Option<usize> {
        Some(self.store_of[self.work(index)?.output.map])
    }
}

impl Store {
    pub(super) fn takes_memory(&self) -> bool {
        self.from < self.until && self.residence != Residence::Constant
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
