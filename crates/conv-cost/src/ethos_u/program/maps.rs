//! What is known of each feature map while a graph is lowered.

use super::Residence;
use crate::ethos_u::shape::Shape;
use crate::prelude::*;

/// A tensor as the NPU addresses it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tensor {
    /// The last three dimensions.
    pub shape: Shape,
    /// The product of the others.
    pub batch: u64,
    /// How many dimensions there are, once outer ones of 1 have made up at least four.
    pub rank: u8,
    pub element_bytes: u64,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Inner,
    Output,
    /// It keeps its values from one run to the next.
    State,
    Constant,
}

/// A tensor of the graph, under the same index, or one between two steps of a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct FeatureMap {
    pub tensor: Tensor,
    pub residence: Residence,
    /// Whether it has to be NHWC, and cannot be in bricks.
    pub needs_nhwc: bool,
    /// Whether Vela keeps it out of a dedicated cache.
    pub is_uncached: bool,
    /// The map whose memory it is a part or a view of.
    pub parent: Option<usize>,
    /// Whether it is only a part of its parent.
    pub is_part: bool,
    /// The map that its readers take instead.
    pub moved_to: Option<usize>,
    /// How often nodes read it.
    pub readers: usize,
    /// One of those nodes.
    pub last_reader: usize,
    /// Whether steps of the NPU write it.
    pub is_written: bool,
}

impl Tensor {
    pub(super) fn new(tensor: &nn_graph::Tensor) -> Self {
        let (shape, batch) = fold(tensor.shape.iter().map(|&size| size.into()));
        Self {
            shape,
            batch,
            rank: tensor.shape.len().max(4) as u8,
            element_bytes: tensor.element.bytes(),
            role: match tensor.role {
                nn_graph::Role::Input => Role::Input,
                nn_graph::Role::State => Role::State,
                nn_graph::Role::Computed => Role::Inner,
                nn_graph::Role::Constant => Role::Constant,
            },
        }
    }

    /// What two tensors share if one can stand for the other.
    pub(super) const fn form(&self) -> (Shape, u8) {
        (self.shape, self.rank)
    }

    pub(super) const fn elements(&self) -> u64 {
        self.batch * self.shape.elements()
    }
}

/// The last three of `sizes`, and the product of the others.
pub(super) fn fold(sizes: impl DoubleEndedIterator<Item = u64>) -> (Shape, u64) {
    let mut sizes = sizes.rev();
    let [depth, width, height] = [(); 3].map(|()| sizes.next().unwrap_or(1));
    (Shape::new(height, width, depth), sizes.product())
}

impl FeatureMap {
    pub(super) fn new(tensor: Tensor) -> Self {
        let residence = match tensor.role {
            Role::Inner => Residence::Internal,
            Role::Input | Role::Output | Role::State => Residence::External,
            Role::Constant => Residence::Constant,
        };
        Self {
            tensor,
            residence,
            needs_nhwc: false,
            is_uncached: false,
            parent: None,
            is_part: false,
            moved_to: None,
            readers: 0,
            last_reader: 0,
            is_written: false,
        }
    }

    pub(super) fn share_with_cpu(&mut self) {
        self.residence = self.residence.max(Residence::External);
    }
}

/// How a tensor of the graph is made and read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Use {
    /// The node that makes it, and its position among that node's outputs.
    pub producer: Option<(usize, usize)>,
    /// The last reshape that reads it. [`Uses::next_reshape`] leads to the others.
    pub reshape: Option<usize>,
    /// Whether a node that is folded away took its shape. To a reshape, that is another reader.
    pub is_measured: bool,
    /// Whether all its readers can take it from within a larger map.
    pub may_be_part: bool,
    /// If it is a slice and they cannot, the map from which those that can take it.
    pub unsliced: Option<usize>,
    /// If it is a handle, the map of its variable.
    pub variable: Option<usize>,
    /// Its readers can pad it themselves, by fewer rows above and columns to the left than these.
    pub padding_limit: [u32; 2],
}

pub(super) struct Uses {
    pub tensors: Vec<Use>,
    /// For each node that reshapes, another that reshapes the same tensor.
    pub next_reshape: Vec<Option<usize>>,
}

impl Use {
    pub(super) const UNREAD: Self = Self {
        producer: None,
        reshape: None,
        is_measured: false,
        may_be_part: true,
        unsliced: None,
        variable: None,
        padding_limit: [u32::MAX; 2],
    };

    pub(super) fn restrict(&mut self, may_be_part: bool, limit: [u32; 2]) {
        self.may_be_part &= may_be_part;
        self.padding_limit = [0, 1].map(|axis| self.padding_limit[axis].min(limit[axis]));
    }
}
