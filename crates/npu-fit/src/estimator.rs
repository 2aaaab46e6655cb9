//! The cost model, applied to one model under one budget.

use conv_cost::ethos_u::{BlockCache, EthosU, Network};
use npu_config::{Areas, Budget, Setup, Usage};
use tflite_graph::Model;

use crate::{Candidate, Doubt, Error, Layer};

#[derive(Debug)]
pub(crate) struct Estimator {
    pub(crate) budget: Budget,
    network: Network,
    /// Of each operator's first output.
    names: Vec<String>,
    cache: BlockCache,
}

impl Estimator {
    pub(crate) fn new(model: &Model<'_>, budget: &Budget) -> Result<Self, Error> {
        let network = Network::from_tflite(model).map_err(Error::Model)?;
        let graph = model.main();
        let outputs = graph.operators.iter().map(|it| it.outputs.first());
        let names = outputs.map(|output| output.map_or("", |&it| graph.tensors[it].name));
        Ok(Self {
            budget: *budget,
            network,
            names: names.map(String::from).collect(),
            cache: BlockCache::default(),
        })
    }

    /// Fails if the accelerator of `setup` would have nothing to do.
    pub(crate) fn estimate(&mut self, platform: usize, setup: Setup) -> Result<Candidate, Error> {
        let estimate = EthosU::new(&setup).estimate_network(&self.network, &mut self.cache);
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
        let bytes = Areas {
            constants: estimate.constants.0,
            arena: estimate.dram.0,
            cache: estimate.sram.0,
        };
        let mut candidate = Candidate {
            estimated: Usage::estimated(&setup, estimate.cycles.0, bytes),
            measured: None,
            excesses: Vec::new(),
            doubts: doubts.into_iter().flatten().collect(),
            peak_layer: Layer {
                index: estimate.peak_layer,
                op: estimate.layers[estimate.peak_layer].op.into(),
                name: self.names[estimate.peak_layer].clone(),
            },
            setup,
            platform,
        };
        candidate.judge(&self.budget);
        candidate.doubts.extend(candidate.near_limits(&self.budget));
        Ok(candidate)
    }
}
