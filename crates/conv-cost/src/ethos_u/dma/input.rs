//! A copy of an operation's input from DRAM to a dedicated cache, made just before it runs.

use npu_config::Area;

use super::WeightFetch;
use crate::ethos_u::block::BlockConfig;
use crate::ethos_u::job::{Job, OpCost, Run};
use crate::ethos_u::memory::Channel;
use crate::ethos_u::operation::{Kind, Operation};
use crate::ethos_u::shape::{BRICK_DEPTH, Window};

/// A copy reads the input once itself, so it is for an input that is read at least this often.
const MIN_READS: f64 = 2.0;

/// All blocks tie for a copy. On a U85 of this size and above, where many fit, Vela's is more often
/// than not one brick deep, and slow.
const MIN_MACS_FOR_THIN_BLOCKS: u32 = 512;

/// The SRAM that a copy of the input of `job` takes.
pub(super) fn bytes(job: &Job) -> u64 {
    (job.input.stored_elements() * job.input.element_bytes).next_multiple_of(16)
}

/// From 1 up, `run` is better off with a copy: it reads its input again and again, and that takes
/// longer than its own work. Short bursts do not count, since the copy may suffer from them too.
pub(super) fn benefit(run: &Run<'_>, pipeline: f64) -> f64 {
    let (bus, input) = (&run.npu.bus, &run.job.input);
    let reading = |channel, elements: f64| {
        let cycles = |bytes| bus.read_cycles(input.placement.area, channel, bytes);
        cycles(elements * input.element_bytes as f64) - cycles(0.0)
    };
    let once = reading(Channel::Dma, input.stored_elements() as f64);
    reading(Channel::Input, run.input_reads()) / pipeline.max(MIN_READS * once)
}

/// What the copy and `run` take together. `cost_of` costs the run on the copy, and is told for how
/// many cycles the DMA is idle before. `choose` gives the blocks of an operation.
pub(in crate::ethos_u) fn after_copy(
    run: &Run<'_>,
    choose: impl FnOnce(&Operation) -> BlockConfig,
    cost_of: impl FnOnce(&Run<'_>, u64) -> OpCost,
) -> OpCost {
    let source = run.job.input;
    let copy = Job {
        operation: Operation {
            element_bytes: source.element_bytes,
            ..Operation::new(Kind::Copy, source.shape, source.shape, Window::POINT)
        },
        input: source,
        second_input: None,
        output: source.moved_to(Area::Cache),
        weights: None,
        chained: 0,
    };
    let mut part = copy.operation;
    let hardware = &run.npu.hardware;
    if hardware.is_u85() && hardware.accelerator.macs() >= MIN_MACS_FOR_THIN_BLOCKS {
        part.input.depth = part.input.depth.min(BRICK_DEPTH);
        part.output = part.input;
    }
    let blocking = choose(&part);
    let copied = Run::new(run.npu, &copy, &blocking).with(&WeightFetch::default());
    let job = &Job {
        input: copy.output,
        ..*run.job
    };
    let mut both = cost_of(&Run { job, ..*run }, copied.idle_cycles);
    both.cost.add(&copied.cost, 1);
    OpCost {
        copies_input: true,
        buffer_bytes: both.buffer_bytes.saturating_add(bytes(job)),
        // The weights are prefetched during the copy.
        prefetch_bytes: 0,
        ..both
    }
}
