//! The names that two sequences have in common, in time that grows as their length does.
//!
//! This is Myers' search for the fewest names to skip, but it looks only so far ahead, keeps the
//! first half of its best path, and starts again from there. It runs forwards only, so a sequence
//! that repeats itself stays in step with the same repetition on the other side.

use std::cmp::Reverse;

/// The most names that one search skips. The result is exact if the sequences differ by no more.
const LOOKAHEAD: usize = 512;

/// A place in each of two sequences.
type Pair = (usize, usize);

/// The places of the names that match, in order. Each name is less than `name_count`.
pub(super) fn align(left: &[u32], right: &[u32], name_count: usize) -> Vec<Pair> {
    let (left_places, left_names) = shared(left, right, name_count);
    let (right_places, right_names) = shared(right, left, name_count);
    let mut pairs = matches(&left_names, &right_names);
    for (left, right) in &mut pairs {
        (*left, *right) = (left_places[*left], right_places[*right]);
    }
    pairs
}

/// The places and the names of those in `own` that `other` has too.
fn shared(own: &[u32], other: &[u32], name_count: usize) -> (Vec<usize>, Vec<u32>) {
    let mut is_shared = vec![false; name_count];
    for &name in other {
        is_shared[name as usize] = true;
    }
    let names = own.iter().copied().enumerate();
    names.filter(|&(_, name)| is_shared[name as usize]).unzip()
}

/// Matching both ends first gets past one stretch of extra names, however long it is.
fn matches(left: &[u32], right: &[u32]) -> Vec<Pair> {
    let head = equal_count(left.iter(), right.iter());
    let tail = equal_count(left[head..].iter().rev(), right[head..].iter().rev());
    let (left_end, right_end) = (left.len() - tail, right.len() - tail);

    let mut pairs: Vec<_> = (0..head).zip(0..head).collect();
    let (mut x, mut y) = (head, head);
    while x < left_end && y < right_end {
        let mut matched = 0;
        let (left_start, right_start) = (x, y);
        for step in Search::run(&left[x..left_end], &right[y..right_end]).path() {
            let (from_x, from_y) = (left_start + step.left, right_start + step.right);
            let place = |matched| (from_x + matched, from_y + matched);
            pairs.extend((matched..step.matched).map(place));
            matched = step.matched;
            (x, y) = place(matched);
        }
    }
    pairs.extend((left_end..left.len()).zip(right_end..));
    pairs
}

fn equal_count<'a>(
    left: impl Iterator<Item = &'a u32>,
    right: impl Iterator<Item = &'a u32>,
) -> usize {
    left.zip(right).take_while(|(a, b)| a == b).count()
}

/// How many names a path has skipped on each side, and how many it has matched.
struct Step {
    left: usize,
    right: usize,
    matched: usize,
}

struct Search {
    /// The most matches, by the skips in all and then by those on the left.
    matched: Vec<Vec<usize>>,
    /// The skips on the left of the best path.
    best: usize,
    is_complete: bool,
}

impl Search {
    fn run(left: &[u32], right: &[u32]) -> Self {
        let mut matched = vec![vec![equal_count(left.iter(), right.iter())]];
        loop {
            let skips = matched.len() - 1;
            let last = &matched[skips];
            // Of paths that match as much, the best leaves as many names on either side.
            let imbalance = |own: usize| (left.len() + skips - own).abs_diff(right.len() + own);
            let is_at_end = |&own: &usize| {
                own + last[own] >= left.len() && skips - own + last[own] >= right.len()
            };
            let end = (0..=skips).find(is_at_end);
            if end.is_some() || skips == LOOKAHEAD {
                let furthest =
                    || (0..=skips).max_by_key(|&own| (last[own], Reverse(imbalance(own))));
                return Self {
                    best: end.or_else(furthest).unwrap_or(0),
                    is_complete: end.is_some(),
                    matched,
                };
            }
            let extend = |own: usize| {
                let before = last[Self::source(last, own)];
                let (x, y) = (own + before, skips + 1 - own + before);
                before + equal_count(left.iter().skip(x), right.iter().skip(y))
            };
            let next = (0..=skips + 1).map(extend).collect();
            matched.push(next);
        }
    }

    /// Which path of `last` leads to the one with so many skips on the `left`.
    fn source(last: &[usize], left: usize) -> usize {
        let skipped_left = left == last.len() || (left > 0 && last[left - 1] > last[left]);
        left - usize::from(skipped_left)
    }

    /// As much of the best path as can be trusted, from its start.
    fn path(self) -> impl Iterator<Item = Step> {
        let (mut steps, mut left) = (Vec::new(), self.best);
        for (skips, row) in self.matched.iter().enumerate().rev() {
            steps.push(Step {
                left,
                right: skips - left,
                matched: row[left],
            });
            if skips > 0 {
                left = Self::source(&self.matched[skips - 1], left);
            }
        }
        let trusted = if self.is_complete {
            steps.len()
        } else {
            steps.len() / 2
        };
        steps.into_iter().rev().take(trusted)
    }
}
