//! Devices and worker processes.

use std::time::Duration;

use crate::finding::Errors;
use crate::values::devices::MAX_DEVICES;
use crate::values::integer::{self, within};
use crate::{Backend, Devices, Fill};

const DEFAULT_TIMEOUT_S: u64 = 3600;

#[derive(clap::Args, Clone, Debug, PartialEq, Eq)]
pub(crate) struct MachineOptions {
    /// Use the first N devices (a count, not an id; for ids, see --devices) [default: all]
    #[arg(long, visible_alias = "dev", value_name = "N", value_parser = integer::parse)]
    device: Option<i128>,

    /// Use the devices with these ids; ^ leaves some out, as in 0-7,^3 [default: all]
    #[arg(long, visible_alias = "device-whitelist", value_name = "IDS")]
    devices: Option<String>,

    /// Worker processes for each device [default: 1 to 4, by the number of CPUs; 1 on npusim]
    #[arg(long, visible_alias = "pc", value_name = "N", value_parser = integer::parse)]
    process_count: Option<i128>,

    /// Give up on a case after this long; 0 keeps the default [default: 3600]
    #[arg(long, value_name = "SECONDS", value_parser = integer::parse)]
    proc_timeout: Option<i128>,

    /// Start a new worker process for every case
    #[arg(long)]
    proc_no_reuse: bool,

    /// Start each case without waiting for free memory
    #[arg(long)]
    no_memory_check: bool,

    /// The SoC, such as Ascend910B2 [default: detected]
    #[arg(long, visible_alias = "plat", value_name = "SOC")]
    platform: Option<String>,

    /// Fill the unified buffer before each call: an int32 such as 0xff, a float32 such as 1.5 or
    /// nan, or a NumPy type and a number, such as float16(1.5)
    #[arg(long, value_name = "VALUE", verbatim_doc_comment)]
    clear_ub: Option<String>,

    /// Fill the L1 buffer before each call; values as for --clear-ub
    #[arg(long, value_name = "VALUE")]
    clear_l1: Option<String>,

    /// Fill the L0 buffer before each call; values as for --clear-ub
    #[arg(long, value_name = "VALUE")]
    clear_l0: Option<String>,
}

/// Devices and worker processes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Machine {
    /// The devices to use.
    pub devices: Devices,
    /// Workers for each device, at least one, if it is not left to the number of CPUs.
    pub workers: Option<u32>,
    /// The longest that one case may take.
    pub timeout: Duration,
    /// Whether a worker may run more than one case.
    pub reuse_workers: bool,
    /// Whether a case waits for free memory.
    pub check_memory: bool,
    /// The SoC, if it is not to be detected.
    pub platform: Option<String>,
    /// What the unified buffer is filled with before each call.
    pub clear_ub: Option<Fill>,
    /// Likewise, the L1 buffer.
    pub clear_l1: Option<Fill>,
    /// Likewise, the L0 buffer.
    pub clear_l0: Option<Fill>,
}

impl MachineOptions {
    pub(crate) fn resolve(&self, backend: Backend, errors: &mut Errors) -> Machine {
        let count = errors.read("--device", self.device, within(0..=MAX_DEVICES));
        let ids = self.devices.as_deref().unwrap_or_default();
        let devices = errors.read("--devices", Some(ids), |ids| Devices::read(count, ids));
        let workers = errors.read("--process-count", self.process_count, within(1..=u32::MAX));
        let seconds = errors.read("--proc-timeout", self.proc_timeout, within(0..=u32::MAX));
        let seconds = seconds.filter(|&seconds| seconds > 0);
        Machine {
            devices: devices.unwrap_or_default(),
            workers: workers.or((backend == Backend::Simulator).then_some(1)),
            timeout: Duration::from_secs(seconds.map_or(DEFAULT_TIMEOUT_S, u64::from)),
            reuse_workers: !self.proc_no_reuse,
            check_memory: !self.no_memory_check,
            platform: self
                .platform
                .clone()
                .filter(|name| name != Machine::DETECTED),
            clear_ub: errors.read("--clear-ub", self.clear_ub.as_deref(), str::parse),
            clear_l1: errors.read("--clear-l1", self.clear_l1.as_deref(), str::parse),
            clear_l0: errors.read("--clear-l0", self.clear_l0.as_deref(), str::parse),
        }
    }
}

impl Machine {
    /// The platform name that asks for detection.
    pub(crate) const DETECTED: &str = "AUTO";
}
