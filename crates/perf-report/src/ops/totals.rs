//! Adding up the ops of a window.

use std::collections::BTreeMap;

use csv_dialect::Record;
use foldhash::HashMap;
use itertools::{Itertools, izip};

use super::columns::{Columns, LONG_GAP_NS, Op};
use super::elapsed::Timeline;
use super::{CorruptRow, DeviceRule, OpTotal, OpsQuery, Profile, Times, pairing};
use crate::error::{Error, excerpt, some_of};
use crate::limits::MAX_STREAMED_NAME_BYTES;

const UNNAMED: &str = "(unnamed)";
pub(super) const MAX_ROWS: usize = 50_000_000;
const MAX_NAMES: usize = 100_000;
const MAX_DEVICES: usize = 1024;
pub(super) const MAX_CORRUPT_LISTED: usize = 100;
const MAX_NAMES_LISTED: usize = 100;

pub(super) struct Totals<'a> {
    query: &'a OpsQuery,
    /// Whether the devices' ops are paired, whatever the rule.
    is_paired: bool,
    rows: usize,
    /// By the place of a name.
    untimed: Vec<usize>,
    places: HashMap<Vec<u8>, u32>,
    names: Vec<String>,
    /// The place of the name that is asked for, once it has come.
    wanted: Option<u32>,
    sums: Sums,
    devices: BTreeMap<u32, Device>,
    corrupt_count: usize,
    corrupt: Vec<CorruptRow>,
}

#[derive(Default)]
struct Device {
    timeline: Timeline,
    /// Whether it ran an op that counts.
    is_used: bool,
    /// The ops that wait to be paired with those of other devices.
    ops: Vec<Op>,
}

/// Times by the place of a name.
#[derive(Default)]
struct Sums {
    by_name: Vec<Times>,
    /// Whether the last op had a sound time, if there was one.
    last_was_sound: Option<bool>,
}

impl<'a> Totals<'a> {
    pub(super) fn new(query: &'a OpsQuery, is_compared: bool) -> Self {
        Self {
            query,
            is_paired: is_compared || query.devices == DeviceRule::Slowest,
            untimed: Vec::new(),
            rows: 0,
            places: HashMap::default(),
            names: Vec::new(),
            wanted: None,
            sums: Sums::default(),
            devices: BTreeMap::new(),
            corrupt_count: 0,
            corrupt: Vec::new(),
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn name_count(&self) -> usize {
        self.names.len()
    }

    /// Whether it has an op that counts.
    pub(super) fn has_ops(&self) -> bool {
        self.rows > 0 && (self.query.op.is_none() || self.wanted.is_some())
    }

    pub(super) fn add(&mut self, record: &Record<'_>, columns: &Columns) -> Result<(), Error> {
        self.rows += 1;
        if self.rows > MAX_ROWS || self.devices.len() > MAX_DEVICES {
            let limit = format_args!("at most {MAX_ROWS} ops on {MAX_DEVICES} devices");
            return Err(record.error(limit, "more").into());
        }
        let name = self.place(record, columns)?;
        let counts = self.query.op.is_none() || self.wanted == Some(name);
        let reading = columns.read(record, name)?;
        let mut op = reading.op;
        if reading.is_corrupt && counts {
            self.note_corrupt(op, record.line);
        }
        if !op.is_sound && (op.kernel_ns == 0.0 || self.query.devices == DeviceRule::Slowest) {
            let is_on_device = reading.device.is_some() || columns.is_for_device(record);
            self.untimed[name as usize] += usize::from(is_on_device);
        }
        let Some(device) = reading.device.map(|id| self.devices.entry(id).or_default()) else {
            self.sums.add(op);
            return Ok(());
        };
        device.is_used |= counts;
        if let Some(cycles) = reading.cycles.filter(|_| counts && !reading.is_corrupt) {
            device.timeline.add(cycles, op.fw_ns);
        }
        if self.query.devices == DeviceRule::Sum {
            self.sums.add(op);
        }
        if !self.is_paired {
            return Ok(());
        }
        if reading.is_corrupt {
            (op.fw_ns, op.kernel_ns, op.brisc_ns) = (0.0, 0.0, 0.0);
        }
        device.ops.push(op);
        Ok(())
    }

    /// The place of the name in `record`, which is added if it is new.
    fn place(&mut self, record: &Record<'_>, columns: &Columns) -> Result<u32, Error> {
        let index = columns.op_code;
        let cell = record.cell(index);
        if let Some(&place) = self.places.get(&*cell) {
            return Ok(place);
        }
        if cell.is_empty() && !columns.may_be_unnamed {
            return Err(record.error("an \"OP CODE\"", "nothing").into());
        }
        if self.names.len() == MAX_NAMES || cell.len() > MAX_STREAMED_NAME_BYTES {
            let limit = format!("at most {MAX_NAMES} op names of {MAX_STREAMED_NAME_BYTES} bytes");
            return Err(record.error(limit, "more").into());
        }
        let name = Some(record.text(index)?).filter(|it| !it.is_empty());
        let (place, name) = (
            self.names.len() as u32,
            name.unwrap_or(UNNAMED.into()).into_owned(),
        );
        if self.query.op.as_ref() == Some(&name) {
            self.wanted = Some(place);
        }
        self.places.insert(cell.into_owned(), place);
        self.names.push(name);
        self.untimed.push(0);
        self.sums.by_name.push(Times::default());
        Ok(place)
    }

    fn note_corrupt(&mut self, op: Op, line: usize) {
        self.corrupt_count += 1;
        if self.corrupt.len() < MAX_CORRUPT_LISTED {
            self.corrupt.push(CorruptRow {
                line,
                op: self.names[op.name as usize].clone(),
                kernel_ns: op.kernel_ns,
                gap_ns: op.gap_ns,
            });
        }
    }

    pub(super) fn finish(mut self) -> Result<Profile, Error> {
        let only = self.query.op.as_deref();
        if let (Some(op), None) = (only, self.wanted) {
            let names = some_of(self.names.iter().sorted().map(excerpt), MAX_NAMES_LISTED);
            return Err(Error::expected(
                format_args!("an op named {}", excerpt(op)),
                format_args!("none; ops present: {names}"),
            ));
        }
        let devices = self.devices.values().filter(|it| it.is_used).count();
        let timelines = self.devices.values_mut().map(|it| &mut it.timeline);
        let elapsed_ns = timelines.filter_map(Timeline::elapsed_ns).reduce(f64::max);
        self.sums.last_was_sound = None;
        let queues = self.devices.into_values().map(|it| it.ops);
        let mut slowest_ns = 0.0;
        for op in pairing::pair(queues, &self.names) {
            if only.is_none() || self.wanted == Some(op.name) {
                slowest_ns += op.kernel_ns;
            }
            if self.query.devices == DeviceRule::Slowest {
                self.sums.add(op);
            }
        }

        let mut ops = izip!(self.names, self.sums.by_name, self.untimed)
            .map(|(name, times, untimed)| OpTotal {
                name,
                times,
                untimed,
            })
            .filter(|op| only.is_none_or(|only| op.name == only))
            .collect_vec();
        ops.sort_by(|a, b| b.times.kernel_ns.total_cmp(&a.times.kernel_ns));
        Ok(Profile {
            rule: self.query.devices,
            devices,
            times: ops
                .iter()
                .fold(Times::default(), |sum, op| sum.plus(op.times)),
            elapsed_ns,
            ops,
            corrupt_count: self.corrupt_count,
            corrupt: self.corrupt,
            slowest_ns: self.is_paired.then_some(slowest_ns),
            untraced: None,
            is_replay: false,
        })
    }
}

impl Sums {
    /// The first op's gap lies outside the window, and a long one beside a doubtful op is doubtful.
    fn add(&mut self, op: Op) {
        let is_trusted =
            |last_was_sound| op.gap_ns <= LONG_GAP_NS || (last_was_sound && op.is_sound);
        let last_was_sound = self.last_was_sound.replace(op.is_sound);
        let sum = &mut self.by_name[op.name as usize];
        sum.count += 1;
        sum.fw_ns += op.fw_ns;
        sum.kernel_ns += op.kernel_ns;
        sum.brisc_ns += op.brisc_ns;
        if last_was_sound.is_some_and(is_trusted) {
            sum.gap_ns += op.gap_ns.max(0.0);
        }
    }
}

impl Times {
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            fw_ns: self.fw_ns + other.fw_ns,
            kernel_ns: self.kernel_ns + other.kernel_ns,
            brisc_ns: self.brisc_ns + other.brisc_ns,
            gap_ns: self.gap_ns + other.gap_ns,
        }
    }
}
