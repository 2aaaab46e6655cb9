//! What one estimate can keep for the next.

use core::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use npu_config::{Accelerator, Area, Areas, CoreMemory, Optimise};

use super::block::BlockConfig;
use super::dma::{Slack, cheapest};
use super::hardware::Hardware;
use super::job::{Job, OpCost, Run};
use super::npu::EthosU;
use super::operation::Operation;
use super::weights::EncodedWeights;
use crate::prelude::*;

/// Past these counts all costs are forgotten, which bounds the memory. Blocks are always kept.
const MAX_SETUPS: usize = 64;
const MAX_COSTS: usize = 1 << 18;

/// The blocks that were searched for and the operations that were costed so far, which is most of
/// the work of an estimate.
///
/// One cache serves any number of accelerators and setups, and never changes a result. It grows by
/// about 1 KiB for each new operation of a network; drop it to free them.
#[derive(Clone, Debug, Default)]
pub struct BlockCache {
    blocks: Memo<(Accelerator, Operation), BlockConfig>,
    /// All of a setup that an operation's cost depends on.
    setups: Vec<(Accelerator, Areas<CoreMemory>, Optimise)>,
    /// Each key holds the index of its setup.
    jobs: Memo<(usize, Job), CachedJob>,
    costs: Memo<(JobId, JobPlacement, Slack), OpCost>,
}

/// The index of a job on a setup, whose maps are not yet placed.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) struct JobId(usize);

/// Where a schedule puts a job's maps, and its stripe.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) struct JobPlacement {
    /// Whether the input, the second input and the output are in SRAM.
    pub in_sram: [bool; 3],
    pub stripe: Option<u64>,
}

/// What is known of a job without a stripe, wherever its maps are.
#[derive(Clone, Copy, Debug)]
struct CachedJob {
    blocking: BlockConfig,
    encoded: EncodedWeights,
    /// More slack than this changes nothing, so larger amounts share one entry.
    ample: Slack,
    /// The index of the cost that it was last asked for. A search mostly asks for the same again.
    last_cost: usize,
}

impl BlockCache {
    pub(super) fn blocking(&mut self, hardware: &Hardware, operation: &Operation) -> BlockConfig {
        let key = (hardware.accelerator, *operation);
        let index = self
            .blocks
            .index(&key, || BlockConfig::choose(hardware, operation));
        self.blocks.entries[index].1
    }

    /// The index of `npu`'s setup, with room for `steps` more jobs. Earlier ids become invalid.
    pub(super) fn setup(&mut self, npu: &EthosU, steps: usize) -> usize {
        if self.setups.len() > MAX_SETUPS || self.jobs.entries.len() > MAX_COSTS {
            self.setups.clear();
            self.jobs.clear();
            self.costs.clear();
        }
        let key = (npu.hardware.accelerator, npu.bus.memories, npu.optimise);
        self.setups
            .iter()
            .position(|setup| *setup == key)
            .unwrap_or_else(|| {
                let steps = steps.min(256);
                self.blocks.reserve(steps);
                self.jobs.reserve(steps);
                self.costs.reserve(steps);
                self.setups.push(key);
                self.setups.len() - 1
            })
    }

    /// Registers `job`, whose maps must be in the arena unless they are constants.
    pub(super) fn job_id(&mut self, npu: &EthosU, setup: usize, job: Job) -> JobId {
        let key = (setup, job);
        let hash = self.jobs.hasher.hash_one(key);
        JobId(self.jobs.find(hash, &key).unwrap_or_else(|| {
            let blocking = self.blocking(&npu.hardware, &job.operation);
            let encoded = encode(npu, &job, &blocking);
            let ample = Slack::ample(npu, &job, &encoded);
            let cached = CachedJob {
                blocking,
                encoded,
                ample,
                last_cost: 0,
            };
            self.jobs.insert(hash, key, cached)
        }))
    }

    /// The depth of the job's micro-block.
    pub(super) fn micro_depth(&self, job_id: JobId) -> u64 {
        self.jobs.entries[job_id.0].1.blocking.micro.depth
    }

    /// What the job costs with the cheapest fetch of its weights that fits in `slack`.
    pub(super) fn cheapest(
        &mut self,
        npu: &EthosU,
        job_id: JobId,
        placement: JobPlacement,
        slack: Slack,
    ) -> &OpCost {
        let cached = &self.jobs.entries[job_id.0].1;
        let key = (job_id, placement, slack.within(cached.ample));
        let mut index = cached.last_cost;
        if self.costs.entries.get(index).is_none_or(|it| it.0 != key) {
            index = self.cost_index(npu, key);
            self.jobs.entries[job_id.0].1.last_cost = index;
        }
        &self.costs.entries[index].1
    }

    fn cost_index(&mut self, npu: &EthosU, key: (JobId, JobPlacement, Slack)) -> usize {
        let (job_id, placement, slack) = key;
        let hash = self.costs.hasher.hash_one(key);
        self.costs.find(hash, &key).unwrap_or_else(|| {
            let op_cost = self.with_run(npu, job_id, placement, |run, encoded, cache| {
                cheapest(run, encoded, slack, |copy| {
                    cache.blocking(&npu.hardware, copy)
                })
            });
            if self.costs.entries.len() >= MAX_COSTS {
                self.costs.clear();
            }
            self.costs.insert(hash, key, op_cost)
        })
    }

    /// Calls `cost_of` with the job as it runs in `placement`, with its weights and with this cache.
    pub(super) fn with_run(
        &mut self,
        npu: &EthosU,
        job_id: JobId,
        placement: JobPlacement,
        cost_of: impl FnOnce(&Run<'_>, EncodedWeights, &mut Self) -> OpCost,
    ) -> OpCost {
        let ((_, mut job), cached) = self.jobs.entries[job_id.0];
        let (mut blocking, mut encoded) = (cached.blocking, cached.encoded);
        let operands = [
            Some(&mut job.input),
            job.second_input.as_mut(),
            Some(&mut job.output),
        ];
        for (operand, in_sram) in operands.into_iter().zip(placement.in_sram) {
            if let Some(operand) = operand.filter(|_| in_sram) {
                *operand = operand.moved_to(Area::Cache);
            }
        }
        // Like Vela, this costs stripes as the whole operation in the block of one stripe.
        if let Some(rows) = placement.stripe {
            blocking = self.blocking(&npu.hardware, &job.operation.stripe(rows));
            encoded = encode(npu, &job, &blocking);
        }
        cost_of(&Run::new(npu, &job, &blocking), encoded, self)
    }
}

fn encode(npu: &EthosU, job: &Job, blocking: &BlockConfig) -> EncodedWeights {
    let encoded = job
        .weights
        .map(|it| it.encode(npu, &job.operation, blocking));
    encoded.unwrap_or_default()
}

/// A map whose entries keep their index. They are large, and this way none moves in a rehash.
#[derive(Clone, Debug)]
struct Memo<K, V> {
    entries: Vec<(K, V)>,
    /// The hash and the index of each entry.
    table: HashTable<(u64, usize)>,
    hasher: DefaultHashBuilder,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            table: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }
}

impl<K: Copy + PartialEq + core::hash::Hash, V> Memo<K, V> {
    fn find(&self, hash: u64, key: &K) -> Option<usize> {
        let found = self
            .table
            .find(hash, |&(_, index)| self.entries[index].0 == *key);
        found.map(|&(_, index)| index)
    }

    fn insert(&mut self, hash: u64, key: K, value: V) -> usize {
        let index = self.entries.len();
        self.entries.push((key, value));
        self.table
            .insert_unique(hash, (hash, index), |&(hash, _)| hash);
        index
    }

    fn index(&mut self, key: &K, make: impl FnOnce() -> V) -> usize {
        let hash = self.hasher.hash_one(key);
        self.find(hash, key)
            .unwrap_or_else(|| self.insert(hash, *key, make()))
    }

    fn reserve(&mut self, more: usize) {
        self.entries.reserve(more);
        self.table.reserve(more, |&(hash, _)| hash);
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.table.clear();
    }
}
