//! The serialized forms. Their keys are stable, and do not follow the Rust names.

use std::ops::RangeInclusive;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::legs::Value;
use crate::{CoreLimit, Explanation, Fill, Machine, Priorities, Scope, Switches};

/// Serializes a map whose values differ in type.
macro_rules! map {
    ($serializer:expr, { $($key:literal: $value:expr,)+ }) => {{
        let mut map = $serializer.serialize_map(Some([$($key),+].len()))?;
        $(map.serialize_entry($key, &$value)?;)+
        map.end()
    }};
}

impl Serialize for Switches {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            files,
            selection,
            execution,
            checking,
            data,
            timing,
            machine,
            simulator,
            extras: _,
            warnings: _,
        } = self;
        map!(serializer, {
            "input": files.input,
            "sheet": files.sheet,
            "output": files.output,
            "append": files.append,
            "progress_output": files.progress_output,
            "config": files.config,

            "testcases": selection.names,
            "indexes": Expanded(&selection.indexes),
            "testcase_count": selection.sample,
            "operators": selection.operators,
            "excluded_operators": selection.excluded_operators,
            "priorities": selection.priorities,
            "rerun": selection.rerun,

            "legs": execution.legs,
            "backend": execution.backend,
            "binary": execution.reuse_binaries,
            "fullgraph": u8::from(execution.fullgraph),
            "super_kernel": execution.super_kernel,
            "core_limit": execution.core_limit,

            "compare": checking.compare,
            "golden_mode": checking.golden_mode,
            "input_dist": checking.input_distribution,
            "seed": checking.seed,
            "validate": checking.validate_only,
            "plugins": checking.plugins,
            "provider": checking.provider,

            "dump": data.dump,
            "dump_format": data.dump_format,
            "dump_on_fail": data.dump_on_fail,
            "manual_data_dirs": data.folders,
            "no_prof": data.prepare_only,

            "run": timing.repeats,
            "warmup": timing.warmup,
            "task_prof": timing.profile,
            "deterministic_level": timing.deterministic_level,

            "device_count": machine.devices.count,
            "device_blacklist": machine.devices.blacklist,
            "process_count": machine.workers,
            "proc_timeout": machine.timeout.as_secs(),
            "proc_no_reuse": !machine.reuse_workers,
            "no_memory_check": !machine.check_memory,
            "platform": machine.platform.as_deref().unwrap_or(Machine::DETECTED),
            "clear_ub": machine.clear_ub,
            "clear_l1": machine.clear_l1,
            "clear_l0": machine.clear_l0,

            "sim_soc": simulator.soc,
            "sim_cores": simulator.cores,
            "sim_obj": simulator.object,
            "sim_output": simulator.output,
            "sim_report": simulator.report,
        })
    }
}

/// Ranges as the list of their members, which is never held in memory.
struct Expanded<'a>(&'a [RangeInclusive<u64>]);

impl Serialize for Expanded<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().cloned().flatten())
    }
}

impl Serialize for Priorities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.low, self.high).serialize(serializer)
    }
}

impl Serialize for CoreLimit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.ai(), self.vector()).serialize(serializer)
    }
}

impl Serialize for Fill {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // As text, because JSON has no `nan` or `inf`.
        (self.dtype, self.value.to_string()).serialize(serializer)
    }
}

/// Serializes each type as the name that it prints as.
macro_rules! by_name {
    ($($type:ident)+) => {$(
        impl Serialize for crate::$type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}

by_name!(Backend Code CompareMethod CompileBackend DumpFormat DumpItem);
by_name!(FillType GoldenMode InputDistribution Leg Runtime);

impl Serialize for Explanation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        map!(serializer, {
            "arguments": self.typed.args(),
            "switches": self.switches,
            "warnings": self.switches.warnings,
            "legs": self.switches.execution.leg_settings(),
        })
    }
}

impl Serialize for Scope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let name = self.function();
        match self {
            Self::LimitCoreNum(limit) => map!(serializer, { "name": name, "core_limit": limit, }),
            Self::TorchairSuperKernel | Self::NpuSuperKernel => map!(serializer, { "name": name, }),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(on) => on.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Entry(key, value) => serializer.collect_map([(key, value)]),
        }
    }
}
