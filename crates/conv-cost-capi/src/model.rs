//! The models behind C's handle.

use conv_cost::ethos_u::{BlockCache, Context, EthosU, Network};
use conv_cost::ipu::{Ipu, Workload};
use conv_cost::{CostModel, Error, Estimate, Layer, Pass, Roofline};
use npu_config::{ConfigFile, Options, Profile, Setup};

use crate::status::Failure;
use crate::types::*;

/// One piece of hardware. Only one thread may use it at a time.
pub struct ConvCostModel(pub(crate) Model);

pub(crate) enum Model {
    EthosU(Box<EthosU>, BlockCache),
    Ipu(Box<Ipu>),
    Roofline(Roofline),
}

impl Model {
    pub(crate) fn ethos_u(
        accelerator: &str,
        [ini, system_config, memory_mode]: [Option<&str>; 3],
    ) -> Result<Self, Failure> {
        let mut options = Options::default();
        options.accelerator = Some(accelerator.into());
        options.config = Vec::from_iter(ini.map(|text| ConfigFile::new("config.ini", text)));
        options.system_config = system_config.map(Into::into);
        options.memory_mode = memory_mode.map(Into::into);
        let setup = Setup::new(Profile::Vela, &options).map_err(Failure::invalid)?;
        Ok(Self::EthosU(
            EthosU::as_given(&setup).into(),
            BlockCache::default(),
        ))
    }

    pub(crate) fn estimate(&mut self, layer: &Layer, work: u32) -> Result<Estimate, Failure> {
        let (pass, context) = match work {
            CONV_COST_FORWARD => (Pass::Forward, Context::default()),
            CONV_COST_FORWARD_INNER => (Pass::Forward, Context::inner()),
            CONV_COST_BACKWARD => (Pass::Backward, Context::default()),
            CONV_COST_WEIGHT_UPDATE => (Pass::WeightUpdate, Context::default()),
            other => {
                return Err(Failure::invalid(format_args!(
                    "expected a kind of work, found {other}"
                )));
            }
        };
        Ok(match self {
            Self::Ipu(ipu) => ipu.estimate_workload(layer, Workload::Pass(pass)),
            _ if pass != Pass::Forward => Err(Error::unsupported("a gradient, except on the IPU")),
            Self::EthosU(npu, cache) => npu.estimate_in(layer, &context, cache),
            Self::Roofline(roofline) => roofline.estimate(layer),
        }?)
    }

    pub(crate) fn estimate_tflite(&mut self, bytes: &[u8]) -> Result<ConvCostNetwork, Failure> {
        let Self::EthosU(npu, cache) = self else {
            return Err(Error::unsupported("a .tflite model, except on Ethos-U").into());
        };
        let network =
            Network::from_tflite(&tflite_graph::Model::parse(bytes).map_err(Failure::invalid)?)?;
        let estimate = npu.estimate_network(&network, cache);
        Ok(ConvCostNetwork {
            cycles: estimate.cycles.0,
            sram_bytes: estimate.sram.0,
            cpu_operators: estimate
                .layers
                .iter()
                .filter(|layer| layer.on_npu.is_err())
                .count() as u64,
            unvalidated: text(estimate.unvalidated),
        })
    }
}
