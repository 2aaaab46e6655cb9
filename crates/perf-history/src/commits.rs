//! A repository's commits, and which of them come before which.

use std::collections::HashMap;
use std::iter::successors;

use perf_report::Revision;

/// How many digits a stored id must have to stand for a hash.
const LEAST_DIGITS: usize = 7;

/// The commits of a repository.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commits {
    /// Each hash with the places of its parents, which come after it.
    nodes: Vec<(String, Vec<usize>)>,
    /// The places of the hashes that start alike.
    by_start: HashMap<String, Vec<usize>>,
    pub(crate) is_shallow: bool,
}

impl Commits {
    /// Reads what `git rev-list --date-order --parents` prints. A shallow clone lacks older commits.
    pub fn parse(rev_list: &str, is_shallow: bool) -> Self {
        let lines = || rev_list.lines().map(|line| line.split(' '));
        let places: HashMap<_, _> = lines().filter_map(|mut it| it.next()).zip(0..).collect();
        let mut commits = Self {
            is_shallow,
            ..Self::default()
        };
        for (place, mut hashes) in lines().enumerate() {
            let hash = hashes.next().unwrap_or_default();
            let parents = hashes.filter_map(|it| places.get(it).copied()).collect();
            let start = hash.get(..LEAST_DIGITS).unwrap_or(hash).to_owned();
            commits.by_start.entry(start).or_default().push(place);
            commits.nodes.push((hash.to_owned(), parents));
        }
        commits
    }

    /// The place of `commit`, which is greater for an older one.
    pub(crate) fn place(&self, commit: &str) -> Option<usize> {
        let places = self.by_start.get(commit.get(..LEAST_DIGITS)?)?;
        let is_it = |&place: &usize| Revision::is_same_commit(&self.nodes[place].0, commit);
        places.iter().copied().find(is_it)
    }

    /// For each place, whether it is `tip` or an ancestor of that.
    pub(crate) fn reached_from(&self, tip: usize) -> Vec<bool> {
        let mut is_reached = vec![false; self.nodes.len()];
        is_reached[tip] = true;
        for (place, (_, parents)) in self.nodes.iter().enumerate().skip(tip) {
            if is_reached[place] {
                parents.iter().for_each(|&it| is_reached[it] = true);
            }
        }
        is_reached
    }

    /// For each place, whether it is on one line of descent to `tip`. That follows first parents,
    /// except where it must leave them to pass through `via`, which is an ancestor.
    pub(crate) fn line(&self, tip: usize, via: Option<usize>) -> Vec<bool> {
        let mut leads_on = vec![false; self.nodes.len()];
        for place in (tip..via.map_or(0, |it| it + 1)).rev() {
            leads_on[place] =
                Some(place) == via || self.nodes[place].1.iter().any(|&it| leads_on[it]);
        }
        let next = |&place: &usize| {
            let parents = &self.nodes[place].1;
            (parents.iter().find(|&&it| leads_on[it]).or(parents.first())).copied()
        };
        let mut is_on_it = vec![false; self.nodes.len()];
        successors(Some(tip), next).for_each(|place| is_on_it[place] = true);
        is_on_it
    }
}
