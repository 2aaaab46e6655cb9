//! Which cases run.

use std::ops::RangeInclusive;

use crate::Priorities;
use crate::finding::Errors;
use crate::values::{integer, list, ranges};

#[derive(clap::Args, Clone, Debug, PartialEq, Eq)]
pub(crate) struct SelectionOptions {
    /// Run only the cases with these exact names, in this order
    #[arg(short, long, value_name = "NAMES")]
    testcase: Option<String>,

    /// Run only these rows, counted from 0, such as 0,2,5-7; in this order unless -t sets one
    #[arg(long, visible_alias = "ti", value_name = "ROWS")]
    testcase_index: Option<String>,

    /// Run a random sample of this many of the cases that the other filters leave
    #[arg(long, visible_alias = "tc", value_name = "N", value_parser = integer::parse)]
    testcase_count: Option<i128>,

    /// Run only the cases whose api_name is one of these, such as torch.add,torch.mul
    #[arg(long, visible_alias = "op", value_name = "APIS")]
    operator: Option<String>,

    /// Leave out the cases whose api_name is one of these
    #[arg(long, visible_alias = "no-op", value_name = "APIS")]
    exclude_operator: Option<String>,

    /// Run only these priorities, such as 1,3-5; 2- is 2 and above, and -3 is 3 and below
    #[arg(long, value_name = "RANGES")]
    priority: Option<String>,

    /// With `fail`, run again the rows of the result file that did not pass
    #[arg(long, value_name = "TARGETS")]
    rerun: Option<String>,
}

/// Which cases run. An empty list filters nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// Case names, in running order.
    pub names: Vec<String>,
    /// Data rows, counted from 0, in the order given. They hold at most 1,048,576 rows together.
    pub indexes: Vec<RangeInclusive<u64>>,
    /// The size of a random sample of what the other filters leave.
    pub sample: Option<u64>,
    /// The APIs to run.
    pub operators: Vec<String>,
    /// The APIs to leave out.
    pub excluded_operators: Vec<String>,
    /// The priorities to run.
    pub priorities: Vec<Priorities>,
    /// Which earlier results to run again, in lower case.
    pub rerun: Vec<String>,
}

impl SelectionOptions {
    pub(crate) fn resolve(&self, errors: &mut Errors) -> Selection {
        let (indexes, count) = (self.testcase_index.as_deref(), self.testcase_count);
        let indexes = errors.read("--testcase-index", indexes, ranges::rows);
        let priorities = errors.read("--priority", self.priority.as_deref(), ranges::priorities);
        Selection {
            names: list::owned(self.testcase.as_deref()),
            indexes: indexes.unwrap_or_default(),
            sample: errors.read("--testcase-count", count, integer::within(0..=u64::MAX)),
            operators: list::owned(self.operator.as_deref()),
            excluded_operators: list::owned(self.exclude_operator.as_deref()),
            priorities: priorities.unwrap_or_default(),
            rerun: list::owned(self.rerun.as_deref().map(str::to_lowercase).as_deref()),
        }
    }
}
