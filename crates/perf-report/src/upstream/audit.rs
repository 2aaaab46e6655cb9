//! Where the scripts' verdict parts from a sound one.

use std::collections::{BTreeMap, HashMap};

use super::{Check, Miss};
use crate::error::Error;
use crate::gate::{Finding, Outcome, Status, Verdict};

/// The line of a shard that the scripts take.
const SHARD_LINE: usize = 2;

/// A warning for each way in which `sound`, a verdict on the same files, differs from `check`.
///
/// `shards` gives the name of the shard behind each line of the report. It is `None` if `sound` is
/// a verdict on the report itself.
pub fn disagreements(
    check: &Check,
    sound: &Verdict,
    shards: Option<&BTreeMap<usize, String>>,
) -> Vec<String> {
    let lines: HashMap<&str, usize> = shards
        .into_iter()
        .flatten()
        .map(|(&line, name)| (&**name, line))
        .collect();
    let line_in_report = |finding: &Finding| {
        let origin = finding.origin.as_ref()?;
        match shards {
            Some(_) => lines
                .get(&*origin.file)
                .copied()
                .filter(|_| origin.line <= Some(SHARD_LINE)),
            None => origin.line,
        }
    };
    let mut unmatched = statuses(check);
    let judged = unmatched.clone();
    let mut warnings = sound.warnings.clone();
    // The gravest finding of a row comes first, and speaks for it.
    for finding in &sound.findings {
        let line = line_in_report(finding);
        let theirs = line.and_then(|line| unmatched.remove(&line));
        let is_spoken_for = theirs.is_none() && line.is_some_and(|line| judged.contains_key(&line));
        let is_moot = theirs.is_none() && finding.status == Status::Pass && check.error.is_some();
        if theirs != Some(finding.status) && !is_spoken_for && !is_moot {
            warnings.push(disagreement(finding, theirs));
        }
    }
    for name in unmatched.keys().filter_map(|line| shards?.get(line)) {
        let problem = "is merged, but `perf-report check` finds no result there";
        warnings.push(format!("{name:?} {problem}"));
    }
    warnings.extend(sound.duplicates.iter().map(ToString::to_string));
    if check.passed() != (sound.outcome() == Outcome::Passed) {
        warnings.push(format!(
            "`perf-report check` would end otherwise ({})",
            sound.summary()
        ));
    }
    warnings
}

/// What the script makes of each line that it reaches.
fn statuses(check: &Check) -> BTreeMap<usize, Status> {
    let mut statuses = BTreeMap::from_iter(check.lines.iter().map(|&line| (line, Status::Pass)));
    for failure in &check.failures {
        let status = match failure.miss {
            Miss::TooSlow => Status::Regression,
            Miss::TooFast => Status::Improvement,
        };
        statuses.insert(failure.line, status);
    }
    if let Some(line) = check.error.as_ref().and_then(Error::line) {
        statuses.insert(line, Status::Invalid);
    }
    statuses
}

fn disagreement(finding: &Finding, theirs: Option<Status>) -> String {
    let place = finding.origin.as_ref().map(ToString::to_string);
    let (place, ours) = (place.unwrap_or_default(), finding.status);
    let theirs = theirs.map_or("not checked", Into::into);
    format!("{place}: {theirs} here, but {ours} for `perf-report check`: {finding}")
}
