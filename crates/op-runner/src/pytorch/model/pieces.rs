//! Ways to cut a model's operators into pieces.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Deserialize;

use super::ModelOperator;

/// Some operators, by their rising indices.
pub(super) type Piece = Vec<usize>;

/// An operator in the model's graph.
#[derive(Clone, Default, Deserialize)]
pub(super) struct Node {
    #[serde(flatten)]
    pub(super) operator: ModelOperator,
    /// The earlier operators whose results it takes.
    pub(super) sources: Vec<usize>,
    pub(super) is_random: bool,
    /// Whether it takes floats of under 32 bits.
    pub(super) is_narrow: bool,
    pub(super) gives_only_nan: bool,
}

/// Sets of pieces, each of which has every operator that is not random once. In one set each is
/// alone. Any three in a row, of which the first two have no other user, share a piece of another.
/// The rounding of four narrow operators would hide much, so pairs of those get pieces too.
pub(super) fn tilings(nodes: &[Node]) -> Vec<Vec<Piece>> {
    let has_narrow = nodes.iter().any(|it| it.is_narrow);
    let pairs = [(2, 0), (2, 1)].into_iter().filter(|_| has_narrow);
    let bands = [(1, 0)].into_iter().chain(pairs).chain([(4, 0), (4, 2)]);
    let tilings = bands.map(|(depth, offset)| tiling(nodes, depth, offset));
    tilings.unique().collect()
}

/// Operators are put in bands of `depth` by their distance from the outputs. Those of a band that
/// feed one another are a piece. Pieces come in the order in which they end.
pub(super) fn tiling(nodes: &[Node], depth: usize, offset: usize) -> Vec<Piece> {
    let mut heights = vec![0; nodes.len()];
    for (user, node) in nodes.iter().enumerate().rev() {
        for &source in &node.sources {
            heights[source] = heights[source].max(heights[user] + 1);
        }
    }
    let band = |at: usize| (!nodes[at].is_random).then(|| (heights[at] + offset) / depth);
    // Following these from an operator leads to the last of its piece.
    let mut later = Vec::from_iter(0..nodes.len());
    let last = |later: &[usize], mut at: usize| {
        while later[at] != at {
            at = later[at];
        }
        at
    };
    let members = (0..nodes.len()).filter(|&at| band(at).is_some());
    for user in members.clone() {
        let sources = nodes[user].sources.iter();
        for &source in sources.filter(|&&it| band(it) == band(user)) {
            let end = last(&later, source);
            (later[end], later[source]) = (user, user);
        }
    }
    let pieces = members.into_group_map_by(|&at| last(&later, at));
    pieces.into_iter().sorted().map(|(_, it)| it).collect()
}

/// The operators of `pieces` that come before `end`.
pub(super) fn before(pieces: &[Piece], end: usize) -> Vec<Piece> {
    let cut = |piece: &Piece| piece[..piece.partition_point(|&it| it < end)].to_vec();
    let kept = pieces.iter().map(cut).filter(|it| !it.is_empty());
    kept.sorted_by_key(|it| it.last().copied()).collect()
}

/// The last operator of `piece`, and those of it that it depends on.
pub(super) fn feeding_last(nodes: &[Node], piece: &[usize]) -> Piece {
    let mut needed = BTreeSet::from_iter(piece.last().copied());
    for &at in piece.iter().rev() {
        if needed.contains(&at) {
            needed.extend(&nodes[at].sources);
        }
    }
    Vec::from_iter(piece.iter().copied().filter(|it| needed.contains(it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(sources: &[&[usize]]) -> Vec<Node> {
        let node = |sources: &&[usize]| Node {
            sources: sources.to_vec(),
            ..Node::default()
        };
        sources.iter().map(node).collect()
    }

    #[test]
    fn any_three_in_a_row_share_a_piece() {
        // Two branches whose operators alternate, and their sum.
        let mut sources = vec![vec![], vec![]];
        sources.extend((0..20).map(|at| vec![at]));
        sources.push(vec![20, 21]);
        let nodes = graph(&sources.iter().map(Vec::as_slice).collect_vec());
        let all = tilings(&nodes);
        for pieces in &all {
            assert!(pieces.concat().into_iter().sorted().eq(0..nodes.len()));
        }
        assert_eq!(all[0].len(), nodes.len());
        for first in 0..19 {
            let row = [first, first + 2, first + 4];
            let has_row = |piece: &Piece| row.iter().all(|it| piece.contains(it));
            assert!(all.iter().flatten().any(has_row), "{row:?}");
        }
    }

    #[test]
    fn a_random_operator_parts_its_neighbours() {
        let mut nodes = graph(&[&[], &[0], &[1], &[2]]);
        nodes[1].is_random = true;
        assert_eq!(tiling(&nodes, usize::MAX, 0), [vec![0], vec![2, 3]]);
    }

    #[test]
    fn what_the_last_does_not_need_is_left_out() {
        let nodes = graph(&[&[], &[0], &[0], &[2], &[1]]);
        assert_eq!(feeding_last(&nodes, &[0, 1, 2, 3]), [0, 2, 3]);
        assert_eq!(feeding_last(&nodes, &[0, 1, 3]), [3]);
    }
}
