//! Judges a schedule by the hardware's rules. It shares no logic with the search, so it can catch its
//! faults.
//!
//! | Code | Rule |
//! |---|---|
//! | `steps` | The steps are those of this network. One on the CPU has no choices |
//! | `output` | All parts of a map go to one place. What the CPU uses, or what outlasts one of its steps, is not cached. Only the next step reads a map inside a cascade |
//! | `stripe` | Exactly the steps of cascades have one, of at most their height, and they are of a kind that can run in stripes |
//! | `buffer` | Only weights that are off the chip are buffered, in slices of a multiple of 16 channels, and in one slice inside a cascade. Only a step that follows a copy or another step on the NPU, and is not inside a cascade, prefetches |
//! | `copy` | Only a map that the CPU uses is copied, in a dedicated mode, and for a step that runs once and whole |
//! | `memory` | A dedicated cache holds everything. The size of a shared arena is only a target, as it is for Vela: compare it with the estimate's SRAM |

use super::{Buffering, Choice, Destination, Schedule, Violation};
use crate::ethos_u::dma::SLICE_UNIT;
use crate::ethos_u::npu::EthosU;
use crate::ethos_u::program::{Program, Residence, Work};
use crate::prelude::*;
use crate::reason::first_reason;

/// What the steps do with one store.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// How often steps name it, as an input or an output.
    count: usize,
    /// Where the first step that writes it puts it.
    destination: Option<Destination>,
    /// How many steps of the CPU came before its first use, and before its last.
    after_cpu: [usize; 2],
}

struct Checker<'a> {
    npu: &'a EthosU,
    program: &'a Program,
    choices: &'a [Choice],
    uses: Vec<Uses>,
}

/// Every rule of structure that `schedule` breaks.
pub(super) fn violations(npu: &EthosU, program: &Program, schedule: &Schedule) -> Vec<Violation> {
    let choices = schedule.steps.as_slice();
    if choices.len() != program.steps.len() {
        let expected = format_args!(
            "{} steps for this network and accelerator",
            program.steps.len()
        );
        return vec![Violation::new("steps", expected, choices.len())];
    }
    let mut uses = vec![Uses::default(); program.stores.len()];
    let mut on_cpu = 0;
    for (index, (step, choice)) in program.steps.iter().zip(choices).enumerate() {
        if step.layer != choice.node {
            let expected = format_args!("step {index} to be of node {}", step.layer);
            return vec![Violation::new(
                "steps",
                expected,
                format_args!("node {}", choice.node),
            )];
        }
        let output = step.work.as_ref().map(|work| work.output.map);
        for map in step.inputs().chain(output) {
            let uses = &mut uses[program.store_of[map]];
            let first = if uses.count == 0 {
                on_cpu
            } else {
                uses.after_cpu[0]
            };
            (uses.count, uses.after_cpu) = (uses.count + 1, [first, on_cpu]);
        }
        match output {
            Some(map) => {
                _ = uses[program.store_of[map]]
                    .destination
                    .get_or_insert(choice.output)
            }
            None => on_cpu += 1,
        }
    }
    let checker = Checker {
        npu,
        program,
        choices,
        uses,
    };
    (0..choices.len())
        .flat_map(|index| checker.step(index))
        .collect()
}

/// The first step that overfills a dedicated cache. A shared arena's size is only a target.
pub(super) fn overflow(npu: &EthosU, sram_bytes: impl Iterator<Item = u64>) -> Option<Violation> {
    let limit = npu.sram_limit;
    let (index, bytes) = sram_bytes
        .enumerate()
        .find(|&(_, bytes)| npu.is_dedicated() && bytes > limit)?;
    let expected = format_args!("at most {limit} bytes in the cache at step {index}");
    Some(Violation::new("memory", expected, bytes))
}

// Each check of a step returns what its first broken rule would expect.
impl Checker<'_> {
    fn step(&self, index: usize) -> Vec<Violation> {
        let choice = &self.choices[index];
        let at = |expected| format!("{expected} at step {index}");
        let Some(work) = &self.program.steps[index].work else {
            let plain = Choice {
                node: choice.node,
                ..Choice::default()
            };
            let violation = || Violation::new("steps", at("no choices for the CPU"), "some");
            return (*choice != plain).then(violation).into_iter().collect();
        };
        let output = self.output(index, work).map(|expected| {
            Violation::new(
                "output",
                at(expected),
                format_args!("output to {}", choice.output),
            )
        });
        let stripe = self
            .stripe(index, work)
            .map(|expected| match choice.stripe {
                Some(rows) => Violation::new("stripe", at(expected), format_args!("{rows} rows")),
                None => Violation::new("stripe", at(expected), "none"),
            });
        let buffer = choice.buffering.and_then(|buffering| {
            let expected = self.buffering(index, work, buffering)?;
            Some(Violation::new("buffer", at(expected), buffering))
        });
        let copy = self
            .copy(index, work)
            .map(|expected| Violation::new("copy", at(expected), "a copy"));
        [output, stripe, buffer, copy]
            .into_iter()
            .flatten()
            .collect()
    }

    fn follows_in_cascade(&self, index: usize) -> bool {
        index > 0 && self.choices[index - 1].output == Destination::Next
    }

    fn output(&self, index: usize, work: &Work) -> Option<&'static str> {
        let (program, destination) = (self.program, self.choices[index].output);
        let store = program.store_of[work.output.map];
        let uses = self.uses[store];
        let is_cached = destination == Destination::Cache;
        let is_internal = program.stores[store].residence == Residence::Internal;
        let whole = first_reason! {
            uses.destination != Some(destination) => "one place for all parts of a map",
            destination != Destination::Arena && !is_internal
                => "the arena for a map that the CPU uses",
            is_cached && !self.npu.is_dedicated() => "no cache outside a dedicated mode",
            is_cached && uses.after_cpu[0] != uses.after_cpu[1]
                => "the arena for a map that outlasts a step of the CPU",
        };
        if whole.is_some() || destination != Destination::Next {
            return whole;
        }
        let Some(next) = program.work(index + 1) else {
            return Some("a next step on the NPU for a cascade");
        };
        let reads = next.maps().filter(|map| program.store_of[map.map] == store);
        let whole_reads = reads.filter(|map| map.shape == work.output.shape).count();
        first_reason! {
            whole_reads == 0 => "a next step that reads all of the map",
            uses.count != 1 + whole_reads => "no other use of a map inside a cascade",
            !program.stores[store].bricks => "a map in bricks inside a cascade",
        }
    }

    fn stripe(&self, index: usize, work: &Work) -> Option<&'static str> {
        let choice = &self.choices[index];
        let is_cascaded = choice.output == Destination::Next || self.follows_in_cascade(index);
        let Some(rows) = choice.stripe else {
            return is_cascaded.then_some("a stripe inside a cascade");
        };
        first_reason! {
            !is_cascaded => "no stripe outside a cascade",
            !work.is_stripable || !work.runs_once() => "no stripe for this kind of operation",
            !(1..=work.operation.output.height).contains(&rows)
                => "a stripe of 1 row up to the output's height",
        }
    }

    fn copy(&self, index: usize, work: &Work) -> Option<&'static str> {
        let choice = &self.choices[index];
        let broken = first_reason! {
            !self.npu.is_dedicated() => "no copy outside a dedicated mode",
            self.program.store(work.input).residence != Residence::External
                => "no copy of a map that the CPU does not use",
            choice.stripe.is_some() || !work.runs_once()
                => "no copy for an operation that runs in parts",
        };
        broken.filter(|_| choice.copies_input)
    }

    fn buffering(&self, index: usize, work: &Work, buffering: Buffering) -> Option<&'static str> {
        let Buffering {
            first,
            rest,
            prefetch,
            ..
        } = buffering;
        let depth = work.operation.output.depth;
        let is_slice =
            |channels: u64, left: u64| channels >= left || channels.is_multiple_of(SLICE_UNIT);
        let follows_npu = self.choices[index].copies_input
            || (index > 0 && self.program.steps[index - 1].work.is_some());
        first_reason! {
            work.weights.is_none() => "no buffer for an operation without weights",
            !self.npu.can_buffer() => "no buffer for weights that are on the chip",
            !(1..=depth).contains(&first) || rest == 0
                => "slices of 1 channel up to the output's depth",
            !is_slice(first, depth) || !is_slice(rest, depth - first)
                => "a multiple of 16 channels in each slice but the last",
            first != depth && self.choices[index].stripe.is_some()
                => "all weights in one slice inside a cascade",
            prefetch && (!follows_npu || self.follows_in_cascade(index))
                => "no prefetch unless another stage on the NPU comes before",
        }
    }
}
