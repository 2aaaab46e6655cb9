//! What keeps TFLite Micro from running a model, however large its arena.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use tflite_graph::Model;

use crate::{Kernel, spans};

/// Why TFLite Micro, as it comes, does not run a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// A built-in operator of this name stays on the CPU, and has no kernel.
    #[error(
        "TFLite Micro has no kernel for {0}, so the model runs only with a kernel of your own or \
         another runtime"
    )]
    NoKernel(&'static str),
    /// A custom operator has no kernel, and nothing says how much memory the firmware's own takes.
    #[error(
        "TFLite Micro has no kernel for a custom operator, so the model runs only with one of your \
         own, for whose memory the arena has only an allowance"
    )]
    CustomOperator,
    /// A subgraph that nothing calls has work for the NPU, whose kernel asks for scratch.
    #[error(
        "TFLite Micro runs only the first signature, and cannot allocate a model with work for the \
         NPU in another; for it, export each signature in a file of its own"
    )]
    IdleSubgraph,
}

/// Each obstacle once. `on_cpu` is as for [`overhead`](crate::overhead), so it is empty for a model
/// that is compiled.
pub fn obstacles(model: &Model, on_cpu: &[bool]) -> Vec<Obstacle> {
    let (mut on_cpu, mut found) = (on_cpu.iter(), BTreeSet::new());
    for (graph, spans) in model
        .graphs()
        .iter()
        .zip(spans::of(model).unwrap_or_default())
    {
        for (operator, span) in graph.operators.iter().zip(spans.operators) {
            let custom = operator.custom_name();
            if on_cpu.next() == Some(&false) || custom == Some("ethos-u") {
                found.extend((span.last == 0).then_some(Obstacle::IdleSubgraph));
            } else if Kernel::of(operator).is_none() {
                found.insert(match custom {
                    Some(_) => Obstacle::CustomOperator,
                    None => Obstacle::NoKernel(operator.name()),
                });
            }
        }
    }
    found.into_iter().collect()
}
