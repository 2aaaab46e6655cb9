//! One target for several devices, and who limits it.

use std::fmt::{self, Display};

use itertools::Itertools;
use serde::Serialize;

use super::targets::FlagsOrError;
use crate::{Caveat, Common, Constraint, Device, NoTarget};

/// A line of the table names only this many devices, to stay readable. JSON has them all.
const MAX_NAMED: usize = 3;

/// The answer of `common`. It prints one argument a line.
#[derive(Clone, Debug, Serialize)]
pub struct FleetSummary<'a> {
    devices: Vec<Member<'a>>,
    constraints: &'a [Constraint],
    #[serde(flatten)]
    flags: FlagsOrError<'a>,
}

#[derive(Clone, Debug, Serialize)]
struct Member<'a> {
    file: &'a str,
    name: &'a str,
    warnings: Vec<&'a Caveat>,
}

impl<'a> FleetSummary<'a> {
    /// Describes `common`, which [`common_flags`](crate::common_flags) gave for `fleet`. `files`
    /// says where each device came from.
    pub fn new(
        files: &'a [String],
        fleet: &'a [Device],
        common: &'a Result<Common, NoTarget>,
    ) -> Self {
        let caveats = common.iter().flat_map(|it| &it.device_caveats);
        let mut caveats = caveats.map(|it| (it.0, &it.1)).into_group_map();
        let members = fleet.iter().enumerate().map(|(index, device)| Member {
            file: files.get(index).map_or("", String::as_str),
            name: &device.name,
            warnings: caveats.remove(&index).unwrap_or_default(),
        });
        Self {
            devices: members.collect(),
            constraints: common.as_ref().map_or(&[], |it| &it.constraints),
            flags: FlagsOrError::new(common.as_ref().map(|it| &it.flags)),
        }
    }

    /// A row for each capability and limit, with the devices that hold it down.
    pub fn table(&self) -> impl Display {
        let cells = |it: &Constraint| [it.code.into(), it.value.clone(), self.names(it)];
        let rows = self.constraints.iter().map(cells);
        plain_text::table(&["capability", "value", "limited by"], &[], rows)
    }

    fn names(&self, constraint: &Constraint) -> String {
        let members = (constraint.limited_by.iter()).filter_map(|&it| self.devices.get(it));
        let named = members.map(|it| format!("{} ({})", it.name, it.file));
        let named = named.take(MAX_NAMED).join(", ");
        match constraint.limited_by.len() {
            0 => "-".to_owned(),
            1..=MAX_NAMED => named,
            count => format!("{named} and {} more", count - MAX_NAMED),
        }
    }
}

impl Display for FleetSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.flags.fmt(f)
    }
}
