//! The order in which a subgraph runs, which is not that of the file. It decides which maps are
//! alive together, and so the SRAM.
//!
//! Assignments to variables come first, then the outputs
//! from last to first, and each operator's inputs are made from last to first. The CPU's work comes at
//! the start if it needs nothing from the NPU, at the end if nothing needs it, and otherwise as
//! late as it can.

use nn_graph::{Op, Subgraph, TensorId};

use super::builder::Builder;
use super::maps::Role;
use crate::prelude::*;

/// Some of the work of a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Task {
    pub node: usize,
    pub piece: Piece,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    /// The work that no other task of the node does.
    Rest,
    /// An input of a concatenation, or an output of a split.
    Part(usize),
    /// The copy that a reshape makes of an input that has other readers.
    Copy,
}

enum Visit {
    Tensor(usize),
    Task(Task),
}

impl Builder<'_> {
    pub(super) fn order(&self, subgraph: &Subgraph) -> Vec<Task> {
        let tasks = self.depth_first(subgraph);
        let nodes = &self.graph.nodes[subgraph.nodes.clone()];
        match nodes.iter().any(|node| node.on_cpu.is_some()) {
            true => self.gather_cpu_work(subgraph, &tasks),
            false => tasks,
        }
    }

    /// Walks from the last side effect to the first output, and makes each tensor when it is first
    /// needed. What leads to neither follows in the order of the file.
    fn depth_first(&self, subgraph: &Subgraph) -> Vec<Task> {
        // The stack's top is next.
        let nodes = &self.graph.nodes[subgraph.nodes.clone()];
        let is_dead_end = |map: &&TensorId| {
            self.maps[map.0].readers == 0 && self.maps[map.0].tensor.role == Role::Inner
        };
        let dead_ends = nodes
            .iter()
            .rev()
            .flat_map(|node| node.outputs.iter().filter(is_dead_end));
        let ends = dead_ends.chain(&subgraph.outputs);
        let mut stack: Vec<_> = ends.map(|output| Visit::Tensor(output.0)).collect();
        for (index, node) in subgraph.nodes.clone().zip(nodes) {
            if node.outputs.is_empty() && !node.is_folded() {
                self.visit(index, 0, &mut stack);
            }
        }
        let mut is_met = vec![false; subgraph.tensors.len()];
        let mut meet =
            |tensor: usize| !core::mem::replace(&mut is_met[tensor - subgraph.tensors.start], true);
        let mut tasks = Vec::with_capacity(subgraph.nodes.len());
        let mut is_asked = vec![false; subgraph.nodes.len()];
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Task(task) => tasks.push(task),
                Visit::Tensor(tensor) if meet(tensor) => {
                    let piece = Piece::Copy;
                    let copies = self.copying_reshapes(tensor);
                    stack.extend(copies.map(|node| Visit::Task(Task { node, piece })));
                    if let Some((node, position)) = self.uses.tensors[tensor].producer {
                        let is_asked = &mut is_asked[node - subgraph.nodes.start];
                        if !core::mem::replace(is_asked, true) || self.splits(node) {
                            self.visit(node, position, &mut stack);
                        }
                    }
                }
                Visit::Tensor(_) => {}
            }
        }
        tasks
    }

    /// Stacks what makes the output of `node` at `position`. A node's last input is made first,
    /// but a concatenation starts with U85's variables, and then the parts that are written
    /// straight into it.
    fn visit(&self, node: usize, position: usize, stack: &mut Vec<Visit>) {
        let task = |piece| Visit::Task(Task { node, piece });
        let placed = &self.graph.nodes[node];
        let inputs = placed.inputs.iter().map(|input| input.0);
        stack.push(task(match self.splits(node) {
            true => Piece::Part(position),
            false => Piece::Rest,
        }));
        if placed.on_cpu.is_some() || !matches!(*placed.op, Op::Concat { .. } | Op::Stack { .. }) {
            return stack.extend(inputs.map(Visit::Tensor));
        }
        let is_in_place = |&part: &usize| self.is_written_into(part, placed.outputs[0].0);
        let is_variable = |part: usize| {
            let producer = self.uses.tensors[part]
                .producer
                .map(|(producer, _)| &self.graph.nodes[producer]);
            producer.is_some_and(|producer| {
                producer.on_cpu.is_none() && *producer.op == Op::ReadVariable
            })
        };
        let copied = |(position, part)| [task(Piece::Part(position)), Visit::Tensor(part)];
        let parts = inputs.clone().enumerate();
        let others = parts
            .clone()
            .filter(|&(_, part)| !is_in_place(&part) && !is_variable(part));
        stack.extend(others.flat_map(copied));
        stack.extend(inputs.rev().filter(is_in_place).map(Visit::Tensor));
        stack.extend(
            parts
                .filter(|&(_, part)| is_variable(part))
                .flat_map(copied),
        );
    }

    fn splits(&self, node: usize) -> bool {
        let node = &self.graph.nodes[node];
        node.on_cpu.is_none() && matches!(*node.op, Op::Split { .. } | Op::Unstack { .. })
    }

    /// The reshapes of `tensor`, if it has several readers.
    pub(super) fn copying_reshapes(&self, tensor: usize) -> impl Iterator<Item = usize> {
        let uses = &self.uses.tensors[tensor];
        let first = uses
            .reshape
            .filter(|_| self.maps[tensor].readers > 1 || uses.is_measured);
        core::iter::successors(first, |&node| self.uses.next_reshape[node])
    }

    /// The CPU's work comes first if it needs nothing from the NPU, last if nothing needs it, and
    /// otherwise as late as it can.
    fn gather_cpu_work(&self, subgraph: &Subgraph, tasks: &[Task]) -> Vec<Task> {
        // For each tensor, how many of the deferred tasks have to run before it is there. One that
        // is there before the NPU starts has `None`.
        let mut arrivals: Vec<Option<usize>> = vec![None; subgraph.tensors.len()];
        let slot = |tensor: &TensorId| tensor.0 - subgraph.tensors.start;
        let [mut first, mut middle, mut deferred, mut last] = [const { Vec::new() }; 4];
        let mut done = 0;
        for &task in tasks {
            let node = &self.graph.nodes[task.node];
            let inputs = match task.piece {
                Piece::Part(position) if !self.splits(task.node) => {
                    &node.inputs[position..=position]
                }
                _ => &node.inputs[..],
            };
            let waits = inputs.iter().map(|input| arrivals[slot(input)]);
            let is_read = |output: &TensorId| self.maps[output.0].readers > 0;
            let arrival = match (node.on_cpu, waits.max().flatten()) {
                (None, count) => {
                    let count = count.unwrap_or(0).max(done);
                    middle.extend_from_slice(&deferred[done..count]);
                    middle.push(task);
                    done = count;
                    Some(0)
                }
                (Some(_), None) => {
                    first.push(task);
                    None
                }
                (Some(_), Some(_)) => {
                    match node.outputs.iter().any(is_read) {
                        true => deferred.push(task),
                        false => last.push(task),
                    }
                    Some(deferred.len())
                }
            };
            let made = match task.piece {
                Piece::Copy => &node.inputs[..1],
                Piece::Part(position) if self.splits(task.node) => {
                    &node.outputs[position..=position]
                }
                _ => &node.outputs[..],
            };
            for tensor in made {
                arrivals[slot(tensor)] = arrival;
            }
        }
        first.extend(middle.iter().chain(&deferred[done..]).chain(&last));
        first
    }
}
