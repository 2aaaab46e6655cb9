//! What a preset claims and a device lacks.

use std::fmt;

/// One thing that a preset claims and a device lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Overclaim {
    /// A stable name, such as `fp16` or `shared_memory`.
    pub code: &'static str,
    /// The preset's value: `yes`, `166912` or `1024x1024x1024`.
    pub claimed: String,
    /// The device's.
    pub offered: String,
}

impl Overclaim {
    pub(crate) const SUBGROUP_SIZE: &str = "subgroup_size";

    pub(super) fn new(code: &'static str, claimed: impl ToString, offered: impl ToString) -> Self {
        Self {
            code,
            claimed: claimed.to_string(),
            offered: offered.to_string(),
        }
    }

    pub(super) fn lacks(code: &'static str) -> Self {
        Self::new(code, "yes", "no")
    }
}

impl fmt::Display for Overclaim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.offered.as_str() {
            "no" => f.write_str(self.code),
            offered => write!(f, "{} {} (it has {offered})", self.code, self.claimed),
        }
    }
}
