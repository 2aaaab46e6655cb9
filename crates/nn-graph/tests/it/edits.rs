use nn_graph::{Binary, Builder, Element, Graph, Node, NodeId, Op, Role, Tensor, TensorId, Window};

use crate::input;

/// A convolution with 32-bit results, and the sum of those with themselves.
fn graph() -> Graph {
    let mut builder = Builder::new();
    let image = input(&mut builder, &[1, 8, 8, 3]);
    let weights = builder
        .tensor(Tensor::constant("", [4, 3, 3, 3], Element::Int8))
        .unwrap();
    let sums = builder
        .tensor(Tensor::new(
            Role::Computed,
            "sums",
            [1, 8, 8, 4],
            Element::Int32,
        ))
        .unwrap();
    let conv = Op::Conv {
        window: Window::same(3),
        groups: 1,
    };
    builder
        .push(Node::new("conv", conv, [image, weights]).with_outputs([sums]))
        .unwrap();
    builder
        .add("twice", Op::Binary(Binary::Add), &[sums, sums])
        .unwrap();
    builder.finish().unwrap()
}

fn result(graph: &Graph) -> (&[u32], Element) {
    let tensor = &graph[graph.outputs()[0]];
    (&tensor.shape, tensor.element)
}

#[test]
fn a_rewrite_that_changes_nothing_gives_the_same_graph() {
    assert_eq!(graph().rewrite(|_, _, _| Ok(None)), Ok(graph()));
}

#[test]
fn a_change_reaches_the_shapes_after_it_and_keeps_the_types() {
    let wider = graph().with_shape(TensorId(1), [16, 3, 3, 3]).unwrap();
    assert_eq!(result(&wider), (&[1, 8, 8, 16][..], Element::Int32));
    let strided = Op::Conv {
        window: Window::same(3).with_stride(2),
        groups: 1,
    };
    let smaller = graph().with_op(NodeId(0), strided).unwrap();
    assert_eq!(result(&smaller), (&[1, 4, 4, 4][..], Element::Int32));
}

#[test]
fn a_change_that_breaks_a_node_names_it() {
    let error = graph().with_shape(TensorId(0), [1, 8, 8, 5]).unwrap_err();
    assert_eq!(error.node(), graph().node_named("conv"));
    assert!(graph().with_shape(TensorId(2), [1]).is_err());
    assert!(graph().with_op(NodeId(2), Op::Softmax).is_err());
}
