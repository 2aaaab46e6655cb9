//! The columns of each kind of result.

use super::cell::Cell::{self, Empty, Number, Word};
use crate::diff::{Difference, OpsDiff};
use crate::gate::{Finding, Status};
use crate::history::Change;
use crate::ops::{OpTotal, Profile};
use crate::row::Key;

/// The results behind a table. Their cells take many times the room, and so are never kept.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Rows {
    Findings(Vec<Finding>),
    Differences(Vec<Difference>),
    Ops(Profile),
    OpDifferences(OpsDiff),
    /// Each change, after the name of its series.
    Changes(Vec<(String, Change)>),
}

impl Rows {
    /// The names of the columns, joined by commas.
    pub(super) fn header(&self) -> &'static str {
        match self {
            Self::Findings(_) => {
                "status,model,setting,batch,metric,value,lower,upper,change,basis,note"
            }
            Self::Differences(_) => "status,model,setting,batch,metric,old,new,unit,change,p_value",
            Self::Ops(_) => "op,count,kernel_ns,percent,fw_ns,brisc_ns,gap_ns",
            Self::OpDifferences(_) => "op,old_count,new_count,old_ns,new_ns,change_ns,share",
            Self::Changes(_) => "series,index,commit,before,after,change,status",
        }
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Vec<Cell<'_>>> + Clone {
        let count = match self {
            Self::Findings(findings) => findings.len(),
            Self::Differences(differences) => differences.len(),
            Self::Ops(profile) => profile.ops.len(),
            Self::OpDifferences(diff) => diff.ops.len(),
            Self::Changes(changes) => changes.len(),
        };
        (0..count).map(move |index| match self {
            Self::Findings(findings) => finding(&findings[index]),
            Self::Differences(differences) => difference(&differences[index]),
            Self::Ops(profile) => op(profile, index),
            Self::OpDifferences(diff) => op_difference(diff, index),
            Self::Changes(changes) => change(&changes[index]),
        })
    }
}

fn finding(finding: &Finding) -> Vec<Cell<'_>> {
    let (key, limits) = (finding.key.as_ref(), finding.limits);
    let note = match (&finding.origin, finding.reason.as_deref()) {
        (Some(origin), Some(reason)) if finding.status == Status::Invalid => {
            Cell::text(format!("{origin}: {reason}"))
        }
        (_, reason) => reason.map_or(Empty, Cell::text),
    };
    vec![
        Word(finding.status.into()),
        Cell::text(key.map_or("", Key::model)),
        Cell::text(key.map_or("", Key::setting)),
        Cell::number(key.and_then(Key::batch).map(|batch| batch as f64)),
        finding.metric.as_ref().map_or(Empty, Cell::Metric),
        Cell::number(finding.value),
        Cell::number(limits.and_then(|limits| limits.lower)),
        Cell::number(limits.and_then(|limits| limits.upper)),
        Cell::share(finding.change()),
        limits.map_or(Empty, |limits| Word(limits.basis.into())),
        note,
    ]
}

fn difference(difference: &Difference) -> Vec<Cell<'_>> {
    vec![
        Word(difference.status.into()),
        Cell::text(difference.key.model()),
        Cell::text(difference.key.setting()),
        Cell::number(difference.key.batch().map(|batch| batch as f64)),
        Cell::Metric(&difference.metric),
        Cell::number(difference.old),
        Cell::number(difference.new),
        Cell::text(difference.metric.unit()),
        Cell::share(difference.change()),
        Cell::number(difference.p_value),
    ]
}

fn op(profile: &Profile, index: usize) -> Vec<Cell<'_>> {
    let OpTotal { name, times, .. } = &profile.ops[index];
    let share = Some(times.kernel_ns / profile.times.kernel_ns).filter(|it| it.is_finite());
    vec![
        Cell::text(name),
        Number(times.count as f64),
        Number(times.kernel_ns),
        Cell::number(share.map(|share| (share * 1e3).round() / 10.0)),
        Number(times.fw_ns),
        Number(times.brisc_ns),
        Number(times.gap_ns),
    ]
}

fn op_difference(diff: &OpsDiff, index: usize) -> Vec<Cell<'_>> {
    let op = &diff.ops[index];
    vec![
        Cell::text(&op.name),
        Number(op.old.count as f64),
        Number(op.new.count as f64),
        Number(op.old.kernel_ns),
        Number(op.new.kernel_ns),
        Number(op.change_ns()),
        Cell::share(diff.share(op)),
    ]
}

fn change((series, change): &(String, Change)) -> Vec<Cell<'_>> {
    vec![
        Cell::text(series),
        Number(change.index as f64),
        Cell::text(&change.commit),
        Number(change.before),
        Number(change.after),
        Cell::share(Some(change.share())),
        Word(change.status.into()),
    ]
}
