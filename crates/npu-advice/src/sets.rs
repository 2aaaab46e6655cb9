//! Tensors that have to agree in something, such as their channels or their scale.

use nn_graph::TensorId;

/// Disjoint sets of the tensors of one graph.
pub(crate) struct Sets {
    parents: Vec<usize>,
    sizes: Vec<usize>,
}

impl Sets {
    /// Each of `count` tensors on its own.
    pub(crate) fn new(count: usize) -> Self {
        Self {
            parents: (0..count).collect(),
            sizes: vec![1; count],
        }
    }

    /// The member that stands for the set of `tensor`.
    pub(crate) fn root(&self, TensorId(mut tensor): TensorId) -> usize {
        while self.parents[tensor] != tensor {
            tensor = self.parents[tensor];
        }
        tensor
    }

    pub(crate) fn join(&mut self, one: TensorId, other: TensorId) {
        let mut roots = [one, other].map(|tensor| self.root(tensor));
        roots.sort_by_key(|&root| self.sizes[root]);
        let [small, large] = roots;
        if small != large {
            self.parents[small] = large;
            self.sizes[large] += self.sizes[small];
        }
    }
}
