//! Telling the replays of a trace apart, so that their number makes no difference to a comparison.

use std::collections::BTreeMap;

use csv_dialect::Record;
use foldhash::HashMap;
use indexmap::IndexMap;

use super::columns::Columns;
use super::totals::{MAX_CORRUPT_LISTED, MAX_ROWS, Totals};
use super::{OpTotal, OpsQuery, Profile, Times};
use crate::error::Error;

const MAX_TRACES: usize = 1024;
const MAX_REPLAYS: usize = 1_000_000;

pub(super) struct Replays<'a> {
    query: &'a OpsQuery,
    /// Unless the file is to be compared, every row counts as untraced.
    is_compared: bool,
    untraced: Totals<'a>,
    traces: BTreeMap<u64, Totals<'a>>,
    /// The rows of each replay of each trace.
    sizes: HashMap<[u64; 2], usize>,
    rows: usize,
}

impl<'a> Replays<'a> {
    pub(super) fn new(query: &'a OpsQuery, is_compared: bool) -> Self {
        Self {
            query,
            is_compared,
            untraced: Totals::new(query, is_compared),
            traces: BTreeMap::new(),
            sizes: HashMap::default(),
            rows: 0,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub(super) fn add(&mut self, record: &Record<'_>, columns: &Columns) -> Result<(), Error> {
        self.rows += 1;
        let replay = self
            .is_compared
            .then(|| columns.replay(record))
            .transpose()?;
        let Some(replay) = replay.flatten() else {
            return self.untraced.add(record, columns);
        };
        *self.sizes.entry(replay).or_default() += 1;
        let totals = self.traces.entry(replay[0]);
        totals
            .or_insert_with(|| Totals::new(self.query, true))
            .add(record, columns)?;
        if self.rows > MAX_ROWS || self.traces.len() > MAX_TRACES || self.sizes.len() > MAX_REPLAYS
        {
            let limit = format_args!(
                "at most {MAX_ROWS} ops in {MAX_REPLAYS} replays of {MAX_TRACES} traces"
            );
            return Err(record.error(limit, "more").into());
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Profile, Error> {
        // A replay that was cut short counts as the share of the longest that it has.
        let mut sizes = HashMap::<u64, [usize; 2]>::default();
        for ([trace, _], rows) in self.sizes {
            let [all, longest] = sizes.entry(trace).or_default();
            (*all, *longest) = (*all + rows, rows.max(*longest));
        }
        self.traces.retain(|_, totals| totals.has_ops());
        let replays = self.traces.into_iter().map(|(trace, totals)| {
            let [all, longest] = sizes[&trace];
            Ok(totals.finish()?.divided(all as f64 / longest as f64))
        });
        let replays: Vec<_> = replays.collect::<Result<_, Error>>()?;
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

/// One replay of each trace after the other.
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
