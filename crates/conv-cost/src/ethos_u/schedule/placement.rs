//! Which feature maps get into a dedicated cache: those that are accessed the most and fit.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use npu_config::Area;

use super::occupancy::Timeline;
use super::{Plan, Planner};
use crate::ethos_u::operation::Kind;
use crate::ethos_u::program::Residence;

/// How many partial choices are followed at once.
const MOST_CHOICES: usize = 32;
/// Where more maps than this are alive together, further ones stay in DRAM.
const MOST_RIVALS: usize = 256;
/// The worth of a map that a later step of a cascade reads, which outbids any other.
const PRECIOUS: f64 = 1e15;

/// Maps that would share one piece of the cache, each overwriting the one before.
#[derive(Clone)]
struct Claim {
    stores: Vec<usize>,
    life: Range<usize>,
    bytes: u64,
    /// The elements that are read and written.
    worth: f64,
}

impl Claim {
    /// The most that the cache holds during its life. None of the `rivals`, which come the last to
    /// end first, is born later, so they only thin out.
    fn peak_beside<'a>(&self, rivals: impl Iterator<Item = &'a Self>, taken: &Peaks) -> u64 {
        let mut bytes = self.bytes;
        let until = |end: usize| taken.over(self.life.start..end.min(self.life.end));
        let alone = bytes.saturating_add(until(self.life.end));
        let peaks = rivals.map(|rival| {
            bytes = bytes.saturating_add(rival.bytes);
            bytes.saturating_add(until(rival.life.end))
        });
        peaks.fold(alone, u64::max)
    }
}

/// The claims granted so far.
#[derive(Clone, Default)]
struct Choice {
    worth: f64,
    /// Those that later claims have to share the cache with, the last to end first.
    alive: Vec<usize>,
    /// The latest, as an index into a list of grants that each name the one before.
    latest: Option<usize>,
}

impl Planner<'_> {
    /// The area of each store, and whether a map found no room in the cache.
    pub(super) fn place(&self, plan: &Plan) -> (Vec<Area>, bool) {
        let mut areas = self.homes.clone();
        if !self.npu.is_dedicated() {
            return (areas, false);
        }
        let timeline = Timeline::new(&plan.cascades, plan.passes.len());
        let taken = self.occupancy(plan, &areas);
        let claims = self.claims(plan, &timeline);
        let granted: Vec<_> = grant(&claims, &taken, self.npu.sram_limit).collect();
        let rolling = self.rolling_buffers(&plan.cascades).map(|(store, _)| store);
        for store in granted
            .iter()
            .flat_map(|claim| claim.stores.iter().copied())
            .chain(rolling)
        {
            areas[store] = Area::Cache;
        }
        self.keep_operands_together(&timeline, &mut areas);
        (areas, granted.len() < claims.len())
    }

    /// The maps that only the NPU uses, in the order of their birth. The output of a cascade stays
    /// in DRAM, and so does a map that would have to outlast a step on the CPU.
    fn claims(&self, plan: &Plan, timeline: &Timeline) -> Vec<Claim> {
        let program = self.program;
        let mut claims: Vec<Claim> = Vec::new();
        let mut claim_of = vec![None::<usize>; program.stores.len()];
        for (index, step) in program.steps.iter().enumerate() {
            let Some(work) = step.work.as_ref().filter(|_| !timeline.is_cascaded(index)) else {
                continue;
            };
            let (own, store) = (
                program.store_of[work.output.map],
                program.store(work.output),
            );
            if store.residence != Residence::Internal || claim_of[own].is_some() {
                continue;
            }
            let life = timeline.covering(store.from..store.until);
            let claim = store
                .replaces
                .and_then(|input| claim_of[input])
                .unwrap_or_else(|| {
                    claims.push(Claim {
                        stores: Vec::new(),
                        life: life.clone(),
                        bytes: store.bytes,
                        worth: 0.0,
                    });
                    claims.len() - 1
                });
            claims[claim].stores.push(own);
            claims[claim].life.end = life.end;
            claim_of[own] = Some(claim);
        }

        let mut on_cpu = Vec::new();
        for (index, pass) in plan.passes.iter().enumerate() {
            let Some(pass) = pass else {
                on_cpu.push(index);
                continue;
            };
            let (job, work) = (&pass.job, self.work(index));
            let reads = match job.operation.kind {
                _ if timeline.is_fed(index) => PRECIOUS,
                Kind::Elementwise(_) => job.output.stored_elements() as f64,
                _ => pass.run(self.npu).input_reads(),
            };
            let inputs = program.steps[index].inputs().map(|map| (map, reads));
            for (map, elements) in
                inputs.chain([(work.output.map, job.output.stored_elements() as f64)])
            {
                if let Some(claim) = claim_of[program.store_of[map]] {
                    claims[claim].worth += elements;
                }
            }
        }
        claims.retain(|claim| {
            let next = on_cpu.partition_point(|&index| index < claim.life.start);
            on_cpu
                .get(next)
                .is_none_or(|index| !claim.life.contains(index))
        });
        claims.sort_by_key(|claim| claim.life.start);
        claims
    }

    /// If one input of a step is in DRAM, the others join it, unless more than elementwise work
    /// reads them.
    fn keep_operands_together(&self, timeline: &Timeline, areas: &mut [Area]) {
        let program = self.program;
        for (index, step) in program.steps.iter().enumerate() {
            let inputs = || step.inputs().map(|map| program.store_of[map]);
            if !timeline.is_fed(index) && inputs().any(|store| areas[store] == Area::Arena) {
                for store in inputs().filter(|&store| program.stores[store].is_only_streamed) {
                    areas[store] = self.homes[store];
                }
            }
        }
    }
}

/// The claims of the greatest worth that fit beside `taken`. Choices that leave the same claims
/// alive have the same future, so only the best of them is followed.
fn grant<'a>(
    claims: &'a [Claim],
    taken: &[u64],
    limit: u64,
) -> impl Iterator<Item = &'a Claim> + use<'a> {
    let mut grants: Vec<(usize, Option<usize>)> = Vec::new();
    let mut choices = vec![Choice::default()];
    let busiest = Peaks::new(taken);
    for (index, claim) in claims.iter().enumerate() {
        for choice in &mut choices {
            choice
                .alive
                .retain(|&other| claims[other].life.end > claim.life.start);
        }
        let mut next: Vec<Choice> = Vec::with_capacity(2 * choices.len());
        for choice in choices {
            if next.iter().any(|better| better.alive == choice.alive) {
                continue;
            }
            let rivals = choice.alive.iter().map(|&other| &claims[other]);
            if rivals.len() < MOST_RIVALS && claim.peak_beside(rivals, &busiest) <= limit {
                let outlasts = |&other: &usize| claims[other].life.end >= claim.life.end;
                let (longer, shorter) = choice
                    .alive
                    .split_at(choice.alive.partition_point(outlasts));
                grants.push((index, choice.latest));
                next.push(Choice {
                    worth: choice.worth + claim.worth,
                    alive: [longer, &[index], shorter].concat(),
                    latest: Some(grants.len() - 1),
                });
            }
            next.push(choice);
        }
        next.sort_by(|one, other| other.worth.total_cmp(&one.worth));
        next.truncate(MOST_CHOICES);
        choices = next;
    }
    let mut latest = choices[0].latest;
    core::iter::from_fn(move || {
        let claim;
        (claim, latest) = grants[latest?];
        Some(&claims[claim])
    })
}

/// The largest of any run of levels, in constant time: row `k` has that of each run of `2^k`.
struct Peaks(Vec<Vec<u64>>);

impl Peaks {
    fn new(levels: &[u64]) -> Self {
        let mut rows = vec![levels.to_vec()];
        for power in 0..levels.len().max(1).ilog2() as usize {
            let pairs = rows[power].iter().zip(&rows[power][1 << power..]);
            rows.push(pairs.map(|(&one, &other)| one.max(other)).collect());
        }
        Self(rows)
    }

    fn over(&self, steps: Range<usize>) -> u64 {
        let power = steps.len().ilog2() as usize;
        self.0[power][steps.start].max(self.0[power][steps.end - (1 << power)])
    }
}
