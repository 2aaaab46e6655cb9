use nn_graph::{
    Binary, Builder, Element, Graph, Node, NodeId, Op, Opaque, Role, Span, Tensor, TensorId, Window,
};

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
    let error = graph().with_shape(TensorId(1), [4, 3, 3, 5]).unwrap_err();
    assert_eq!(error.node(), Some(NodeId(0)));
    assert!(graph().with_shape(TensorId(2), [1]).is_err());
    assert!(graph().with_op(NodeId(2), Op::Softmax).is_err());
}

#[test]
fn tensors_keep_their_ids() {
    let mut builder = Builder::new();
    let offset = builder
        .tensor(Tensor::constant("offset", [8], Element::Int8))
        .unwrap();
    let first = input(&mut builder, &[1, 4, 4, 8]);
    let sum = builder
        .add("sum", Op::Binary(Binary::Add), &[first, offset])
        .unwrap();
    let second = input(&mut builder, &[8]);
    builder
        .add("product", Op::Binary(Binary::Mul), &[sum, second])
        .unwrap();
    let graph = builder.finish().unwrap();
    let twice = graph
        .with_shape(first, [1, 9, 9, 8])
        .unwrap()
        .with_shape(first, [1, 4, 4, 8]);
    assert_eq!(twice, Ok(graph));
}

#[test]
fn weights_and_biases_follow_channels_and_kernels() {
    let mut builder = Builder::new();
    let image = input(&mut builder, &[1, 8, 8, 3]);
    let stem = builder.conv("", image, 12, Window::same(3)).unwrap();
    let mix = builder.depthwise("", stem, Window::same(3)).unwrap();
    builder.dense("", mix, 5).unwrap();
    let graph = builder.finish().unwrap();
    let constants = |graph: &Graph| {
        let inputs = graph.nodes().iter().flat_map(|node| &node.inputs[1..]);
        Vec::from_iter(inputs.flat_map(|&id| graph[id].shape.clone()))
    };
    let padded = graph
        .with_shape(graph[NodeId(0)].inputs[1], [16, 3, 3, 3])
        .unwrap();
    let padded = padded.with_shape(image, [1, 8, 8, 4]).unwrap();
    let padded = padded
        .with_op(
            NodeId(1),
            Op::Depthwise {
                window: Window::same(5),
            },
        )
        .unwrap();
    assert_eq!(
        constants(&padded),
        [16, 3, 3, 4, 16, 1, 5, 5, 16, 16, 5, 16, 5]
    );
}

#[test]
fn settings_follow_a_larger_input_or_name_their_node() {
    let grown = |op: Op| {
        let mut builder = Builder::new();
        let image = input(&mut builder, &[1, 8, 8, 4]);
        match op {
            Op::Opaque(_) => {
                let output = builder.tensor(Tensor::new(
                    Role::Computed,
                    "",
                    [1, 8, 8, 4],
                    Element::Float32,
                ));
                builder
                    .push(Node::new("", op, [image]).with_outputs([output.unwrap()]))
                    .map(drop)
            }
            Op::TransposedConv { .. } => builder.layer(Node::new("", op, [image]), 4).map(drop),
            _ => builder.add("", op, &[image]).map(drop),
        }
        .unwrap();
        let graph = builder.finish().unwrap().with_shape(image, [1, 16, 8, 4]);
        graph
            .map(|graph| result(&graph).0[1])
            .map_err(|error| error.node())
    };
    let rows = |start, count, step| {
        let mut spans = [1, 8, 8, 4].map(|count| Span {
            start: 0,
            count,
            step: 1,
        });
        spans[1] = Span { start, count, step };
        Op::Slice {
            spans: spans.into(),
            reshaped: None,
        }
    };
    let resize = |side, align_corners| Op::Resize {
        size: [side; 2],
        bilinear: true,
        align_corners,
        half_pixel: false,
    };
    assert_eq!(grown(rows(0, 8, 1)), Ok(16));
    assert_eq!(grown(rows(1, 4, 2)), Ok(8));
    assert_eq!(grown(resize(16, false)), Ok(32));
    assert_eq!(grown(resize(15, true)), Ok(31));
    assert_eq!(
        grown(Op::TransposedConv {
            window: Window::valid(3).with_stride(2),
            size: [17, 17]
        }),
        Ok(33)
    );
    assert_eq!(grown(Op::Opaque(Opaque::Unknown)), Ok(16));
    for stuck in [rows(0, 4, 1), Op::Reshape { shape: vec![8, 32] }] {
        assert_eq!(grown(stuck), Err(Some(NodeId(0))));
    }
}

#[test]
fn a_change_of_type_reaches_the_nodes_after_it() {
    let mut builder = Builder::new();
    let image = input(&mut builder, &[1, 8, 8, 3]);
    let scaled = builder
        .add("", Op::Rescale(Element::Int8), &[image])
        .unwrap();
    builder.conv("", scaled, 4, Window::same(1)).unwrap();
    let wide = builder
        .finish()
        .unwrap()
        .with_op(NodeId(0), Op::Rescale(Element::Int16))
        .unwrap();
    assert_eq!(result(&wide).1, Element::Int16);
}

#[test]
fn a_node_with_several_outputs_is_replaced_by_as_many_tensors() {
    let mut builder = Builder::new();
    let whole = crate::input(&mut builder, &[2, 8]);
    let (axis, sizes) = (0, vec![1, 1]);
    builder
        .push(Node::new("split", Op::Split { axis, sizes }, [whole]))
        .unwrap();
    let graph = builder.finish().unwrap();
    let twice = graph
        .rewrite_any(|_, _, node| Ok(Some(vec![node.inputs[0]; 2])))
        .unwrap();
    assert_eq!((twice.nodes().len(), twice.outputs()), (0, &[whole; 2][..]));
    let error = graph
        .rewrite_any(|_, _, _| Ok(Some(Vec::new())))
        .unwrap_err();
    assert!(
        error.to_string().contains("0 outputs to replace"),
        "{error}"
    );
}

#[test]
fn tensors_change_their_types_but_not_their_shapes() {
    let wide = graph()
        .with_tensors(|_, tensor| tensor.element = Element::Int32)
        .unwrap();
    assert_eq!(result(&wide), (result(&graph()).0, Element::Int32));
    assert!(
        graph()
            .with_tensors(|_, tensor| tensor.shape.push(1))
            .is_err()
    );
}
