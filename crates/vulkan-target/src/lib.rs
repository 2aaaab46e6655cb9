#![doc = include_str!("../README.md")]

mod architecture;
mod baseline;
mod classify;
mod device;
mod iree;
mod names;
mod ranking;
mod report;
mod selector;
#[cfg(feature = "serde")]
pub mod summary;
mod target;
mod vendor;

pub use architecture::Architecture;
pub use baseline::{BaselineGap, baseline_gaps};
pub use classify::{Classification, Evidence, UnknownDevice, classify};
pub use device::{
    ApiVersion, Device, DeviceType, Driver, Feature, Limits, MatrixShape, Os, Subgroup,
    SubgroupOperation, Uuid, Value,
};
pub use iree::{
    Caveat, Common, Flags, Mode, NarrowType, NoTarget, NoUri, Release, auto_flags, common_flags,
    common_flags_without, cuda_target, device_uri, exact_flags, legacy_flags, preset_flags,
    rocm_target,
};
pub use names::ParseError;
pub use ranking::{Choice, NoChoice, Reason, choose};
pub use report::{ReportError, ReportErrorKind, read_report, write_report};
pub use selector::Selector;
pub use target::{Audit, Constraint, NoAudit, Overclaim, Preset, audit};
pub use vendor::parse_ids;
