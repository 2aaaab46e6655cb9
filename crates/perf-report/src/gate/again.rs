//! Letting a second run of some models overrule the failures of the first.

use foldhash::{HashMap, HashSet};

use super::{Finding, Status};
use crate::number::short;

/// The findings of both runs, in which a result `fails` only if it does in both.
pub(super) fn combine(
    first: Vec<Finding>,
    second: Vec<Finding>,
    fails: impl Fn(&Finding) -> bool,
) -> Vec<Finding> {
    let subject = |it: &Finding| Some((it.key.clone()?, it.metric.clone()));
    let seen: HashSet<_> = first.iter().filter_map(subject).collect();
    let keys: HashSet<_> = first.iter().filter_map(|it| it.key.clone()).collect();
    let (repeated, new): (Vec<_>, Vec<_>) = second.into_iter().partition(|it| {
        let is_of_known_key = it.key.as_ref().is_some_and(|key| keys.contains(key));
        subject(it).is_some_and(|it| seen.contains(&it))
            || (is_of_known_key && it.status == Status::Unchecked)
    });
    // Where a result comes twice in the second run, its failure counts.
    let mut again = HashMap::default();
    for finding in repeated.iter().filter(|it| it.status != Status::Unchecked) {
        let kept: &mut &Finding = again.entry(subject(finding)).or_insert(finding);
        if fails(finding) {
            *kept = finding;
        }
    }
    let revived: HashSet<_> = (repeated
        .iter()
        .chain(&new)
        .filter(|it| it.status.is_judged()))
    .filter_map(|it| it.key.clone())
    .collect();
    let settle = |finding: Finding| {
        let has_crashed = finding.status == Status::Invalid && finding.metric.is_none();
        if has_crashed
            && finding
                .key
                .as_ref()
                .is_some_and(|key| revived.contains(key))
        {
            return None;
        }
        Some(match again.get(&subject(&finding)) {
            Some(&second) if fails(&finding) && !fails(second) => {
                let was = finding
                    .value
                    .map_or("invalid".to_owned(), |it| short(it).to_string());
                let reason = format!("by the second run; the first was {was}");
                second.clone().because(second.status, reason)
            }
            _ => finding,
        })
    };
    let settled: Vec<_> = first.into_iter().filter_map(settle).collect();
    [settled, new].concat()
}
