//! The models behind C's handle.

use conv_cost::ethos_u::{BlockCache, Context, EthosU, Network};
use conv_cost::ipu::{Ipu, Workload};
use conv_cost::nn_graph::Graph;
use conv_cost::{Cache, CostModel, Error, Estimate, Layer, NetworkEstimate, Pass, Target};
use npu_config::{ConfigFile, Optimise, Options, Profile, Setup};

use crate::status::Failure;
use crate::types::*;

/// One piece of hardware. Only one thread may use it at a time.
pub struct ConvCostModel(pub(crate) Model, Cache);

pub(crate) enum Model {
    /// With the options that it was made from.
    EthosU(Box<(EthosU, Options)>, Box<BlockCache>),
    Ipu(Box<Ipu>),
    /// One that has no settings of its own here.
    Other(Box<dyn CostModel + Send + Sync>),
}

impl From<Model> for ConvCostModel {
    fn from(model: Model) -> Self {
        Self(model, Cache::default())
    }
}

impl ConvCostModel {
    pub(crate) fn estimate_graph<'a>(
        &mut self,
        graph: &'a Graph,
    ) -> Result<NetworkEstimate<'a>, Error> {
        let model: &dyn CostModel = match &self.0 {
            Model::EthosU(npu, _) => &npu.0,
            Model::Ipu(ipu) => &**ipu,
            Model::Other(other) => &**other,
        };
        model.estimate_graph(graph, &mut self.1)
    }
}

fn npu(options: Options) -> Result<Box<(EthosU, Options)>, Failure> {
    let setup = Setup::new(Profile::Vela, &options).map_err(Failure::invalid)?;
    Ok(Box::new((EthosU::as_given(&setup), options)))
}

impl Model {
    pub(crate) fn named(name: &str) -> Result<Self, Failure> {
        match name.parse()? {
            Target::EthosU(accelerator) => Self::ethos_u(accelerator.name(), [None; 3]),
            Target::Ipu(chip) => Ok(Self::Ipu(Ipu::new(chip).into())),
            other => Ok(Self::Other(other.model()?)),
        }
    }

    pub(crate) fn ethos_u(
        accelerator: &str,
        [ini, system_config, memory_mode]: [Option<&str>; 3],
    ) -> Result<Self, Failure> {
        let mut options = Options::default();
        options.accelerator = Some(accelerator.into());
        options.config = Vec::from_iter(ini.map(|text| ConfigFile::new("config.ini", text)));
        options.system_config = system_config.map(Into::into);
        options.memory_mode = memory_mode.map(Into::into);
        Ok(Self::EthosU(npu(options)?, Box::default()))
    }

    pub(crate) fn set_arena(&mut self, bytes: u64, goal: u32) -> Result<(), Failure> {
        let Self::EthosU(current, _) = self else {
            return Err(Error::unsupported("an arena, except on Ethos-U").into());
        };
        let mut options = current.1.clone();
        options.arena_cache_size = (bytes > 0).then_some(bytes.into());
        options.optimise = Some(match goal {
            CONV_COST_PERFORMANCE => Optimise::Performance,
            CONV_COST_SIZE => Optimise::Size,
            other => return Err(Failure::expected("a goal", other)),
        });
        *current = npu(options)?;
        Ok(())
    }

    pub(crate) fn estimate(&mut self, layer: &Layer, work: u32) -> Result<Estimate, Failure> {
        let (pass, context) = match work {
            CONV_COST_FORWARD => (Pass::Forward, Context::default()),
            CONV_COST_FORWARD_INNER => (Pass::Forward, Context::inner()),
            CONV_COST_BACKWARD => (Pass::Backward, Context::default()),
            CONV_COST_WEIGHT_UPDATE => (Pass::WeightUpdate, Context::default()),
            other => return Err(Failure::expected("a kind of work", other)),
        };
        Ok(match self {
            Self::Ipu(ipu) => ipu.estimate_workload(layer, Workload::Pass(pass)),
            _ if pass != Pass::Forward => Err(Error::unsupported("a gradient, except on the IPU")),
            Self::EthosU(npu, cache) => npu.0.estimate_in(layer, &context, cache),
            Self::Other(other) => other.estimate(layer),
        }?)
    }

    pub(crate) fn estimate_tflite(&mut self, bytes: &[u8]) -> Result<ConvCostNetwork, Failure> {
        let Self::EthosU(npu, cache) = self else {
            return Err(Error::unsupported("a .tflite model, except on Ethos-U").into());
        };
        let network =
            Network::from_tflite(&tflite_graph::Model::parse(bytes).map_err(Failure::invalid)?)?;
        let estimate = npu.0.estimate_network(&network, cache);
        Ok(ConvCostNetwork {
            cycles: estimate.cycles.0,
            sram_bytes: estimate.sram.0,
            cpu_operators: estimate.on_cpu().count() as u64,
            unvalidated: text(estimate.unvalidated),
        })
    }
}
