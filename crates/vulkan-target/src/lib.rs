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
mod vendor;

pub use architecture::Architecture;
pub use baseline::{BaselineGap, baseline_gaps};
pub use classify::{Classification, Evidence, UnknownDevice, classify};
pub use device::{
    ApiVersion, Device, DeviceType, Driver, Feature, Limits, Os, Subgroup, SubgroupOperation, Uuid,
    Value,
};
pub use iree::{Caveat, Flags, NoTarget, Release, legacy_flags, preset_flags};
pub use names::ParseError;
pub use ranking::{Choice, NoChoice, Reason, choose};
pub use report::{ReportError, ReportErrorKind, read_report};
pub use selector::Selector;
pub use vendor::parse_ids;
