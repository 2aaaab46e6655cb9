//! The ops that account for the difference between two profiles.

use std::collections::{BTreeMap, BTreeSet};

use crate::direction::Direction;
use crate::error::{excerpt, some_of};
use crate::gate::Status;
use crate::ops::{DeviceRule, OpTotal, Profile, Times};

use super::Comparison;

/// Two profiles side by side.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OpsDiff {
    /// The rule by which the new profile was read.
    pub rule: DeviceRule,
    /// The gravest of what the kernel time and the other figures say. It is invalid if a side has no
    /// kernel time, or an op has lost its times.
    pub status: Status,
    /// The old total.
    pub old: Times,
    /// The new total.
    pub new: Times,
    /// Every name, the one whose kernel time moved most first.
    pub ops: Vec<OpDifference>,
    /// Whether a side is of one replay of each of its traces.
    pub is_replay: bool,
    /// The other figures that were judged.
    pub figures: Vec<FigureDifference>,
    /// The names of the ops that lack times on one side.
    pub lost: Vec<String>,
}

/// A time other than the total kernel time, in two profiles.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct FigureDifference {
    /// `slowest device` or `elapsed`; or for the ops outside traces, one of those or `kernel` after
    /// `untraced`.
    pub name: String,
    /// How it stands.
    pub status: Status,
    /// In the old profile.
    pub old_ns: f64,
    /// In the new one.
    pub new_ns: f64,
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
    /// Why it is invalid, if it is.
    pub fn fault(&self) -> Option<String> {
        let lost = some_of(self.lost.iter().map(excerpt), 10);
        (self.status == Status::Invalid).then(|| match self.old.kernel_ns.min(self.new.kernel_ns) > 0.0 {
            true => format!("expected times for the same ops in both files, found some lost for {lost}"),
            false => format!("expected kernel time in both files, found none in one or both; ops that lost theirs: {lost}"),
        })
    }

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
    /// Compares the kernel time of two profiles, that of their slowest device, and the elapsed time.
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
        let (mut figures, mut lost) = (self.figures("", old, new), lost_ops(old, new));
        if let (Some(old), Some(new)) = (&old.untraced, &new.untraced) {
            let [old_ns, new_ns] = [old, new].map(|it| Some(it.times.kernel_ns));
            figures.extend(self.figure("untraced kernel".into(), old_ns, new_ns));
            figures.extend(self.figures("untraced ", old, new));
            lost.append(&mut lost_ops(old, new));
        }
        let status = match old_ns > 0.0 && new_ns > 0.0 && lost.is_empty() {
            true => self.status(old_ns, new_ns, Some(Direction::Lower)),
            false => Status::Invalid,
        };
        OpsDiff {
            rule: new.rule,
            status: figures.iter().map(|it| it.status).fold(status, Status::min),
            old: old.times,
            new: new.times,
            ops,
            is_replay: old.is_replay || new.is_replay,
            figures,
            lost: lost.into_iter().map(str::to_owned).collect(),
        }
    }

    /// On one device, or under that rule, the slowest device's time is the kernel time itself.
    fn figures(&self, prefix: &str, old: &Profile, new: &Profile) -> Vec<FigureDifference> {
        let differs = old.devices.max(new.devices) > 1 && new.rule == DeviceRule::Sum;
        let slowest = (
            "slowest device",
            old.slowest_ns.filter(|_| differs),
            new.slowest_ns,
        );
        [slowest, ("elapsed", old.elapsed_ns, new.elapsed_ns)]
            .into_iter()
            .filter_map(|(name, old, new)| self.figure(format!("{prefix}{name}"), old, new))
            .collect()
    }

    fn figure(&self, name: String, old: Option<f64>, new: Option<f64>) -> Option<FigureDifference> {
        let (old_ns, new_ns) = (old?, new?);
        Some(FigureDifference {
            name,
            status: self.status(old_ns, new_ns, Some(Direction::Lower)),
            old_ns,
            new_ns,
        })
    }
}

/// The ops that ran with times on one side, and wholly or partly without on the other, and those
/// that are new and lack some.
fn lost_ops<'a>(old: &Profile, new: &'a Profile) -> BTreeSet<&'a str> {
    let old: BTreeMap<_, _> = old.ops.iter().map(|op| (&op.name, op)).collect();
    let is_timed = |op: &OpTotal| op.times.kernel_ns > 0.0;
    let is_lost = |new: &&OpTotal| match old.get(&new.name) {
        Some(old) if is_timed(old) && is_timed(new) => old.untimed != new.untimed,
        Some(old) => is_timed(old) != is_timed(new),
        None => new.untimed > 0,
    };
    new.ops.iter().filter(is_lost).map(|op| &*op.name).collect()
}
