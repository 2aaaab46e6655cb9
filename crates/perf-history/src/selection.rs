//! Which runs make a history, and in what order.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use perf_report::{Date, Revision};

use crate::{Commits, Error};

/// The names of a default branch, in the order of preference.
const TRUNKS: [&str; 2] = ["main", "master"];

/// Which runs to read: those that lead up to one commit. By default that is the newest one of the
/// main branch, which is `main`, `master`, or else the branch with the most runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// Only those on this branch.
    pub branch: Option<String>,
    /// Only those from the first whose commit starts so.
    pub since: Option<String>,
    /// Only those of this machine. Without it, each machine has series of its own.
    pub machine: Option<String>,
    /// What they lead up to.
    pub tip: Tip,
    /// What git knows. Without it, order comes from the runs' days, or else from their recording.
    pub commits: Option<Commits>,
}

/// The end of a history.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tip {
    /// The newest run of the main branch.
    #[default]
    Main,
    /// The newest run of this branch, or if it has none, of the main one.
    Branch(String),
    /// This revision, whose results are of this day. It need not be recorded.
    Revision(Revision, Option<Date>),
}

/// A row of the table `runs`.
#[derive(Clone)]
pub(crate) struct Run {
    pub(crate) id: i64,
    pub(crate) branch: String,
    pub(crate) commit: Arc<str>,
    pub(crate) machine: Arc<str>,
    pub(crate) day: Option<Date>,
}

impl Selection {
    /// Chooses among `runs`, which are in the order of recording. The oldest comes first.
    pub(crate) fn choose(&self, mut runs: Vec<Run>) -> Result<Vec<Run>, Error> {
        if let Some(machine) = self.machine.as_ref().filter(|_| !runs.is_empty()) {
            let known = runs.iter().map(|it| it.machine.to_string()).unique();
            let error = Error::NoMachine(machine.clone(), known.collect());
            runs.retain(|it| *it.machine == **machine);
            runs.first().ok_or(error)?;
        }
        if let Some(branch) = self.branch.as_ref().filter(|_| !runs.is_empty()) {
            runs.retain(|it| it.branch == *branch);
            runs.first().ok_or(Error::NoBranch(branch.clone()))?;
        }
        self.sort(&mut runs);
        let mut runs = self.lineage(runs);
        if let Some(since) = &self.since {
            let first = runs.iter().position(|it| it.commit.starts_with(since));
            runs.drain(..first.ok_or_else(|| Error::NoCommit(since.clone()))?);
        }
        Ok(runs)
    }

    fn place(&self, commit: &str) -> Option<usize> {
        self.commits.as_ref()?.place(commit)
    }

    /// A run with no day stays after those that were recorded before it. The runs that git knows
    /// then change places among themselves.
    fn sort(&self, runs: &mut [Run]) {
        let mut latest = None;
        for run in &mut *runs {
            latest = latest.max(run.day);
            run.day = run.day.or(latest);
        }
        runs.sort_by_key(|run| run.day);
        let place =
            |(slot, run): (usize, &Run)| Some((slot, (self.place(&run.commit)?, run.clone())));
        let (slots, mut known): (Vec<_>, Vec<_>) =
            runs.iter().enumerate().filter_map(place).unzip();
        known.sort_by_key(|&(place, _)| Reverse(place));
        for (slot, (_, run)) in slots.into_iter().zip(known) {
            runs[slot] = run;
        }
    }

    /// The ancestors of the tip. Where git cannot tell, those are the earlier runs on its own branch
    /// and on the main one.
    fn lineage(&self, mut runs: Vec<Run>) -> Vec<Run> {
        let trunk = trunk(&runs);
        let newest = |branch: &str| {
            let run = runs.iter().rfind(|it| it.branch == branch)?;
            Some((Revision::new(branch, &*run.commit), None))
        };
        let tip = match &self.tip {
            Tip::Main => newest(&trunk),
            Tip::Branch(branch) => newest(branch).or_else(|| newest(&trunk)),
            Tip::Revision(revision, day) => Some((revision.clone(), *day)),
        };
        let Some((tip, day)) = tip else {
            return runs;
        };
        let is_tip = |run: &Run| Revision::is_same_commit(&run.commit, &tip.commit);
        let is_in_line = |run: &Run| run.branch == trunk || run.branch == tip.branch || is_tip(run);
        let (Some(commits), Some(place)) = (&self.commits, self.place(&tip.commit)) else {
            runs.retain(|run| is_in_line(run) && (day.is_none() || run.day <= day || is_tip(run)));
            let end = runs.iter().rposition(is_tip);
            runs.truncate(end.map_or(usize::MAX, |it| it + 1));
            return runs;
        };
        let reached = commits.reached_from(place);
        // Runs of parallel branches are no sequence, so a merge is held to the main branch's side.
        let on_trunk = runs
            .iter()
            .filter(|it| it.branch == trunk && trunk != Revision::DETACHED);
        let places = on_trunk.filter_map(|it| commits.place(&it.commit));
        let line = commits.line(place, places.filter(|&it| it != place && reached[it]).min());
        let is_ancestor = |run: &Run| commits.place(&run.commit).is_some_and(|it| line[it]);
        // A shallow clone lacks older commits, and a store may name its runs otherwise than git does.
        let is_known = |run: &Run| !is_tip(run) && commits.place(&run.commit).is_some();
        let has_unknown_past = commits.is_shallow || !runs.iter().any(is_known);
        let mut is_past = has_unknown_past;
        runs.retain(|run| {
            is_past &= !is_ancestor(run);
            is_ancestor(run) || (is_past && is_in_line(run))
        });
        runs
    }
}

fn trunk(runs: &[Run]) -> String {
    let counts = runs.iter().counts_by(|it| &*it.branch);
    let named = TRUNKS.into_iter().find(|it| counts.contains_key(it));
    let busiest = counts.iter().max_by_key(|&(&name, count)| (count, name));
    (named.or(busiest.map(|it| *it.0)).unwrap_or_default()).to_owned()
}
