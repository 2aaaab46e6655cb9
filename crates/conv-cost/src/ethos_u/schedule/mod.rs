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
mod evaluator;
#[cfg(feature = "serde")]
mod json;
mod moves;
mod plan;
mod search;
mod setbacks;
mod space;
mod usage;

use npu_config::Optimise;

pub use crate::search::{Search, Stop, Violation};
pub(super) use costed::ScheduleCost;
pub use plan::{Buffering, Choice, Destination, Schedule};

use super::cache::BlockCache;
use super::npu::EthosU;
use super::program::Program;
use crate::prelude::*;
use cascade::CascadeLinks;
use evaluator::Evaluator;
use moves::{Evaluated, Expander, Limits, Move};
use search::BeamSearch;
use space::SearchSpace;

/// What `schedule` takes, or at least one rule that it breaks.
pub(super) fn pin(
    npu: &EthosU,
    program: &Program,
    schedule: &Schedule,
    cache: &mut BlockCache,
) -> Result<ScheduleCost, Vec<Violation>> {
    let violations = check::violations(npu, program, schedule);
    if !violations.is_empty() {
        return Err(violations);
    }
    let mut evaluator = Evaluator::new(npu, program, cache);
    let locations = schedule.locations(npu, program);
    let in_sram = |store: usize| locations[store].is_on_chip();
    let steps = schedule.steps.iter().enumerate();
    let costs = steps.scan(0, |idle_cycles, (index, choice)| {
        let op_cost = evaluator.pinned(index, choice, in_sram, *idle_cycles);
        *idle_cycles = op_cost.idle_cycles;
        Some(op_cost)
    });
    let evaluated = Evaluated {
        costs: costs.collect(),
        schedule: schedule.clone(),
    };
    let unlimited = unlimited(&mut evaluator, &SearchSpace::unlimited(npu, program));
    let costed = ScheduleCost::new(&mut evaluator, &evaluated, &unlimited);
    match check::overflow(npu, costed.steps.iter().map(|it| it.sram_bytes)) {
        Some(violation) => Err([violation].into()),
        None => Ok(costed),
    }
}

/// The best schedule of `program`, and what it takes.
pub(super) fn find(
    npu: &EthosU,
    program: &Program,
    cache: &mut BlockCache,
) -> (Search<Schedule>, ScheduleCost) {
    let mut evaluator = Evaluator::new(npu, program, cache);
    let (evaluated, costed, stop) = optimise(&mut evaluator);
    let (best, steps) = (evaluated.schedule, evaluator.count);
    (Search { best, stop, steps }, costed)
}

/// The schedule with all the SRAM that it wants.
fn unlimited<'a>(evaluator: &mut Evaluator<'a>, space: &SearchSpace<'a>) -> Evaluated {
    let (program, limits) = (evaluator.program, Limits::at(u64::MAX));
    let moves = (1..=program.steps.len()).map(|end| (end, Move::Step { caches: false }));
    Expander {
        evaluator,
        space,
        links: &CascadeLinks::none(program),
        limits,
        unlimited: &[],
    }
    .replay(moves)
}

fn optimise(evaluator: &mut Evaluator<'_>) -> (Evaluated, ScheduleCost, Stop) {
    let (npu, program) = (evaluator.npu, evaluator.program);
    let mut space = SearchSpace::unlimited(npu, program);
    let unlimited = unlimited(evaluator, &space);
    let mut wanted = Vec::new();
    if !npu.wants_least_sram() {
        let locations = unlimited.schedule.locations(npu, program);
        wanted = unlimited
            .schedule
            .sram_bytes(program, &locations, &unlimited.costs);
        if wanted.iter().all(|&bytes| bytes <= npu.sram_limit) {
            let costed =
                ScheduleCost::placed(evaluator, &unlimited, &unlimited, &locations, [&wanted; 2]);
            return (unlimited, costed, Stop::Complete);
        }
    }

    // With `Size`, Vela fills a dedicated cache without any cascade.
    let links = match npu.is_dedicated() && npu.optimise == Optimise::Size {
        true => CascadeLinks::none(program),
        false => CascadeLinks::new(program, npu.is_dedicated()),
    };
    let mut limits = Limits::at(npu.sram_limit);
    let mut smallest = None;
    if npu.is_dedicated() {
        space = space.optional(&wanted, npu.sram_limit);
    } else {
        let (peak, starts) = space.least_peak(&links);
        if npu.optimise == Optimise::Size {
            limits.target = peak;
        }
        limits.ceiling = limits.target.max(peak);
        smallest = Some(starts);
    }
    let expander = Expander {
        evaluator,
        space: &space,
        links: &links,
        limits,
        unlimited: &unlimited.costs,
    };
    let (best, stop) = BeamSearch::new(expander, smallest).run();
    let costed = ScheduleCost::new(evaluator, &best, &unlimited);
    (best, costed, stop)
}
