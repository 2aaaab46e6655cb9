//! What each command of the `vulkan-target` tool answers. A summary prints as the command's text, and
//! serializes as its JSON document, less `schema_version`.

mod devices;
mod fleet;
mod targets;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{
    ApiVersion, BaselineGap, Caveat, DeviceType, Evidence, Mode, NoTarget, NoUri, Preset, Reason,
    Release, Uuid,
};

pub use devices::{ArchitectureSummary, DeviceList};
pub use fleet::FleetSummary;
pub use targets::{AuditSummary, FlagsSummary, UriSummary};

macro_rules! serialize_as_text {
    ($($type:ty),+) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}

serialize_as_text!(ApiVersion, BaselineGap, DeviceType, Evidence, Mode, Uuid);
serialize_as_text!(NoTarget, NoUri, Preset, Reason, Release);

impl Serialize for Caveat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("code", self.code())?;
        map.serialize_entry("message", &self.to_string())?;
        map.end()
    }
}
