//! How the settings that `nn-graph` leaves alone follow a change in the shape of a layer's data.

use std::cmp::Reverse;

use nn_graph::{Builder, Node, Op};

use crate::subject::Subject;

impl Subject<'_> {
    /// Makes `node`, which stands for `layer`, suit its new data, if it is a reshape or a pool of
    /// the whole plane.
    pub(crate) fn follow(&self, layer: usize, builder: &Builder, node: &mut Node) {
        let Some(&data) = node.inputs.first() else {
            return;
        };
        let (old, new) = (self.input(layer), &builder[data]);
        if old.shape == new.shape || old.shape.len() != new.shape.len() {
            return;
        }
        match &mut node.op {
            Op::AveragePool { window } | Op::MaxPool { window }
                if window.kernel == old.shape[1..3] =>
            {
                window.kernel = [new.shape[1], new.shape[2]];
            }
            Op::Reshape { shape } if old.elements() != new.elements() => {
                let counts = [old.elements(), new.elements()].map(u128::from);
                if let Some(followed) = reshaped(shape, [&old.shape, &new.shape], counts) {
                    *shape = followed;
                }
            }
            _ => {}
        }
    }
}

/// Sizes that were those of the data become its new ones. Failing that, one axis takes up the
/// difference: the last if the channels changed, and else the largest that can.
fn reshaped(shape: &[u32], [old, new]: [&[u32]; 2], [before, now]: [u128; 2]) -> Option<Vec<u32>> {
    let renamed = |size: &u32| {
        let mut pairs = old.iter().zip(new).filter(|(old, new)| old != new);
        *pairs
            .find(|pair| pair.0 == size)
            .map_or(size, |pair| pair.1)
    };
    let alike = Vec::from_iter(shape.iter().map(renamed));
    let sizes = alike.iter().map(|&size| u128::from(size));
    if sizes.fold(1, u128::saturating_mul) == now {
        return Some(alike);
    }
    let scaled = |axis: usize| u128::from(shape[axis]) * now;
    let axes = (0..shape.len()).filter(|&axis| scaled(axis).is_multiple_of(before));
    let axis = match old.last() == new.last() {
        true => axes.min_by_key(|&axis| Reverse(shape[axis]))?,
        false => axes.max()?,
    };
    let mut shape = shape.to_vec();
    shape[axis] = u32::try_from(scaled(axis).checked_div(before)?).ok()?;
    Some(shape)
}
