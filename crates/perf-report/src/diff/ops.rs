//! The ops that account for the difference between two profiles.

use std::collections::BTreeMap;

use crate::direction::Direction;
use crate::gate::Status;
use crate::ops::{DeviceRule, Profile, Times};

use super::Comparison;

/// Two profiles side by side.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OpsDiff {
    /// The rule by which the new profile was read.
    pub rule: DeviceRule,
    /// How the total kernel time stands: a pass, a regression, an improvement, or invalid if a side
    /// has none.
    pub status: Status,
    /// The old total.
    pub old: Times,
    /// The new total.
    pub new: Times,
    /// Every name, the one whose kernel time moved most first.
    pub ops: Vec<OpDifference>,
}

/// The ops of one name in two profiles. A side that has none has a count of 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OpDifference {
    /// Their `OP CODE`.
    pub name: String,
    /// In the old profile.
    pub old: Times,
    /// In the new one.
    pub new: Times,
}

impl OpDifference {
    /// The rise in kernel time.
    pub fn change_ns(&self) -> f64 {
        self.new.kernel_ns - self.old.kernel_ns
    }
}

impl OpsDiff {
    /// The rise in total kernel time.
    pub fn change_ns(&self) -> f64 {
        self.new.kernel_ns - self.old.kernel_ns
    }

    /// The share of that rise which is down to `op`. It is negative if `op` went the other way.
    pub fn share(&self, op: &OpDifference) -> Option<f64> {
        Some(op.change_ns() / self.change_ns() + 0.0).filter(|share| share.is_finite())
    }
}

impl Comparison {
    /// Compares the kernel time of two profiles.
    pub fn profiles(&self, old: &Profile, new: &Profile) -> OpsDiff {
        let mut sides = BTreeMap::<&str, [Times; 2]>::new();
        for (side, profile) in [old, new].into_iter().enumerate() {
            for op in &profile.ops {
                sides.entry(&op.name).or_default()[side] = op.times;
            }
        }
        let ops = sides.into_iter().map(|(name, [old, new])| OpDifference {
            name: name.to_owned(),
            old,
            new,
        });
        let mut ops: Vec<_> = ops.collect();
        ops.sort_by(|a, b| b.change_ns().abs().total_cmp(&a.change_ns().abs()));
        let (old_ns, new_ns) = (old.times.kernel_ns, new.times.kernel_ns);
        OpsDiff {
            rule: new.rule,
            status: if old_ns > 0.0 && new_ns > 0.0 {
                self.status(old_ns, new_ns, Some(Direction::Lower))
            } else {
                Status::Invalid
            },
            old: old.times,
            new: new.times,
            ops,
        }
    }
}
