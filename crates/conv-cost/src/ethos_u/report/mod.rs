//! What `conv-cost estimate` and `conv-cost model` report for an Ethos-U.

#[cfg(feature = "serde")]
mod json;
mod text;

use npu_config::{Layout, Setup, SetupNames};

use super::schedule::Schedule;
use super::{BlockCache, Context, EthosU, Network};
use crate::estimate::unvalidated_warning;
use crate::prelude::*;
use crate::{Cycles, Error, Estimate, Layer, NetworkEstimate};

/// One layer's estimate, with the setup that it is for. `Display` and `Serialize` give the two
/// reports of `conv-cost estimate`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct LayerReport<'a> {
    /// The hardware.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub setup: SetupNames<'a>,
    /// What the layer costs.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub estimate: Estimate,
}

impl<'a> LayerReport<'a> {
    /// Costs `layer` on `setup`, [as it was given](EthosU::as_given).
    pub fn new(setup: &'a Setup, layer: &Layer, context: &Context) -> Result<Self, Error> {
        let cache = &mut BlockCache::default();
        Ok(Self {
            setup: setup.names(),
            estimate: EthosU::as_given(setup).estimate_in(layer, context, cache)?,
        })
    }
}

/// A network's estimate and schedule on one setup. `Display` and `Serialize` give the two reports
/// of `conv-cost model`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NetworkReport<'a> {
    /// The model's name in the JSON. Vela's summary has the file's name without its extension.
    pub model: Option<String>,
    /// How many of the costliest layers the text and the chart show. At first they show all.
    pub top: usize,
    /// Whether the text and the JSON include the schedule. At first they do not.
    pub shows_schedule: bool,
    /// What the network costs.
    pub estimate: NetworkEstimate<'a>,
    /// The schedule that it was costed with.
    pub schedule: Schedule,
    /// The cycles with [ports of a U55's real width](Setup::with_narrow_ports), if Vela takes
    /// those of this setup for twice that.
    pub narrow_port_cycles: Option<Cycles>,
    setup: &'a Setup,
    is_pinned: bool,
}

impl<'a> NetworkReport<'a> {
    /// Costs `network` on `setup`, [as it was given](EthosU::as_given), with the `pinned` schedule
    /// or else with the best that a search finds.
    ///
    /// # Errors
    /// If Vela would not [compile](EthosU::accepts) the network, or with
    /// [`InvalidPlan`](crate::ErrorKind::InvalidPlan) if `pinned` breaks a rule.
    pub fn new(
        setup: &'a Setup,
        network: &'a Network,
        pinned: Option<Schedule>,
    ) -> Result<Self, Error> {
        let (npu, cache) = (EthosU::as_given(setup), &mut BlockCache::default());
        npu.accepts(network)?;
        let is_pinned = pinned.is_some();
        let (estimate, schedule) = match pinned {
            Some(pinned) => (npu.estimate_scheduled(network, &pinned, cache)?, pinned),
            None => npu.estimate_with_schedule(network, cache),
        };
        let narrow = setup.with_narrow_ports().map(|it| EthosU::as_given(&it));
        let narrow = narrow.and_then(|npu| match is_pinned {
            true => npu.estimate_scheduled(network, &schedule, cache).ok(),
            false => Some(npu.estimate_network(network, cache)),
        });
        Ok(Self {
            narrow_port_cycles: narrow.map(|it| it.cycles),
            model: None,
            top: usize::MAX,
            shows_schedule: false,
            estimate,
            schedule,
            setup,
            is_pinned,
        })
    }

    /// The network's cycles at the setup's clock, in seconds.
    pub fn latency_s(&self) -> f64 {
        self.estimate.cycles.0 as f64 / self.setup.system_config().core_clock_hz
    }

    /// The time of [`narrow_port_cycles`](Self::narrow_port_cycles), in seconds.
    pub fn narrow_port_latency_s(&self) -> Option<f64> {
        Some(self.narrow_port_cycles?.0 as f64 / self.setup.system_config().core_clock_hz)
    }

    /// The costliest layers as a [bar chart](NetworkEstimate::svg).
    pub fn svg(&self) -> String {
        (self.estimate).svg(&format!("{}", self.setup.names()), self.top)
    }

    /// The reasons to read the report with care.
    pub fn warnings(&self) -> Vec<String> {
        let (estimate, peak) = (&self.estimate, self.estimate.sram.0);
        let mut warnings = Vec::from_iter(estimate.unvalidated.map(unvalidated_warning));
        if let Some(arena) = self.setup.memory_mode().arena_cache_size
            && self.setup.layout() != Layout::Dedicated
            && peak > arena
        {
            warnings.push(format!(
                "the peak of {peak} bytes is over the arena's {arena}"
            ));
        }
        if estimate.is_tight && !self.is_pinned {
            warnings.push("SRAM is tight for the network, so its estimates are less sure".into());
        }
        let (on_cpu, all) = (estimate.on_cpu().count(), estimate.layers.len());
        if on_cpu > 0 {
            warnings.push(match estimate.cycles.0 {
                0 => "nothing would run on the NPU, so neither time nor memory is counted".into(),
                _ => format!(
                    "{on_cpu} of {all} operators would stay on the CPU, and their time is not counted"
                ),
            });
        }
        warnings
    }
}
