//! The search, and the order of its results.

use std::cmp::Ordering;

use conv_cost::ethos_u::{Network, read_graph};
use itertools::Itertools;
use npu_config::{Budget, Layout, Options, Resource};
use tflite_graph::{Model, is_tflite};

use crate::estimator::Estimator;
use crate::runtime::Runtime;
use crate::space::{self, Platform};
use crate::sweep::Sweep;
use crate::{Candidate, Error, Skipped};

/// How many of an accelerator's platforms are tried at further sizes, and how much slower than its
/// best they may be.
const REFINED_PLATFORMS: usize = 3;
const REFINED_LATENCY: f64 = 1.25;
/// What a further point of the trade-off has to save.
const LEAST_GAIN: f64 = 0.005;
/// Estimates that are closer than this share count as equal.
pub(crate) const NOISE: f64 = 0.01;

/// The setups that were tried for one model and one budget.
#[derive(Debug)]
pub struct Fit {
    pub(crate) estimator: Estimator,
    pub(crate) platforms: Vec<Platform>,
    skipped: Vec<Skipped>,
    /// Whether setups were left out because they need DRAM.
    pub(crate) lacks_dram: bool,
    /// Best first, and never empty.
    pub(crate) tried: Vec<Candidate>,
}

impl Fit {
    /// Estimates `model` on the setups that `options` leave open.
    ///
    /// Without files these are Arm's, and each system config goes with the family that it is named
    /// for. An arena size in a file is the most that is tried; one in `options` is the only one.
    /// DRAM is used only if the budget has some or the options name a system config.
    ///
    /// # Errors
    /// If the model has nothing for an NPU, or the options leave no setup that Vela accepts.
    pub fn search(model: &Model<'_>, options: &Options, budget: &Budget) -> Result<Self, Error> {
        let network = Network::from_tflite(model).map_err(Error::Model)?;
        Self::new(
            Runtime::of_tflite(model, &network),
            network,
            options,
            *budget,
        )
    }

    /// The same for the bytes of a .tflite or a .tosa file.
    ///
    /// # Errors
    /// As for [`search`](Self::search), or if the file is of another kind or damaged.
    pub fn search_file(bytes: &[u8], options: &Options, budget: &Budget) -> Result<Self, Error> {
        if is_tflite(bytes) {
            let model = Model::parse(bytes).map_err(|error| Error::Model(error.into()))?;
            return Self::search(&model, options, budget);
        }
        let network = read_graph(bytes).and_then(Network::new);
        let network = network.map_err(Error::Model)?;
        Self::new(Runtime::of_tosa(&network), network, options, *budget)
    }

    fn new(
        runtime: Runtime,
        network: Network,
        options: &Options,
        mut budget: Budget,
    ) -> Result<Self, Error> {
        let (mut platforms, skipped) = space::platforms(options)?;
        if options.system_config.is_none() {
            budget.dram_bytes.get_or_insert(0);
        }
        // If all need DRAM they stay, to show how much.
        let needs = platforms.iter().filter(|it| it.needs_dram()).count();
        let lacks_dram = budget.dram_bytes == Some(0) && (1..platforms.len()).contains(&needs);
        platforms.retain(|it| !(lacks_dram && it.needs_dram()));
        let mut fit = Self {
            estimator: Estimator::new(network, runtime, budget),
            platforms,
            skipped,
            lacks_dram,
            tried: Vec::new(),
        };
        let first = (0..fit.platforms.len()).map(|index| fit.sweep(index).first());
        let (found, mut errors): (Vec<_>, Vec<_>) = first.partition_result();
        if found.is_empty() {
            return Err(errors.swap_remove(0));
        }
        fit.add(found.into_iter().flatten());
        fit.refine();
        fit.trace_curve();
        Ok(fit)
    }

    /// The best setup that fits. With a latency budget it has the smallest NPU, by MACs and then by
    /// family; among equals, and without that budget, it is the fastest.
    pub fn winner(&self) -> Option<&Candidate> {
        Some(self.best()).filter(|it| it.fits())
    }

    /// The winner, or else the setup that comes closest: in memory first, and then in latency.
    pub fn best(&self) -> &Candidate {
        &self.tried[0]
    }

    /// The best of each accelerator, system config and memory mode, all that were measured, and the
    /// [undecided](Self::undecided). They are best first, and of those that fit, the measured ones lead.
    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        let mut is_seen = vec![false; self.platforms.len()];
        let undecided = self.undecided();
        self.tried.iter().filter(move |&it| {
            !std::mem::replace(&mut is_seen[it.platform], true)
                || it.measured.is_some()
                || undecided.iter().any(|&other| std::ptr::eq(it, other))
        })
    }

    /// The setups that are [too close to call](Candidate::is_too_close_to_call) and would beat the
    /// winner, if there is one: the best of each accelerator and kind of memory mode, best first.
    pub fn undecided(&self) -> Vec<&Candidate> {
        let rank = |it: &Candidate, factor: f64| it.rank(self.budget(), factor);
        let to_beat = self.winner().map(|it| rank(it, 1.0 - NOISE));
        let open = self.tried.iter().filter(|it| {
            it.is_too_close_to_call() && to_beat.is_none_or(|winner| rank(it, 1.0) < winner)
        });
        let ranked = open.sorted_by_key(|it| rank(it, 1.0));
        ranked.unique_by(|it| it.kind()).collect()
    }

    /// The best of each accelerator, in listing order.
    pub fn best_of_each_accelerator(&self) -> impl Iterator<Item = &Candidate> {
        let best = self.tried.iter().unique_by(|it| it.setup.accelerator());
        best.sorted_by_key(|it| it.setup.accelerator())
    }

    /// What SRAM buys on the accelerator and system config of the [best](Self::best) setup, from
    /// the least SRAM to the most. Each is estimated to be faster than all before it, or is
    /// the best setup itself.
    /// Another mode than the best setup's is left out if it is over budget in flash or DRAM.
    pub fn trade_off(&self) -> Vec<&Candidate> {
        let best = self.best();
        let alternatives = self.tried.iter().filter(|it| {
            let mut over = it.excesses.iter().map(|it| it.resource);
            let has_room = it.platform == best.platform
                || !over.any(|it| matches!(it, Resource::Flash | Resource::Dram));
            let is_on_chip = self.platforms[it.platform].shares_chip_with(&best.setup);
            is_on_chip && has_room && (!it.is_ruled_out() || std::ptr::eq(*it, best))
        });
        let by_sram = alternatives.sorted_by(|a, b| {
            let key = |it: &Candidate| {
                (
                    it.estimated.sram_bytes,
                    it.estimated.slower_latency_s().to_bits(),
                )
            };
            key(a).cmp(&key(b))
        });
        let mut to_beat = f64::INFINITY;
        let front = by_sram.filter(|&it| {
            let latency = it.estimated.slower_latency_s();
            let is_kept = latency < to_beat || std::ptr::eq(it, best);
            if is_kept {
                to_beat = to_beat.min(latency * (1.0 - LEAST_GAIN));
            }
            is_kept
        });
        front.collect()
    }

    /// The faults of the files that kept setups out of the search.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.estimator.budget
    }

    /// Tries further sizes where that could change an accelerator's best, and on more platforms
    /// where it could change the winner.
    fn refine(&mut self) {
        let mut starts = Vec::new();
        for best in self.best_of_each_accelerator() {
            let close = self.tried.iter().filter(|it| {
                it.setup.accelerator() == best.setup.accelerator()
                    && !it.lacks_sram()
                    && it.latency_s() <= best.latency_s() * REFINED_LATENCY
            });
            let distinct = close.unique_by(|it| (it.setup.layout(), it.estimated.cycles));
            let platforms = if self.could_win(best) {
                REFINED_PLATFORMS
            } else {
                1
            };
            starts.extend(distinct.take(platforms).cloned());
        }
        let found = starts.iter().map(|it| self.sweep(it.platform).below(it));
        let found = found.concat();
        self.add(found);
    }

    /// Whether `candidate` would be the best if another size made it somewhat faster.
    fn could_win(&self, candidate: &Candidate) -> bool {
        let mut faster = candidate.clone();
        for usage in faster.range.iter_mut().chain([&mut faster.estimated]) {
            usage.latency_s = usage.slower_latency_s() / REFINED_LATENCY;
            usage.narrow_port_latency_s = None;
        }
        faster.judge(self.budget());
        compare(&faster, self.best(), self.budget()).is_le()
    }

    /// Tries the whole range of sizes on the chip of the best setup.
    pub(crate) fn trace_curve(&mut self) {
        let best = &self.best().setup;
        let platforms = self.platforms.iter();
        let on_chip = platforms.positions(|it| it.shares_chip_with(best));
        let on_chip = on_chip.collect_vec();
        let found = on_chip.iter().map(|&it| self.sweep(it).curve()).concat();
        self.add(found);
    }

    fn sweep(&mut self, index: usize) -> Sweep<'_> {
        Sweep {
            estimator: &mut self.estimator,
            platform: &self.platforms[index],
            index,
        }
    }

    fn add(&mut self, found: impl IntoIterator<Item = Candidate>) {
        let all = self.tried.drain(..).chain(found).unique_by(|it| {
            let size = it.setup.memory_mode().arena_cache_size;
            (it.platform, size, it.setup.optimise())
        });
        self.tried = all.collect();
        self.sort();
    }

    pub(crate) fn sort(&mut self) {
        let budget = *self.budget();
        self.tried.sort_by(|a, b| compare(a, b, &budget));
    }
}

/// Orders candidates so that the better comes first.
fn compare(a: &Candidate, b: &Candidate, budget: &Budget) -> Ordering {
    let overshoot = |it: &Candidate, is_chosen: fn(Resource) -> bool| {
        let chosen = it.excesses.iter().filter(|it| is_chosen(it.resource));
        // How much DRAM would have to be offered must not outweigh the other budgets.
        let chosen = chosen.filter(|it| it.resource != Resource::Dram || it.limit > 0.0);
        // Another limit may be 0 too.
        let shares = chosen.map(|it| (it.used - it.limit) / it.limit.max(f64::EPSILON));
        shares.fold(0.0, f64::max)
    };
    let by = |key: &dyn Fn(&Candidate) -> f64| key(a).total_cmp(&key(b));
    let class = |it: &Candidate| {
        let is_unconfirmed = it.fits() && it.measured.is_none();
        (is_unconfirmed, it.size_class(budget))
    };
    let needs_offer = |it: &Candidate| budget.dram_bytes == Some(0) && it.usage().dram_bytes > 0;
    (a.is_ruled_out().cmp(&b.is_ruled_out()))
        .then_with(|| needs_offer(a).cmp(&needs_offer(b)))
        .then_with(|| by(&|it| overshoot(it, |it| it == Resource::Obstacles)))
        .then_with(|| by(&|it| overshoot(it, |it| !it.is_time() && it != Resource::Obstacles)))
        .then_with(|| by(&|it| overshoot(it, |it| it == Resource::Latency)))
        .then_with(|| by(&|it| overshoot(it, Resource::is_time)))
        .then_with(|| class(a).cmp(&class(b)))
        .then_with(|| by(&Candidate::latency_s))
        .then_with(|| a.usage().sram_bytes.cmp(&b.usage().sram_bytes))
        .then_with(|| a.overruns_arena().cmp(&b.overruns_arena()))
        .then_with(|| a.platform.cmp(&b.platform))
        .then_with(|| reserved(a).cmp(&reserved(b)))
}

/// The firmware sets all of a dedicated cache aside, however little of it is used.
fn reserved(candidate: &Candidate) -> Option<u64> {
    (candidate.setup.layout() == Layout::Dedicated).then(|| candidate.arena_size())
}
