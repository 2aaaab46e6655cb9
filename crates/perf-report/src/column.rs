//! What the name of a column means.

use std::fmt;

use crate::metric::{Metric, Names, lookup, name_of, split_name};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Column {
    Model,
    Setting,
    Batch,
    Number(Role, Metric),
}

/// Which of a measurement's numbers a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Measured,
    Lower,
    Upper,
    Expected,
}

const KEYS: &Names<Column> = &[
    (Column::Model, "Model"),
    (Column::Setting, "Setting"),
    (Column::Batch, "Batch"),
];

const ROLES: &Names<Role> = &[
    (Role::Lower, "Lower Threshold "),
    (Role::Upper, "Upper Threshold "),
    (Role::Expected, "Expected "),
    (Role::Measured, ""),
];

impl Role {
    /// In the order of their columns.
    pub(crate) const ALL: [Self; 4] = [Self::Measured, Self::Lower, Self::Upper, Self::Expected];
}

impl Column {
    /// The columns that every table starts with.
    pub(crate) const KEY: [Self; 3] = [Self::Model, Self::Setting, Self::Batch];

    /// The column called `name`, in any letter case. Only the empty name has none.
    pub(crate) fn named(name: &str) -> Option<Self> {
        lookup(KEYS, name).or_else(|| {
            let (role, metric) = split_name(ROLES, name)?;
            (!metric.is_empty()).then(|| Self::Number(role, Metric::named(metric)))
        })
    }

    /// The name in a report, which differs from that in a shard by one capital letter.
    pub(crate) fn name_in_report(&self) -> String {
        match self {
            Self::Number(_, Metric::Throughput | Metric::CpuThroughput) => {
                self.to_string().replace("batch", "Batch")
            }
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(role, metric) => write!(f, "{}{metric}", name_of(ROLES, role)),
            key => f.write_str(name_of(KEYS, key)),
        }
    }
}
