//! Telling the replays of a trace apart, so that their number makes no difference to a comparison.

use std::collections::BTreeMap;

use csv_dialect::Record;
use indexmap::IndexMap;
use itertools::Itertools;

use super::columns::Columns;
use super::totals::{MAX_CORRUPT_LISTED, MAX_ROWS, Totals};
use super::{OpTotal, OpsQuery, Profile, Times};
use crate::error::Error;

const MAX_REPLAYS: usize = 20_000;
/// Each replay keeps its own names, and this bounds them all.
const MAX_NAMES: usize = 2_000_000;

pub(super) struct Replays<'a> {
    query: &'a OpsQuery,
    /// Unless the file is to be compared, every row counts as this.
    untraced: Totals<'a>,
    /// By the ids of the trace and of the replay.
    replays: BTreeMap<[u64; 2], Totals<'a>>,
    names: usize,
    rows: usize,
}

impl<'a> Replays<'a> {
    pub(super) fn new(query: &'a OpsQuery, is_compared: bool) -> Self {
        Self {
            query,
            untraced: Totals::new(query, is_compared),
            replays: BTreeMap::new(),
            names: 0,
            rows: 0,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub(super) fn add(&mut self, record: &Record<'_>, columns: &Columns) -> Result<(), Error> {
        self.rows += 1;
        let Some(replay) = columns.replay(record)? else {
            return self.untraced.add(record, columns);
        };
        let totals = self.replays.entry(replay);
        let totals = totals.or_insert_with(|| Totals::new(self.query, true));
        self.names -= totals.name_count();
        totals.add(record, columns)?;
        self.names += totals.name_count();
        if self.rows > MAX_ROWS || self.replays.len() > MAX_REPLAYS || self.names > MAX_NAMES {
            let limit = format_args!(
                "at most {MAX_ROWS} ops, in {MAX_REPLAYS} replays whose names add up to {MAX_NAMES}"
            );
            return Err(record.error(limit, "more").into());
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Profile, Error> {
        let mut replays = Vec::new();
        for (trace, all) in &self.replays.into_iter().chunk_by(|it| it.0[0]) {
            replays.extend(mean(f64::from_bits(trace), all.map(|it| it.1).collect())?);
        }
        let Some(mut profile) = joined(replays) else {
            return self.untraced.finish();
        };
        if self.untraced.has_ops() {
            let untraced = self.untraced.finish()?;
            profile.note_corrupt(&untraced);
            profile.untraced = Some(Box::new(untraced));
        }
        profile.is_replay = true;
        Ok(profile)
    }
}

/// The mean of the `replays` of a trace, without the last if the file ends within it.
fn mean(trace: f64, mut replays: Vec<Totals<'_>>) -> Result<Option<Profile>, Error> {
    let rows = replays.first().map_or(0, Totals::rows);
    replays.pop_if(|last| last.rows() < rows);
    if let Some(other) = replays.iter().find(|it| it.rows() != rows) {
        let expected = format_args!("{rows} ops in each replay of trace {trace}, as in its first");
        let found = format_args!(
            "{}; choose whole replays with --from and --to",
            other.rows()
        );
        return Err(Error::expected(expected, found));
    }
    let profiles = replays
        .into_iter()
        .filter(Totals::has_ops)
        .map(Totals::finish);
    let profiles: Vec<_> = profiles.try_collect()?;
    let count = profiles.len() as f64;
    Ok(joined(profiles).map(|sum| sum.divided(count)))
}

/// These replays, one after the other.
fn joined(replays: Vec<Profile>) -> Option<Profile> {
    let mut ops = IndexMap::<_, OpTotal, foldhash::fast::RandomState>::default();
    for op in replays.iter().flat_map(|it| &it.ops) {
        let add = |sum: &mut OpTotal| {
            (sum.times, sum.untimed) = (sum.times.plus(op.times), sum.untimed + op.untimed);
        };
        ops.entry(&op.name)
            .and_modify(add)
            .or_insert_with(|| op.clone());
    }
    let mut ops: Vec<_> = ops.into_values().collect();
    ops.sort_by(|a, b| b.times.kernel_ns.total_cmp(&a.times.kernel_ns));
    let sum = replays.into_iter().reduce(|mut sum, next| {
        let add = |a: Option<f64>, b: Option<f64>| Some(a? + b?);
        sum.note_corrupt(&next);
        (sum.devices, sum.times) = (sum.devices.max(next.devices), sum.times.plus(next.times));
        sum.elapsed_ns = add(sum.elapsed_ns, next.elapsed_ns);
        sum.slowest_ns = add(sum.slowest_ns, next.slowest_ns);
        sum
    })?;
    Some(Profile { ops, ..sum })
}

impl Profile {
    fn note_corrupt(&mut self, other: &Self) {
        self.corrupt_count += other.corrupt_count;
        self.corrupt.extend_from_slice(&other.corrupt);
        self.corrupt.truncate(MAX_CORRUPT_LISTED);
    }

    fn divided(mut self, replays: f64) -> Self {
        let divide = |times: Times| Times {
            count: (times.count as f64 / replays).round().max(1.0) as usize,
            fw_ns: times.fw_ns / replays,
            kernel_ns: times.kernel_ns / replays,
            brisc_ns: times.brisc_ns / replays,
            gap_ns: times.gap_ns / replays,
        };
        for op in &mut self.ops {
            op.times = divide(op.times);
            op.untimed = (op.untimed as f64 / replays).ceil() as usize;
        }
        self.times = divide(self.times);
        self.elapsed_ns = self.elapsed_ns.map(|it| it / replays);
        self.slowest_ns = self.slowest_ns.map(|it| it / replays);
        self
    }
}
