//! How calls are repeated and timed.

use crate::finding::Errors;
use crate::values::{boolean, integer};
use crate::{Backend, Code, Finding};

#[derive(clap::Args, Clone, Debug, PartialEq, Eq)]
pub(crate) struct TimingOptions {
    /// Time this many repeats of each call and report their mean [default: 3; 1 on npusim]
    #[arg(long, value_name = "N", value_parser = integer::parse)]
    run: Option<i128>,

    /// When profiling, make one untimed call first [default: true; always false on npusim]
    #[arg(long, value_name = "BOOL")]
    warmup: Option<String>,

    /// Profile the timed calls [default: true; always false on npusim]
    #[arg(long, value_name = "BOOL")]
    task_prof: Option<String>,

    /// From 1, all repeats must give the same bytes; 3 also checks across cases
    /// [default: 0; always 0 on npusim]
    #[arg(long, visible_alias = "dl", value_name = "0|1|2|3")]
    #[arg(value_parser = integer::up_to::<3>, verbatim_doc_comment)]
    deterministic_level: Option<u8>,
}

/// How calls are repeated and timed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The number of timed calls: at least one.
    pub repeats: u64,
    /// Whether an untimed call comes first, when profiling.
    pub warmup: bool,
    /// Whether the profiler is on.
    pub profile: bool,
    /// From 0 to 3, for `torch_npu.npu.set_deterministic_level`. Above 0, repeats must agree.
    pub deterministic_level: u8,
}

impl TimingOptions {
    pub(crate) fn resolve(&self, backend: Backend, errors: &mut Errors) -> Timing {
        let repeats = errors.read("--run", self.run, repeats);
        let warmup = boolean::read("--warmup", self.warmup.as_deref(), errors);
        let profile = boolean::read("--task-prof", self.task_prof.as_deref(), errors);
        if backend == Backend::Simulator {
            return Timing {
                repeats: repeats.unwrap_or(1),
                warmup: false,
                profile: false,
                deterministic_level: 0,
            };
        }
        Timing {
            repeats: repeats.unwrap_or(3),
            warmup: warmup.unwrap_or(true),
            profile: profile.unwrap_or(true),
            deterministic_level: self.deterministic_level.unwrap_or(0),
        }
    }
}

fn repeats(count: i128) -> Result<u64, Finding> {
    if count < 1 {
        return Err(Finding::expected(Code::NoRepeats, "at least 1", count));
    }
    integer::within(1..=u64::MAX)(count)
}
