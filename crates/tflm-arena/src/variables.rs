//! Resource variables, which are known by name in all subgraphs.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use tflite_graph::Model;

use crate::size::{Extent, Size, aligned};

/// The bytes of each variable that the CPU uses, which are those of what is assigned to it.
/// `on_cpu` is as for [`overhead`](crate::overhead()).
pub(crate) fn sizes(model: &Model, extents: &[Vec<Extent>], on_cpu: &[bool]) -> Vec<Size> {
    let (mut sizes, mut used) = (BTreeMap::<&str, Size>::new(), BTreeSet::new());
    let mut on_cpu = on_cpu.iter();
    for (graph, extents) in model.graphs().iter().zip(extents) {
        let mut handles = BTreeMap::new();
        for operator in &graph.operators {
            if let Some(name) = operator.variable() {
                handles.extend(operator.outputs.first().map(|&it| (it, name)));
            }
            let handle = operator.input(0).and_then(|it| handles.get(&it).copied());
            if on_cpu.next() != Some(&false) {
                used.extend(operator.variable().or(handle));
            }
            if let Some((name, value)) = handle.zip(operator.input(1)) {
                let bytes = sizes.entry(name).or_default();
                *bytes = aligned(extents[value].bytes()).max(*bytes);
            }
        }
    }
    let size = |name| sizes.get(name).copied().unwrap_or_default();
    used.into_iter().map(size).collect()
}
