//! What a compiled model takes, and whether that is too much.
//!
//! [`Budget::excesses`] is the one place where a budget is judged, for `fit` and `compile` alike.

mod footprint;
mod usage;

use core::fmt;

use crate::Setup;
use crate::prelude::*;

pub use footprint::Footprint;
pub use usage::Usage;

/// The most that a model may take. What is not set has no limit, but for DRAM and the CPU's time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Budget {
    /// The limit on [`Usage::sram_bytes`].
    pub sram_bytes: Option<u64>,
    /// The limit on [`Usage::flash_bytes`].
    pub flash_bytes: Option<u64>,
    /// The limit on [`Usage::slower_latency_s`] and the CPU's time together.
    pub latency_s: Option<f64>,
    /// The limit on [`Usage::dram_bytes`]. Without it, a budget for SRAM or flash allows DRAM only
    /// under a system config that was asked for by name.
    pub dram_bytes: Option<u64>,
    /// What the operators on the CPU take in one inference, all together. Without it, a model that
    /// has any meets no limit on latency.
    pub cpu_time_s: Option<f64>,
    /// Whether the firmware has kernels or a runtime of its own. Without that, a model with any
    /// [obstacle](Usage::obstacle_count) does not fit.
    pub own_runtime: bool,
}

/// What a limit is on. The name is that of the field of [`Usage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum Resource {
    #[strum(serialize = "arena_cache_bytes")]
    ArenaCache,
    #[strum(serialize = "sram_bytes")]
    Sram,
    #[strum(serialize = "flash_bytes")]
    Flash,
    #[strum(serialize = "latency_s")]
    Latency,
    #[strum(serialize = "dram_bytes")]
    Dram,
    /// Operators of unknown time, under a limit on latency.
    #[strum(serialize = "cpu_operator_count")]
    CpuOperators,
    /// What keeps TFLite Micro from running the model.
    #[strum(serialize = "obstacle_count")]
    Obstacles,
}

impl Resource {
    /// Whether it is SRAM, or the part of it that the arena size limits.
    pub const fn is_sram(self) -> bool {
        matches!(self, Self::Sram | Self::ArenaCache)
    }

    /// Whether a limit on latency is what limits it.
    pub const fn is_time(self) -> bool {
        matches!(self, Self::Latency | Self::CpuOperators)
    }
}

/// A limit that is exceeded, in the unit of its resource.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Excess {
    /// What there is too little of.
    pub resource: Resource,
    /// How much the model takes.
    pub used: f64,
    /// How much it may take.
    pub limit: f64,
}

impl Budget {
    /// The limits that `usage` exceeds. The arena size of `setup` is one of them, although Vela
    /// takes it only for a target unless the cache is dedicated.
    pub fn excesses(&self, usage: &Usage, setup: &Setup) -> Vec<Excess> {
        let bytes = |used: u64, limit: Option<u64>| (used as f64, limit.map(|limit| limit as f64));
        let arena = setup.memory_mode().arena_cache_size;
        let lacks_dram = self.sram_bytes.or(self.flash_bytes).is_some() && !setup.is_named;
        let dram = self.dram_bytes.or(lacks_dram.then_some(0));
        let on_cpu = usage.cpu_operator_count as u64;
        let untimed = (self.latency_s.is_some() && self.cpu_time_s.is_none()).then_some(0);
        let obstacles = bytes(
            usage.obstacle_count as u64,
            (!self.own_runtime).then_some(0),
        );
        let latency = usage.slower_latency_s() + self.cpu_time(usage).unwrap_or(0.0);
        let limits = [
            (Resource::ArenaCache, bytes(usage.arena_cache_bytes, arena)),
            (Resource::Sram, bytes(usage.sram_bytes, self.sram_bytes)),
            (Resource::Flash, bytes(usage.flash_bytes, self.flash_bytes)),
            (Resource::Dram, bytes(usage.dram_bytes, dram)),
            (Resource::Latency, (latency, self.latency_s)),
            (Resource::CpuOperators, bytes(on_cpu, untimed)),
            (Resource::Obstacles, obstacles),
        ];
        let exceeded = limits.into_iter().filter_map(|(resource, (used, limit))| {
            let limit = limit.filter(|&limit| used > limit)?;
            Some(Excess {
                resource,
                used,
                limit,
            })
        });
        exceeded.collect()
    }

    /// The allowance for the CPU, if `usage` has operators there.
    fn cpu_time(&self, usage: &Usage) -> Option<f64> {
        self.cpu_time_s.filter(|_| usage.cpu_operator_count > 0)
    }

    /// The options of `npu-config compile` that give this budget.
    pub fn arguments(&self) -> Vec<String> {
        let size = |name, bytes: Option<u64>| Some(format!("--{name}={}", bytes?));
        let time = |name, seconds: Option<f64>| {
            Some(format!("--{name}={}ms", libm::round(seconds? * 1e9) / 1e6))
        };
        let given = [
            size("sram", self.sram_bytes),
            size("flash", self.flash_bytes),
            size("dram", self.dram_bytes),
            time("latency", self.latency_s),
            time("cpu-time", self.cpu_time_s),
            self.own_runtime.then(|| "--own-runtime".into()),
        ];
        given.into_iter().flatten().collect()
    }
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, scale, digits, unit) = match self.resource {
            Resource::CpuOperators => {
                return write!(
                    f,
                    "the time of the CPU's operators is unknown ({} of them); allow for it with \
                     --cpu-time",
                    self.used
                );
            }
            Resource::Obstacles => {
                return f.write_str(
                    "TFLite Micro cannot run the model as it is; if your firmware can, give \
                     --own-runtime",
                );
            }
            Resource::Dram if self.limit == 0.0 => {
                return write!(
                    f,
                    "{} bytes are in DRAM, and none was offered; give --dram, --board or \
                     --system-config",
                    self.used
                );
            }
            Resource::ArenaCache => ("the arena", 1.0, 0, "bytes"),
            Resource::Sram => ("SRAM", 1.0, 0, "bytes"),
            Resource::Flash => ("flash", 1.0, 0, "bytes"),
            Resource::Dram => ("DRAM", 1.0, 0, "bytes"),
            Resource::Latency => ("latency", 1e6, 3, "us"),
        };
        let (used, limit) = (self.used * scale, self.limit * scale);
        let over = used - limit;
        write!(
            f,
            "{what} is {over:.digits$} {unit} over its limit: {used:.digits$} for {limit:.digits$}"
        )
    }
}
