//! The cost model, applied to one model under one budget.

use std::collections::HashMap;

use conv_cost::ethos_u::{BlockCache, EthosU, Network};
use npu_config::{Accelerator, Areas, Budget, CoreMemory, Optimise, Setup, Usage};
use tflite_graph::Model;

use crate::{Candidate, Doubt, Error, Layer};

/// Tensors can share one long name, and each candidate has a copy.
const MOST_NAME_BYTES: usize = 1024;

#[derive(Debug)]
pub(crate) struct Estimator {
    pub(crate) budget: Budget,
    network: Network,
    cache: BlockCache,
    /// System configs often differ only in the clock, or in a memory that the mode does not use.
    known: HashMap<ScheduleKey, Vec<Cost>>,
}

/// What the cost model gives for the memories in `areas`.
#[derive(Clone, Debug)]
struct Cost {
    areas: Areas<CoreMemory>,
    cycles: u64,
    bytes: Areas<u64>,
    doubts: Vec<Doubt>,
    peak_layer: Layer,
}

impl Estimator {
    pub(crate) fn new(model: &Model<'_>, budget: &Budget) -> Result<Self, Error> {
        let network = Network::from_tflite(model).map_err(Error::Model)?;
        Ok(Self {
            budget: *budget,
            network,
            cache: BlockCache::default(),
            known: HashMap::new(),
        })
    }

    /// Fails if the accelerator of `setup` would have nothing to do.
    pub(crate) fn estimate(&mut self, platform: usize, setup: Setup) -> Result<Candidate, Error> {
        let mut alike = self.known.get(&schedule_key(&setup)).into_iter().flatten();
        let cost = match alike.find(|it| it.areas == setup.core().areas) {
            Some(cost) => cost.clone(),
            None => self.cost(&setup)?,
        };
        let mut candidate = Candidate {
            estimated: Usage::estimated(&setup, cost.cycles, cost.bytes),
            measured: None,
            excesses: Vec::new(),
            doubts: cost.doubts,
            peak_layer: cost.peak_layer,
            setup,
            platform,
        };
        candidate.judge(&self.budget);
        candidate.doubts.extend(candidate.near_limits(&self.budget));
        Ok(candidate)
    }

    fn cost(&mut self, setup: &Setup) -> Result<Cost, Error> {
        let npu = EthosU::new(setup);
        npu.accepts(&self.network).map_err(Error::Model)?;
        let estimate = npu.estimate_network(&self.network, &mut self.cache);
        let layers = estimate.layers.iter();
        let mut on_cpu = layers.filter_map(|layer| layer.on_npu.as_ref().err().copied());
        if estimate.cycles.0 == 0 {
            let reason = on_cpu.next();
            return Err(Error::NothingOnNpu { reason });
        }
        let doubts = [
            Some(on_cpu.count()).filter(|&it| it > 0).map(Doubt::OnCpu),
            estimate.unvalidated.map(Doubt::Unvalidated),
            estimate.is_tight.then_some(Doubt::Tight),
        ];
        let name = estimate.layers[estimate.peak_layer].name;
        let cost = Cost {
            areas: setup.core().areas,
            cycles: estimate.cycles.0,
            bytes: Areas {
                constants: estimate.constants.0,
                arena: estimate.dram.0,
                cache: estimate.sram.0,
            },
            doubts: doubts.into_iter().flatten().collect(),
            peak_layer: Layer {
                index: estimate.peak_layer,
                op: estimate.layers[estimate.peak_layer].op.into(),
                name: name[..name.floor_char_boundary(MOST_NAME_BYTES)].into(),
            },
        };
        let alike = self.known.entry(schedule_key(setup)).or_default();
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
