//! The arena of a whole model.
//!
//! TFLite Micro's `keyword_scrambled`, compiled for a U55-64, has a plan of 320 bytes from Vela. The
//! allocator needs 18,384, and the figure is 18,400:
//!
//! | Part | Holds | Bytes |
//! |---|---|--:|
//! | Planned | Vela's plan; the tensors that it leaves to the runtime; each kernel's scratch while it runs | 832 |
//! | State | Variable tensors outside the plan, and resource variables | 10,240 |
//! | Records | 24 bytes for each tensor and 64 for each operator; each kernel's own, such as 8 for each channel of a convolution; about 700 for the allocator, an input and an output | 3,616 |
//! | Start-up | What the planner needs while it plans, less the planned part, which it borrows: 32 to 72 bytes for each tensor and buffer | 3,712 |
//!
//! All subgraphs count, even those that nothing runs. If more than about a million
//! pairs of tensors are in use together, those outside Vela's plan are taken to share no memory.

use alloc::vec::Vec;

use tflite_graph::Model;

use crate::demand::{Demand, Site};
use crate::packing::{self, Buffer};
use crate::size::{Extent, aligned, size};
use crate::tally::Tally;
use crate::{Error, planned_offsets, spans, variables};

/// The least tensor arena in which TFLite Micro allocates a model, or a little more, in four parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arena {
    /// The tensors and the kernels' scratch, which share memory. Whatever an offline plan places is
    /// here, as is the tensor that stands for a dedicated cache.
    pub planned_bytes: u64,
    /// The variable tensors that no offline plan places, and the resource variables.
    pub state_bytes: u64,
    /// What the interpreter and the kernels keep about tensors, operators and channels.
    pub record_bytes: u64,
    /// What the allocator needs only while it allocates, beyond `planned_bytes`, which it borrows.
    pub startup_bytes: u64,
    /// How many operators have no kernel in TFLite Micro. The parts hold an allowance for them.
    pub unmeasured_operators: usize,
    /// How many resource variables the interpreter must be given room for.
    pub resource_variables: usize,
}

impl Arena {
    /// The arena for all subgraphs of `model`, whether or not Vela has compiled it.
    ///
    /// # Errors
    /// If its offline plan or its control flow is broken.
    pub fn of(model: &Model) -> Result<Self, Error> {
        let offsets = planned_offsets(model)?;
        let extents = Extent::all(model);
        let variables = variables::sizes(model, &extents, &[]);
        let mut tally = Tally::new(model, &extents, &variables);
        let (mut buffers, mut scratch) = (Vec::new(), Vec::new());
        let mut own_offsets = offsets.iter();
        for ((graph, extents), spans) in model.graphs().iter().zip(&extents).zip(spans::of(model)?)
        {
            let mut sizes = Vec::from_iter(extents.iter().map(|it| aligned(it.bytes())));
            for (operator, &span) in graph.operators.iter().zip(&spans.operators) {
                let demand = Demand::of(Site {
                    operator,
                    graph,
                    extents,
                });
                tally.operator(&demand);
                let needed = demand.scratch.iter().filter(|_| span.last > 0);
                scratch.extend(needed.map(|&bytes| Buffer {
                    bytes: aligned(bytes),
                    span,
                    offset: None,
                }));
                // A handle lies in its kernel's record.
                if operator.variable().is_some() {
                    operator.outputs.iter().for_each(|&it| sizes[it] = size(0));
                }
            }
            for ((index, tensor), &offset) in graph.tensors.iter().enumerate().zip(&mut own_offsets)
            {
                let (bytes, span) = (sizes[index], spans.tensors[index]);
                tally.tensors += 1;
                // In a later subgraph, the allocator gives a variable memory of its own if the
                // first subgraph's tensor of that index has no offset, even if the variable has.
                if tensor.is_variable && offset.and(offsets[index]).is_none() {
                    tally.state += bytes;
                }
                let is_planned = match tensor.is_variable {
                    true => offset.is_some(),
                    false => tensor.data.is_empty() && bytes > size(0),
                };
                if is_planned {
                    tally.planned_tensors += 1;
                    buffers.push(Buffer {
                        bytes,
                        span,
                        offset: offset.map(size),
                    });
                }
            }
        }
        buffers.extend(scratch);
        let planned = aligned(packing::height(buffers)) + tally.allowance;
        Ok(Self {
            planned_bytes: planned.0,
            state_bytes: tally.state.0,
            record_bytes: tally.records().0,
            startup_bytes: (tally.workspace() - planned).0,
            unmeasured_operators: tally.unmeasured_operators,
            resource_variables: variables.len(),
        })
    }

    /// The sum of the parts.
    pub fn bytes(&self) -> u64 {
        let parts = [
            self.planned_bytes,
            self.state_bytes,
            self.record_bytes,
            self.startup_bytes,
        ];
        parts.into_iter().fold(0, u64::saturating_add)
    }
}
