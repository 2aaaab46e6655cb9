//! The metrics of other tools. Each has the name that its tool gives it.
//!
//! A history keeps only a metric's name, unit and direction, and the rest is looked up by those. So
//! none of the three may ever change.

use crate::direction::Direction::{self, Higher, Lower};

/// A metric that a tool writes.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Figure {
    pub(crate) name: &'static str,
    pub(crate) unit: &'static str,
    pub(crate) direction: Direction,
    /// Whether it is watched without being asked for.
    pub(crate) is_primary: bool,
    /// Whether zero means that nothing was measured.
    pub(crate) is_positive: bool,
}

/// These follow op-test's columns, but the host's time comes first, because every timed leg has it.
pub(super) const OP_TEST: &[Figure] = &[
    time("eager_cpu_perf_us", "us"),
    time("eager_device_perf_us", "us"),
    time("graph_cst_cpu_perf_us", "us"),
    time("graph_cst_device_perf_us", "us"),
    time("graph_dyn_cpu_perf_us", "us"),
    time("graph_dyn_device_perf_us", "us"),
    time("graph_aclgraph_cpu_perf_us", "us"),
    time("graph_aclgraph_device_perf_us", "us"),
    amount("npu_memory", "MiB"),
];

pub(super) const VELA: &[Figure] = &[
    time("cycles_total", "cycles"),
    time("inference_time", "s"),
    amount("sram_memory_used", "KiB"),
    amount("dram_memory_used", "KiB"),
    amount("on_chip_flash_memory_used", "KiB"),
    amount("off_chip_flash_memory_used", "KiB"),
    rate("inferences_per_second", "inferences/s"),
    time("cycles_npu", "cycles").on_request(),
    amount("total_npu_encoded_weights", "bytes").on_request(),
    amount("nn_macs", "MACs").on_request(),
    OPERATORS_ON_CPU,
    amount(vela_summary::FILE_BYTES, "bytes"),
    amount(vela_summary::ARENA_BYTES, "bytes"),
    time(vela_summary::NARROW_PORT_TIME, "s"),
];

pub(super) const CONV_COST: &[Figure; 5] = &[
    time("total_cycles", "cycles"),
    time("latency_s", "s"),
    amount("sram_bytes", "bytes"),
    amount("flash_bytes", "bytes"),
    OPERATORS_ON_CPU,
];

/// Their time is in no other figure, so one more makes a model look faster.
pub(crate) const OPERATORS_ON_CPU: Figure = amount(vela_summary::CPU_OPERATORS, "operators");

pub(crate) const REAL_TIME: Figure = time("real_time", "ns");
pub(crate) const CPU_TIME: Figure = time("cpu_time", "ns").on_request();
pub(super) const ITEM_RATE: Figure = rate("items_per_second", "items/s");
pub(super) const BYTE_RATE: Figure = rate("bytes_per_second", "bytes/s");
pub(crate) const TIME: Figure = time("time", "ns");

pub(super) const MEDIAN: Figure = time("median", "s");
pub(super) const MEAN: Figure = time("mean", "s").on_request();
pub(super) const LEAST: Figure = time("min", "s").on_request();
pub(super) const MOST: Figure = time("max", "s").on_request();
pub(super) const OPS: Figure = rate("ops", "iter/sec");
pub(super) const USER: Figure = amount("user", "s").on_request();
pub(super) const SYSTEM: Figure = amount("system", "s").on_request();

const BENCHMARKS: &[Figure] = &[
    REAL_TIME, CPU_TIME, ITEM_RATE, BYTE_RATE, TIME, MEDIAN, MEAN, LEAST, MOST, OPS, USER, SYSTEM,
];

/// The measures that Bencher defines.
pub(super) const BENCHER: &[Figure] = &[
    time("latency", "ns"),
    Figure {
        direction: Higher,
        ..time("throughput", "ops/s")
    },
    time("build-time", "s"),
    amount("file-size", "bytes"),
    amount("instructions", "instructions"),
    amount("l1-accesses", "accesses"),
    amount("l2-accesses", "accesses"),
    amount("ram-accesses", "accesses"),
    amount("total-accesses", "accesses"),
    amount("estimated-cycles", "cycles"),
];

pub(crate) const NPU_TOTAL: Figure = time("npu_total_cycles", "cycles");
pub(crate) const NPU_ACTIVE: Figure = time("npu_active_cycles", "cycles");
pub(super) const NPU_IDLE: Figure = amount("npu_idle_cycles", "cycles").on_request();
/// An operator that falls back to the CPU shows only here.
pub(super) const CPU_TOTAL: Figure = amount("cpu_cycles", "cycles");

const BOARD: &[Figure] = &[NPU_TOTAL, NPU_ACTIVE, NPU_IDLE, CPU_TOTAL];

/// What Vela and conv-cost expect a board to count.
pub(crate) const ESTIMATED_CYCLES: [&Figure; 2] = [&VELA[0], &CONV_COST[0]];

pub(super) const DEVICE_REPORT: &[Figure; 5] = &[
    time("kernel_ns", "ns"),
    time("slowest_device_ns", "ns"),
    time("elapsed_ns", "ns"),
    amount("untraced_kernel_ns", "ns"),
    amount("untimed_ops", "ops"),
];

const fn time(name: &'static str, unit: &'static str) -> Figure {
    Figure {
        is_positive: true,
        ..amount(name, unit)
    }
}

const fn amount(name: &'static str, unit: &'static str) -> Figure {
    Figure {
        name,
        unit,
        direction: Lower,
        is_primary: true,
        is_positive: false,
    }
}

/// A rate repeats a time, so it is not watched as well.
const fn rate(name: &'static str, unit: &'static str) -> Figure {
    Figure {
        direction: Higher,
        ..time(name, unit).on_request()
    }
}

impl Figure {
    pub(crate) fn find(
        name: &str,
        unit: &str,
        direction: Option<Direction>,
    ) -> Option<&'static Self> {
        let mut all = [
            OP_TEST,
            VELA,
            CONV_COST,
            BENCHMARKS,
            BENCHER,
            BOARD,
            DEVICE_REPORT,
        ]
        .into_iter()
        .flatten();
        all.find(|it| (it.name, it.unit, Some(it.direction)) == (name, unit, direction))
    }

    pub(super) fn counts_cycles(&self) -> bool {
        self.unit == "cycles"
    }

    const fn on_request(self) -> Self {
        Self {
            is_primary: false,
            ..self
        }
    }
}
