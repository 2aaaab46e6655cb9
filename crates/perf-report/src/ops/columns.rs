//! The cells of a profiler file that matter, found by name in any generation.

use std::borrow::Cow;

use csv_dialect::{Error, Header, Record};

pub(super) const OP_CODE: &str = "OP CODE";
/// `cpp_device_perf_report.csv` has this in the place of `OP CODE`, and often leaves it empty.
pub(super) const OP_NAME: &str = "OP NAME";
const KERNEL: &str = "DEVICE KERNEL DURATION [ns]";
/// A gap of more than this, either way, is too long to trust beside a doubtful op.
pub(super) const LONG_GAP_NS: f64 = 1e6;

/// The index of each column. Older files lack some.
pub(super) struct Columns {
    pub(super) op_code: usize,
    pub(super) may_be_unnamed: bool,
    trace: Option<usize>,
    replay: Option<usize>,
    op_type: Option<usize>,
    device: Option<usize>,
    fw: usize,
    kernel: usize,
    brisc: usize,
    gap: Option<usize>,
    start: Option<usize>,
    end: Option<usize>,
}

/// One op on one device, or on several once they are paired. A missing time is 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Op {
    /// The place of its name among those seen.
    pub(super) name: u32,
    /// Whether it has a kernel time that can be believed.
    pub(super) is_sound: bool,
    pub(super) fw_ns: f64,
    pub(super) kernel_ns: f64,
    pub(super) brisc_ns: f64,
    pub(super) gap_ns: f64,
}

/// What one row says.
pub(super) struct Reading {
    pub(super) op: Op,
    /// An op that ran on the host has no device.
    pub(super) device: Option<u32>,
    pub(super) cycles: Option<(f64, f64)>,
    pub(super) is_corrupt: bool,
}

/// Whether `header` is that of `cpp_device_perf_report.csv`.
pub(crate) fn is_device_report(header: &Header) -> bool {
    let has = |name| header.column(name) != Ok(None);
    has(OP_NAME) && has(KERNEL) && !has(OP_CODE)
}

impl Columns {
    /// The ids of replays stand far to the right, so they are read only `with_replays`.
    pub(super) fn new(header: &Header, with_replays: bool) -> Result<Self, Error> {
        let id = |name| match with_replays {
            true => header.column(name),
            false => Ok(None),
        };
        let may_be_unnamed = is_device_report(header);
        Ok(Self {
            op_code: header.require(if may_be_unnamed { OP_NAME } else { OP_CODE })?,
            may_be_unnamed,
            trace: id("METAL TRACE ID")?,
            replay: id("METAL TRACE REPLAY SESSION ID")?,
            op_type: header.column("OP TYPE")?,
            device: header.column("DEVICE ID")?,
            kernel: header.require(KERNEL)?,
            fw: header.require("DEVICE FW DURATION [ns]")?,
            brisc: header.require("DEVICE BRISC KERNEL DURATION [ns]")?,
            gap: header.column("OP TO OP LATENCY [ns]")?,
            start: header.column("DEVICE FW START CYCLE")?,
            end: header.column("DEVICE FW END CYCLE")?,
        })
    }

    /// The index of the last that is needed.
    pub(super) fn last(&self) -> usize {
        let optional = [
            self.op_type,
            self.device,
            self.gap,
            self.start,
            self.end,
            self.trace,
            self.replay,
        ];
        let required = self.op_code.max(self.fw).max(self.kernel).max(self.brisc);
        optional.into_iter().flatten().fold(required, usize::max)
    }

    /// The ids of the trace and of its replay, if `record` is of one.
    pub(super) fn replay(&self, record: &Record<'_>) -> Result<Option<[u64; 2]>, Error> {
        let id = |column: Option<usize>| column.map_or(Ok(None), |index| record.count(index));
        let (trace, replay) = (id(self.trace)?.unwrap_or(0.0), id(self.replay)?);
        Ok(replay.map(|replay| [trace, replay].map(f64::to_bits)))
    }

    /// Whether `record` says that its op is for a device, though it may name none.
    pub(super) fn is_for_device(&self, record: &Record<'_>) -> bool {
        let kind = self.op_type.map(|index| record.cell(index));
        kind.is_some_and(|it| it.eq_ignore_ascii_case(b"tt_dnn_device"))
    }

    /// The label, if `record` is a signpost.
    pub(super) fn signpost<'a>(&self, record: &Record<'a>) -> Result<Option<Cow<'a, str>>, Error> {
        let is_signpost = self
            .op_type
            .is_some_and(|index| record.cell(index).eq_ignore_ascii_case(b"signpost"));
        is_signpost.then(|| record.text(self.op_code)).transpose()
    }

    pub(super) fn read(&self, record: &Record<'_>, name: u32) -> Result<Reading, Error> {
        let optional = |column: Option<usize>| column.map_or(Ok(None), |index| record.count(index));
        let kernel = record.count(self.kernel)?;
        let gap_ns = optional(self.gap)?.unwrap_or(0.0);
        // A stale start stamp shows as a long kernel that began long before the last one ended.
        let is_corrupt =
            kernel.is_some_and(|ns| ns < 0.0 || (gap_ns < -LONG_GAP_NS && -gap_ns > ns / 2.0));
        let op = Op {
            name,
            is_sound: kernel.is_some() && !is_corrupt,
            fw_ns: record.count(self.fw)?.unwrap_or(0.0),
            kernel_ns: kernel.unwrap_or(0.0),
            brisc_ns: record.count(self.brisc)?.unwrap_or(0.0),
            gap_ns,
        };
        let device = match optional(self.device)? {
            Some(id) if f64::from(id as u32) != id => {
                return Err(record.error("a whole number for \"DEVICE ID\"", id));
            }
            // A row of totals would count everything twice.
            None if kernel.is_some() && self.device.is_some() => {
                return Err(record.error("a \"DEVICE ID\" for a row with a kernel time", "none"));
            }
            id => id.map(|id| id as u32).or(kernel.map(|_| 0)),
        };
        let cycles = optional(self.start)?.zip(optional(self.end)?);
        Ok(Reading {
            op,
            device,
            cycles,
            is_corrupt,
        })
    }
}
