//! What a model takes on a setup, and which differences are beyond the cost model's error.
//!
//! The error of a saving is that of the layers whose cycles change: about 5% of them, 30% for a softmax, and more as the
//! model's range widens with a tight arena or a dedicated cache. It is then at least 3% of all cycles,
//! and 30% between two setups whose arenas are both tight.
//! For SRAM it is 5% of an arena, 10% of a tight one, 15% between two NPUs, and about 45% of a dedicated cache; more where the range has a weight buffer
//! that is a close call; and at least 1 KiB.

use std::collections::HashMap;

use conv_cost::ethos_u::{BlockCache, EthosU, Network};
use nn_graph::Op;
use npu_config::{Accelerator, Areas, Layout, Setup, Usage};

use crate::{Figures, Saving};

/// The error in the cycles of a layer that a change touches. It is at least this share of the
/// half-width of the network's range, which is wider with a tight arena or a dedicated cache.
const LAYER_ERROR: f64 = 0.05;
const RANGE_SHARE: f64 = 0.75;
/// A range that ends beyond this multiple is for a setback that Vela seldom takes.
const USUAL_TOP: f64 = 1.5;
/// A softmax takes many small operations, whose errors add up.
const SOFTMAX_ERROR: f64 = 0.3;
/// The error in all cycles when SRAM is tight, since any change can then tip Vela's schedule.
const SCHEDULE_ERROR: f64 = 0.03;
/// The same between two setups whose arenas are both tight, where Vela's stripes may be other ones
/// on either side.
const STRIPES_ERROR: f64 = 0.3;
/// The error in the peak of a shared arena, with SRAM to spare and without.
const ARENA_ERROR: [f64; 2] = [0.05, 0.1];
/// The error in the use of a dedicated cache: this share, or most of the reach of its range.
const CACHE_ERROR: f64 = 0.25;
const CACHE_REACH: f64 = 0.9;
/// Another NPU buffers its weights otherwise, which can change SRAM by this share.
const BUFFERS_ERROR: f64 = 0.15;
/// The range of an arena reaches further than this share only for a weight buffer that Vela may take
/// or not.
const USUAL_REACH: f64 = 0.16;
/// So small a buffer may come or go with any change.
const LEAST_SRAM_BYTES: f64 = 1024.0;
/// A smaller share of the time is not worth a change.
pub(crate) const LEAST_SHARE: f64 = 0.01;

#[derive(Clone, Debug)]
pub(crate) struct Cost {
    pub(crate) figures: Figures,
    pub(crate) layer_cycles: Vec<u64>,
    /// The SRAM that the arena size limits.
    pub(crate) arena_cache_bytes: u64,
    pub(crate) peak_layer: usize,
    pub(crate) is_tight: bool,
    pub(crate) unvalidated: Option<&'static str>,
    /// Why Vela would not compile the model, if it would not.
    pub(crate) refusal: Option<String>,
    layer_errors: Vec<f64>,
    /// The setup, if its arena is tight.
    tight_arena: Option<Setup>,
    accelerator: Accelerator,
    clock_hz: f64,
    sram_error: f64,
}

impl Cost {
    pub(crate) fn of(network: &Network, setup: &Setup, cache: &mut BlockCache) -> Self {
        let npu = EthosU::new(setup);
        let (estimate, file) = npu.estimate_compiled(network, cache);
        let bytes = Areas {
            constants: file.bytes.0,
            arena: estimate.dram.0,
            cache: estimate.sram.0,
        };
        let usage = Usage::estimated(setup, estimate.cycles.0, bytes);
        let sram_error = match setup.layout() {
            Layout::Dedicated => CACHE_ERROR,
            _ => ARENA_ERROR[usize::from(estimate.is_tight)],
        };
        let [least, most] = estimate
            .sram_range
            .map(|end| end.0.abs_diff(estimate.sram.0));
        let is_arena = setup.layout() != Layout::Dedicated;
        let close_call = match least.max(most) as f64 {
            reach if !is_arena => CACHE_REACH * reach,
            reach if reach > USUAL_REACH * estimate.sram.0 as f64 => reach,
            _ => 0.0,
        };
        let [low, high] = estimate.cycles_range.map(|end| end.0 as f64);
        let high = high.min(USUAL_TOP * usage.cycles as f64);
        let error =
            LAYER_ERROR.max(RANGE_SHARE * (high - low) / (2.0 * usage.cycles.max(1) as f64));
        let errors = network.graph().nodes().iter().map(|node| match node.op {
            Op::Softmax => error.max(SOFTMAX_ERROR),
            _ => error,
        });
        let costs = estimate.layers.iter().map(|layer| layer.on_npu.as_ref());
        Self {
            figures: Figures {
                cycles: usage.cycles,
                latency_s: usage.latency_s,
                sram_bytes: usage.sram_bytes,
                dram_bytes: usage.dram_bytes,
                cpu_operators: estimate.on_cpu().count(),
            },
            layer_cycles: costs.map(|it| it.map_or(0, |it| it.cycles.0)).collect(),
            arena_cache_bytes: estimate.sram.0,
            peak_layer: estimate.peak_layer,
            is_tight: estimate.is_tight,
            unvalidated: estimate.unvalidated,
            refusal: npu.accepts(network).err().map(|error| error.to_string()),
            tight_arena: (is_arena && estimate.is_tight).then(|| setup.clone()),
            layer_errors: errors.collect(),
            accelerator: setup.accelerator(),
            clock_hz: setup.system_config().core_clock_hz,
            sram_error: close_call.max(sram_error * usage.sram_bytes as f64),
        }
    }

    /// What is saved by going from this to `after`.
    pub(crate) fn saving(&self, after: &Self) -> Saving {
        let (old, new) = (&self.figures, &after.figures);
        let beyond = |saved: f64, error: f64| if saved.abs() > error { saved } else { 0.0 };
        let less = |old: u64, new: u64| old as f64 - new as f64;
        let [old_error, new_error] = self.cycle_errors(after);
        let time_error = (old_error / self.clock_hz).max(new_error / after.clock_hz);
        let mut sram_error = self.sram_error.max(after.sram_error).max(LEAST_SRAM_BYTES);
        if self.accelerator != after.accelerator {
            sram_error = sram_error.max(BUFFERS_ERROR * old.sram_bytes as f64);
        }
        Saving {
            cycles: beyond(less(old.cycles, new.cycles), old_error.max(new_error)) as i64,
            cycles_error: old_error.max(new_error) as u64,
            latency_s: beyond(old.latency_s - new.latency_s, time_error),
            sram_bytes: beyond(less(old.sram_bytes, new.sram_bytes), sram_error) as i64,
            cpu_operators: old.cpu_operators as i64 - new.cpu_operators as i64,
        }
    }

    /// The error in the cycles of each side. That of a layer which costs the same in both cancels.
    fn cycle_errors(&self, after: &Self) -> [f64; 2] {
        let mut surplus = HashMap::<u64, i64>::new();
        for (cost, sign) in [(self, 1), (after, -1)] {
            for &cycles in &cost.layer_cycles {
                *surplus.entry(cycles).or_default() += sign;
            }
        }
        let of_all = match (&self.tight_arena, &after.tight_arena) {
            (Some(one), Some(other)) if one != other => STRIPES_ERROR,
            _ if self.is_tight || after.is_tight => SCHEDULE_ERROR,
            _ => 0.0,
        };
        [(self, 1), (after, -1)].map(|(cost, sign)| {
            let mut changed = 0.0;
            for (cycles, error) in cost.layer_cycles.iter().zip(&cost.layer_errors) {
                if let Some(count) = surplus.get_mut(cycles).filter(|count| **count * sign > 0) {
                    *count -= sign;
                    changed += *cycles as f64 * error;
                }
            }
            f64::max(changed, of_all * cost.figures.cycles as f64)
        })
    }

    /// Whether a change from this that `saves` so much is of any use.
    pub(crate) fn is_bettered_by(&self, saves: &Saving) -> bool {
        saves.cpu_operators > 0
            || saves.cpu_operators == 0
                && (saves.sram_bytes > 0 || saves.latency_s > LEAST_SHARE * self.figures.latency_s)
    }
}
