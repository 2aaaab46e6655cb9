//! What the name of a column means.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use itertools::iproduct;

use crate::error::{Error, excerpt};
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

/// Every column that tt-metal can write, by the [`letters`] of its name.
static KNOWN: LazyLock<HashMap<String, Column>> = LazyLock::new(|| {
    let numbers = iproduct!(Metric::known(), Role::ALL);
    let numbers = numbers.map(|(metric, role)| Column::Number(role, metric));
    let columns = Column::KEY.into_iter().chain(numbers);
    columns.map(|c| (letters(&c.to_string()), c)).collect()
});

/// The letters and digits of `name`, in lower case.
pub(crate) fn letters(name: &str) -> String {
    name.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

impl Role {
    /// Every role, in the order of the columns.
    pub(crate) const ALL: [Self; 4] = [Self::Measured, Self::Lower, Self::Upper, Self::Expected];

    /// The role whose words `start` is a slip of the pen for. `start` holds only [`letters`].
    pub(crate) fn resembling(start: &str) -> Option<Self> {
        // No role's words are near so long, and comparing takes time for each letter.
        if start.len() > 64 {
            return None;
        }
        let slips = |(role, name): &(Self, &str)| {
            let name = letters(name);
            let slips = strsim::osa_distance(start, &name);
            (!name.is_empty() && slips <= name.len() / 4).then_some((slips, *role))
        };
        let nearest = ROLES
            .iter()
            .filter_map(slips)
            .min_by_key(|&(slips, _)| slips);
        nearest.map(|(_, role)| role)
    }
}

impl Column {
    /// The columns that every table starts with.
    pub(crate) const KEY: [Self; 3] = [Self::Model, Self::Setting, Self::Batch];

    /// The column called `name`. Only the empty name has none.
    ///
    /// Letters and digits alone tell tt-metal's columns apart. If a threshold with an odd space or
    /// bracket in its name passed for a metric of the test's own, its row would have no target.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let column = lookup(KEYS, name).or_else(|| {
            let (role, metric) = split_name(ROLES, name)?;
            (!metric.is_empty()).then(|| Self::Number(role, Metric::named(metric)))
        })?;
        Some(match column {
            Self::Number(_, Metric::Other { .. }) => {
                KNOWN.get(&letters(name)).cloned().unwrap_or(column)
            }
            _ => column,
        })
    }

    /// Whether `name` is that of a column of the key. It is asked of every cell above a header.
    pub(crate) fn is_key(name: &str) -> bool {
        KEYS.iter()
            .any(|(_, key)| csv_dialect::same_name(name, key))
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

impl FromStr for Metric {
    type Err = Error;

    /// Refuses the names of the columns that hold a key, a threshold or an expected value.
    fn from_str(text: &str) -> Result<Self, Error> {
        match Column::named(text.trim()) {
            Some(Column::Number(Role::Measured, metric)) if !text.contains(['\r', '\n']) => {
                Ok(metric)
            }
            _ => Err(Error::expected("the name of a metric", excerpt(text))),
        }
    }
}
