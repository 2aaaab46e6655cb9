//! What one estimate can keep for the next.

use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use npu_config::{Accelerator, Area, Areas, CoreMemory, Optimise};

use super::block::Blocking;
use super::hardware::Hardware;
use super::job::{Job, Run};
use super::npu::EthosU;
use super::operation::Operation;
use super::supply::{Room, Supplied, cheapest};
use super::weights::Encoded;

/// Beyond these, costs are forgotten. Blocks never are.
const MOST_SETUPS: usize = 64;
const MOST_COSTS: usize = 1 << 18;

/// The blocks that were searched for and the operations that were costed so far, which is most of
/// the work of an estimate.
///
/// One cache serves any number of accelerators and setups, and never changes a result. It grows by
/// about 1 KiB for each new operation of a network; drop it to free them.
#[derive(Clone, Debug, Default)]
pub struct BlockCache {
    blocks: Memo<(Accelerator, Operation), Blocking>,
    /// All of a setup that an operation's cost depends on.
    setups: Vec<(Accelerator, Areas<CoreMemory>, Optimise)>,
    /// By the index of the setup.
    tasks: Memo<(usize, Job), Prepared>,
    costs: Memo<(Task, Situation, Room), Supplied>,
}

/// A job on a setup, with its maps not yet placed.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) struct Task(usize);

/// Where a schedule puts a task's maps, and its stripe.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) struct Situation {
    /// Whether the input, the second input and the output are in SRAM.
    pub in_sram: [bool; 3],
    pub stripe: Option<u64>,
}

/// What is known of a task in any situation without a stripe.
#[derive(Clone, Copy, Debug)]
struct Prepared {
    blocking: Blocking,
    encoded: Encoded,
    /// More room than this changes nothing.
    ample: Room,
    /// The index of the cost that it was last asked for. A search mostly asks for the same again.
    last_cost: usize,
}

impl BlockCache {
    pub(super) fn blocking(&mut self, hardware: &Hardware, operation: &Operation) -> Blocking {
        let key = (hardware.accelerator, *operation);
        let index = self
            .blocks
            .index(&key, || Blocking::choose(hardware, operation));
        self.blocks.entries[index].1
    }

    /// The index of `npu`'s setup, with room for `steps` more tasks. Earlier tasks become invalid.
    pub(super) fn setup(&mut self, npu: &EthosU, steps: usize) -> usize {
        if self.setups.len() > MOST_SETUPS || self.tasks.entries.len() > MOST_COSTS {
            self.setups.clear();
            self.tasks.clear();
            self.costs.clear();
        }
        let key = (npu.hardware.accelerator, npu.bus.memories, npu.optimise);
        self.setups
            .iter()
            .position(|setup| *setup == key)
            .unwrap_or_else(|| {
                let steps = steps.min(256);
                self.blocks.reserve(steps);
                self.tasks.reserve(steps);
                self.costs.reserve(steps);
                self.setups.push(key);
                self.setups.len() - 1
            })
    }

    /// `job` has its maps in the arena, unless they are constants.
    pub(super) fn task(&mut self, npu: &EthosU, setup: usize, job: Job) -> Task {
        let key = (setup, job);
        let hash = self.tasks.hasher.hash_one(key);
        Task(self.tasks.find(hash, &key).unwrap_or_else(|| {
            let blocking = self.blocking(&npu.hardware, &job.operation);
            let encoded = encode(npu, &job, &blocking);
            let ample = Room::ample(npu, &job, &encoded);
            self.tasks.insert(
                hash,
                key,
                Prepared {
                    blocking,
                    encoded,
                    ample,
                    last_cost: 0,
                },
            )
        }))
    }

    /// `task` with the cheapest supply of weights that fits in `room`.
    pub(super) fn cheapest(
        &mut self,
        npu: &EthosU,
        task: Task,
        situation: Situation,
        room: Room,
    ) -> &Supplied {
        let prepared = &self.tasks.entries[task.0].1;
        let key = (task, situation, room.within(prepared.ample));
        let mut index = prepared.last_cost;
        if self.costs.entries.get(index).is_none_or(|it| it.0 != key) {
            index = self.cost_index(npu, key);
            self.tasks.entries[task.0].1.last_cost = index;
        }
        &self.costs.entries[index].1
    }

    fn cost_index(&mut self, npu: &EthosU, key: (Task, Situation, Room)) -> usize {
        let (task, situation, room) = key;
        let hash = self.costs.hasher.hash_one(key);
        self.costs.find(hash, &key).unwrap_or_else(|| {
            let supplied = self.with_run(npu, task, situation, |run, encoded, cache| {
                cheapest(run, encoded, room, |copy| {
                    cache.blocking(&npu.hardware, copy)
                })
            });
            if self.costs.entries.len() >= MOST_COSTS {
                self.costs.clear();
            }
            self.costs.insert(hash, key, supplied)
        })
    }

    /// Calls `supply` with `task` as it runs in `situation`, with its weights and with this cache.
    pub(super) fn with_run(
        &mut self,
        npu: &EthosU,
        task: Task,
        situation: Situation,
        supply: impl FnOnce(&Run<'_>, Encoded, &mut Self) -> Supplied,
    ) -> Supplied {
        let (
            (_, mut job),
            Prepared {
                mut blocking,
                mut encoded,
                ..
            },
        ) = self.tasks.entries[task.0];
        let operands = [
            Some(&mut job.input),
            job.second_input.as_mut(),
            Some(&mut job.output),
        ];
        for (operand, in_sram) in operands.into_iter().zip(situation.in_sram) {
            if let Some(operand) = operand.filter(|_| in_sram) {
                *operand = operand.moved_to(Area::Cache);
            }
        }
        // Like Vela, this costs stripes as the whole operation in the block of one stripe.
        if let Some(rows) = situation.stripe {
            blocking = self.blocking(&npu.hardware, &job.operation.stripe(rows));
            encoded = encode(npu, &job, &blocking);
        }
        supply(&Run::new(npu, &job, &blocking), encoded, self)
    }
}

fn encode(npu: &EthosU, job: &Job, blocking: &Blocking) -> Encoded {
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
