//! The cost model, applied to one model under one budget.

use std::collections::HashMap;

use conv_cost::ethos_u::{BlockCache, EthosU, Network};
use npu_config::{
    Accelerator, Areas, Budget, CoreMemory, Footprint, Layout, Optimise, Setup, Usage,
};

use crate::runtime::Runtime;
use crate::{Candidate, Doubt, Error, Layer};

/// Tensors can share one long name, and each candidate has a copy.
const MOST_NAME_BYTES: usize = 1024;

#[derive(Debug)]
pub(crate) struct Estimator {
    pub(crate) budget: Budget,
    pub(crate) runtime: Runtime,
    network: Network,
    cache: BlockCache,
    /// System configs often differ only in the clock, or in a memory that the mode does not use.
    known: HashMap<ScheduleKey, Vec<Cost>>,
}

/// What the cost model gives for the memories in `areas`. Each figure is the low end of its range,
/// the best guess and the high end.
#[derive(Clone, Debug)]
struct Cost {
    areas: Areas<CoreMemory>,
    cycles: [u64; 3],
    sram: [u64; 3],
    dram_arena: [u64; 3],
    file: [u64; 3],
    cpu_operator_count: usize,
    doubts: Vec<Doubt>,
    peak_layer: Layer,
}

impl Estimator {
    pub(crate) fn new(network: Network, runtime: Runtime, budget: Budget) -> Self {
        Self {
            budget,
            runtime,
            network,
            cache: BlockCache::default(),
            known: HashMap::new(),
        }
    }

    /// Fails if the accelerator of `setup` would have nothing to do.
    pub(crate) fn estimate(&mut self, platform: usize, setup: Setup) -> Result<Candidate, Error> {
        let cost = self.cost(&setup)?;
        let narrow = setup.with_narrow_ports().map(|it| self.cost(&it));
        let narrow = narrow.transpose()?;
        let [least, estimated, mut most] = [0, 1, 2].map(|end| {
            let mut usage = self.usage(&setup, &cost, end);
            let hz = setup.system_config().core_clock_hz;
            usage.narrow_port_latency_s = narrow.as_ref().map(|it| it.cycles[end] as f64 / hz);
            usage
        });
        // Vela aims for a shared arena's size, so that is in doubt only if it may be out of reach.
        if let Some(size) = setup.memory_mode().arena_cache_size
            && (estimated.arena_cache_bytes..most.arena_cache_bytes).contains(&size)
        {
            let smallest = self.cost(&setup.clone().with_optimise(Optimise::Size))?;
            most.arena_cache_bytes = smallest.sram[2].clamp(size, most.arena_cache_bytes);
        }
        let mut candidate = Candidate {
            estimated,
            range: [least, most],
            measured: None,
            excesses: Vec::new(),
            doubts: cost.doubts,
            peak_layer: cost.peak_layer,
            setup,
            platform,
        };
        candidate.judge(&self.budget);
        Ok(candidate)
    }

    /// The figures at one `end` of the ranges.
    fn usage(&self, setup: &Setup, cost: &Cost, end: usize) -> Usage {
        let mut footprint = Footprint::default();
        footprint.file_bytes = cost.file[end].saturating_add(self.runtime.metadata_bytes);
        (footprint.planned_bytes, footprint.cache_bytes) = match setup.layout() {
            Layout::Dedicated => (cost.dram_arena[end], Some(cost.sram[end])),
            _ => (cost.sram[end], None),
        };
        let runtime = self.runtime.arena_bytes(setup.accelerator().family())[end];
        // TFLite Micro makes room in the arena for a dedicated cache's tensor too.
        let tensors = footprint.planned_bytes.max(cost.sram[end]);
        footprint.arena_bytes = tensors.saturating_add(runtime);
        let bytes = Areas {
            constants: footprint.file_bytes,
            arena: cost.dram_arena[end],
            cache: cost.sram[end],
        };
        let mut usage = Usage::estimated(setup, cost.cycles[end], bytes);
        usage.cpu_operator_count = cost.cpu_operator_count;
        usage.obstacle_count = self.runtime.obstacles(setup.accelerator().family()).len();
        usage.deployed(setup, &footprint)
    }

    fn cost(&mut self, setup: &Setup) -> Result<Cost, Error> {
        // `Size` pays no heed to the size of a shared arena, so one estimate serves them all.
        let is_sizeless = setup.optimise() == Optimise::Size && setup.layout() != Layout::Dedicated;
        let sizeless = is_sizeless.then(|| setup.clone().with_arena_cache_size(u64::MAX));
        let setup = sizeless.as_ref().unwrap_or(setup);
        let alike = self.known.entry(schedule_key(setup)).or_default();
        if let Some(cost) = alike.iter().find(|it| it.areas == setup.core().areas) {
            return Ok(cost.clone());
        }
        let npu = EthosU::new(setup);
        npu.accepts(&self.network).map_err(Error::Model)?;
        let (estimate, file) = npu.estimate_compiled(&self.network, &mut self.cache);
        let layers = estimate.layers.iter();
        let mut on_cpu = layers.filter_map(|layer| layer.on_npu.as_ref().err().copied());
        if estimate.cycles.0 == 0 {
            let reason = on_cpu.next();
            return Err(Error::NothingOnNpu { reason });
        }
        let cpu_operator_count = on_cpu.count();
        let doubts = [
            Doubt::on_cpu(cpu_operator_count),
            estimate.unvalidated.map(Doubt::Unvalidated),
            estimate.is_tight.then_some(Doubt::Tight),
        ];
        let ends = |guess, [low, high]: [u64; 2]| [low, guess, high];
        let name = estimate.layers[estimate.peak_layer].name;
        let cost = Cost {
            areas: setup.core().areas,
            cycles: ends(estimate.cycles.0, estimate.cycles_range.map(|it| it.0)),
            sram: ends(estimate.sram.0, estimate.sram_range.map(|it| it.0)),
            dram_arena: ends(estimate.dram.0, estimate.dram_range.map(|it| it.0)),
            file: ends(file.bytes.0, file.range.map(|it| it.0)),
            cpu_operator_count,
            doubts: doubts.into_iter().flatten().collect(),
            peak_layer: Layer {
                index: estimate.peak_layer,
                op: estimate.layers[estimate.peak_layer].op.into(),
                name: name[..name.floor_char_boundary(MOST_NAME_BYTES)].into(),
            },
        };
        alike.push(cost.clone());
        Ok(cost)
    }
}

/// With the memories, this is all that the cost model takes from a setup.
type ScheduleKey = (Accelerator, Option<u64>, Optimise);

fn schedule_key(setup: &Setup) -> ScheduleKey {
    let size = setup.memory_mode().arena_cache_size;
    (setup.accelerator(), size, setup.optimise())
}
