//! Schedules: where a network's maps are kept, which operations run as cascades, and how each gets
//! its weights.
//!
//! ```
//! use conv_cost::ethos_u::{BlockCache, EthosU, Network};
//! use conv_cost::nn_graph::{Builder, Element, Tensor, Window};
//! use npu_config::{Options, Profile, Setup};
//!
//! let mut builder = Builder::new();
//! let image = builder.tensor(Tensor::input("image", [1, 32, 32, 16], Element::Int8))?;
//! builder.conv("conv", image, 64, Window::same(3))?;
//! let network = Network::new(builder.finish()?)?;
//! let mut options = Options::default();
//! options.accelerator = Some("ethos-u55-256".into());
//! let npu = EthosU::new(&Setup::new(Profile::Vela, &options)?);
//!
//! // What would it take without a buffer for the weights?
//! let mut cache = BlockCache::default();
//! let mut schedule = npu.schedule(&network, &mut cache).best;
//! let best = npu.estimate_scheduled(&network, &schedule, &mut cache)?;
//! schedule.steps[0].buffering = None;
//! let bare = npu.estimate_scheduled(&network, &schedule, &mut cache)?;
//! assert!(bare.sram < best.sram && bare.cycles > best.cycles);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cascade;
mod check;
mod costed;
#[cfg(feature = "serde")]
mod json;
mod moves;
mod plan;
mod pricing;
mod search;
mod space;
mod usage;

use alloc::string::ToString;
use alloc::vec::Vec;

use npu_config::Optimise;

pub use crate::ipu::{Search, Stop, Violation};
pub(super) use costed::Costed;
pub use plan::{Buffering, Choice, Destination, Schedule};

use super::cache::BlockCache;
use super::network::{Network, NetworkEstimate};
use super::npu::EthosU;
use super::program::Program;
use crate::{Error, ErrorKind};
use cascade::Links;
use moves::{Limits, Move, Mover, Priced};
use pricing::Pricing;
use search::Searcher;
use space::Space;
use usage::Home;

impl EthosU {
    /// The best schedule that the search finds for `network` on this setup.
    pub fn schedule(&self, network: &Network, cache: &mut BlockCache) -> Search<Schedule> {
        let mut pricing = Pricing::new(self, self.program(network), cache);
        let (priced, _, stop) = optimise(&mut pricing);
        Search {
            best: priced.schedule,
            stop,
            steps: pricing.count,
        }
    }

    /// What [`estimate_network`](Self::estimate_network) and [`schedule`](Self::schedule) give, from
    /// one search.
    pub fn estimate_with_schedule<'a>(
        &self,
        network: &'a Network,
        cache: &mut BlockCache,
    ) -> (NetworkEstimate<'a>, Schedule) {
        let (priced, costed, _) = optimise(&mut Pricing::new(self, self.program(network), cache));
        (self.summarise(network, &costed), priced.schedule)
    }

    /// What `network` costs with `schedule`, which is not searched for again.
    ///
    /// # Errors
    /// If the schedule [breaks a rule](Self::check_schedule). The error names the first.
    pub fn estimate_scheduled<'a>(
        &self,
        network: &'a Network,
        schedule: &Schedule,
        cache: &mut BlockCache,
    ) -> Result<NetworkEstimate<'a>, Error> {
        match pin(self, self.program(network), schedule, cache) {
            Ok(costed) => Ok(self.summarise(network, &costed)),
            Err(violations) => Err(ErrorKind::InvalidPlan(violations[0].to_string()).into()),
        }
    }

    /// The rules that `schedule` breaks for `network` on this setup. Its memory is judged only if
    /// the rest is sound.
    pub fn check_schedule(
        &self,
        network: &Network,
        schedule: &Schedule,
        cache: &mut BlockCache,
    ) -> Vec<Violation> {
        pin(self, self.program(network), schedule, cache)
            .err()
            .unwrap_or_default()
    }
}

/// What `schedule` takes, or at least one rule that it breaks.
fn pin(
    npu: &EthosU,
    program: &Program,
    schedule: &Schedule,
    cache: &mut BlockCache,
) -> Result<Costed, Vec<Violation>> {
    let violations = check::violations(npu, program, schedule);
    if !violations.is_empty() {
        return Err(violations);
    }
    let mut pricing = Pricing::new(npu, program, cache);
    let homes = schedule.homes(npu, program);
    let in_sram = |store: usize| matches!(homes[store], Home::Sram | Home::Rolling);
    let steps = schedule.steps.iter().enumerate();
    let supplied = steps.scan(0, |idle_cycles, (index, choice)| {
        let supplied = pricing.pinned(index, choice, in_sram, *idle_cycles);
        *idle_cycles = supplied.idle_cycles;
        Some(supplied)
    });
    let priced = Priced {
        supplied: supplied.collect(),
        schedule: schedule.clone(),
    };
    let roomy = roomy(&mut pricing, &Space::roomy(npu, program));
    let costed = Costed::new(npu, program, &priced, &roomy);
    match check::overflow(npu, costed.outcomes.iter().map(|it| it.sram_bytes)) {
        Some(violation) => Err([violation].into()),
        None => Ok(costed),
    }
}

/// What the best schedule of `program` takes.
pub(super) fn schedule(npu: &EthosU, program: &Program, cache: &mut BlockCache) -> Costed {
    optimise(&mut Pricing::new(npu, program, cache)).1
}

/// The schedule with all the SRAM that it wants.
fn roomy<'a>(pricing: &mut Pricing<'a>, space: &Space<'a>) -> Priced {
    let (program, limits) = (pricing.program, Limits::at(u64::MAX));
    let moves = (1..=program.steps.len()).map(|end| (end, Move::Step { caches: false }));
    Mover {
        pricing,
        space,
        links: &Links::none(program),
        limits,
        roomy: &[],
    }
    .replay(moves)
}

fn optimise(pricing: &mut Pricing<'_>) -> (Priced, Costed, Stop) {
    let (npu, program) = (pricing.npu, pricing.program);
    let mut space = Space::roomy(npu, program);
    let roomy = roomy(pricing, &space);
    let mut wanted = Vec::new();
    if !npu.wants_least_sram() {
        let homes = roomy.schedule.homes(npu, program);
        wanted = roomy.schedule.sram_bytes(program, &homes, &roomy.supplied);
        if wanted.iter().all(|&bytes| bytes <= npu.sram_limit) {
            let costed = Costed::placed(npu, program, &roomy, &roomy, &homes, &wanted);
            return (roomy, costed, Stop::Complete);
        }
    }

    // With `Size`, Vela fills a dedicated cache without any cascade.
    let links = match npu.is_dedicated() && npu.optimise == Optimise::Size {
        true => Links::none(program),
        false => Links::new(program, npu.is_dedicated()),
    };
    let mut limits = Limits::at(npu.sram_limit);
    let mut smallest = None;
    if npu.is_dedicated() {
        space = space.contested(&wanted, npu.sram_limit);
    } else {
        let (peak, starts) = space.least_peak(&links);
        if npu.optimise == Optimise::Size {
            limits.target = peak;
        }
        limits.ceiling = limits.target.max(peak);
        smallest = Some(starts);
    }
    let mover = Mover {
        pricing,
        space: &space,
        links: &links,
        limits,
        roomy: &roomy.supplied,
    };
    let (best, stop) = Searcher::new(mover, smallest).run();
    let costed = Costed::new(npu, program, &best, &roomy);
    (best, costed, stop)
}
