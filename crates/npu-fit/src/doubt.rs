//! The notes that say why a candidate's figures are less sure.

use std::fmt;

use npu_config::Resource;

/// Why a candidate's figures are less sure than usual.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Doubt {
    /// SRAM is so short that layers are cascaded or lose their buffers. A few bytes can tip Vela to
    /// another schedule.
    Tight,
    /// A budget lies within the range of the estimate, so only Vela can tell whether it is met.
    NearLimit(Resource),
    /// A layer is of a kind on which the cost model was not compared with Vela.
    Unvalidated(&'static str),
    /// This many operators stay on the CPU. Neither the estimate nor Vela counts their time.
    OnCpu(usize),
    /// Vela failed on this setup, or went over budget on one like it that was to take no more.
    RuledOut,
}

impl Doubt {
    pub(crate) fn on_cpu(count: usize) -> Option<Self> {
        (count > 0).then_some(Self::OnCpu(count))
    }

    /// A stable word for programs: `tight`, `near-limit`, `unvalidated`, `on-cpu` or `ruled-out`.
    pub fn code(self) -> &'static str {
        self.into()
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tight => f.write_str(
                "SRAM is short, so layers are cascaded or lose their buffers, and Vela may choose \
                 otherwise",
            ),
            Self::NearLimit(resource) => {
                let what = name_of(*resource);
                write!(
                    f,
                    "the limit on {what} lies within the range of the estimate"
                )
            }
            Self::Unvalidated(reason) => f.write_str(reason),
            Self::OnCpu(1) => {
                f.write_str("1 operator stays on the CPU, and its time is not in the NPU's latency")
            }
            Self::OnCpu(count) => write!(
                f,
                "{count} operators stay on the CPU, and their time is not in the NPU's latency"
            ),
            Self::RuledOut => {
                f.write_str("Vela failed on this setup, or went over budget on one like it")
            }
        }
    }
}

pub(crate) const fn name_of(resource: Resource) -> &'static str {
    match resource {
        Resource::Sram => "SRAM",
        Resource::Flash => "flash",
        Resource::Dram => "DRAM",
        Resource::Latency => "latency",
        Resource::CpuOperators => "CPU time",
        Resource::Obstacles => "TFLite Micro",
        _ => "arena",
    }
}
