use nn_graph::{
    Binary, Builder, Element, Node, NodeId, Op, Role, Span, Tensor, TensorId, Unary, Window,
};

use crate::{apply, input};

const MAP: &[u32] = &[1, 8, 8, 6];
const TANH: Op = Op::Unary(Unary::Tanh);

#[test]
fn a_shape_that_does_not_match_says_what_was_expected() {
    let conv = |side| Op::Conv {
        window: Window::valid(side),
        groups: 1,
    };
    let past_the_end = Op::Slice {
        spans: vec![Span {
            start: 2,
            count: 3,
            step: 2,
        }],
        reshaped: None,
    };
    #[rustfmt::skip]
    let cases: Vec<(Op, &[&[u32]], &str, &str)> = vec![
        (conv(3), &[MAP, &[4, 3, 3, 5]], "the 5 input channels that its weights are for", "6"),
        (conv(9), &[MAP, &[4, 9, 9, 6]], "a kernel that fits the 8x8 input", "9x9"),
        (conv(3), &[MAP, &[4, 1, 1, 6]], "weights for a 3x3 kernel", "4x1x1x6"),
        (conv(1), &[MAP, &[4, 1, 1, 6], &[5]], "4 biases", "5"),
        (conv(1), &[&[8, 6], &[4, 1, 1, 6]], "data of 4 dimensions", "2"),
        (conv(1), &[MAP], "2 or 3 inputs", "1"),
        (Op::Binary(Binary::Add), &[MAP, &[5]], "shapes that broadcast", "1x8x8x6 and 5"),
        (Op::MatMul { transposed: [false; 2] }, &[MAP, MAP], "matrices that can be multiplied", "1x8x8x6 and 1x8x8x6"),
        (Op::Reshape { shape: vec![100] }, &[MAP], "a shape of 384 elements", "100"),
        (Op::Concat { axis: 1 }, &[MAP, &[1, 8, 7, 6]], "parts that differ from 1x8x8x6 only on axis 1", "1x8x7x6"),
        (Op::Concat { axis: 4 }, &[MAP], "an axis of 1x8x8x6", "4"),
        (Op::Transpose { order: vec![0, 1, 1, 3] }, &[MAP], "an order of 4 axes", "[0, 1, 1, 3]"),
        (past_the_end, &[&[6]], "a slice within 6 positions", "2 to 6 in steps of 2"),
        (Op::Tile { multiples: vec![1 << 20, 1 << 20] }, &[&[1, 1]], "fewer than 2^36 elements in a tensor", "more"),
        (Op::Unstack { axis: 0 }, &[&[1 << 30]], "at most 500000 inputs and outputs", "1073741825"),
        (TANH, &[&[4, 0]], "sizes of at least 1", "0"),
    ];
    for (op, inputs, expected, found) in cases {
        let error = apply(op, inputs).unwrap_err();
        assert_eq!(
            (error.expected(), error.found(), error.node()),
            (expected, found, Some(NodeId(0)))
        );
    }
}

fn declare(builder: &mut Builder, name: &str) -> TensorId {
    builder
        .tensor(Tensor::new(Role::Computed, name, MAP, Element::Int8))
        .unwrap()
}

#[test]
fn a_cycle_is_refused_at_the_node_that_closes_it() {
    let mut builder = Builder::new();
    let later = declare(&mut builder, "later");
    let first = builder.add("first", TANH, &[later]).unwrap();
    let closing = Node::new("closing", TANH, [first]).with_outputs([later]);
    assert_eq!(
        builder.push(closing).unwrap_err().to_string(),
        "expected an output that nothing used before in operator 1 (TANH `closing`), found tensor \
         0, which operator 0 reads, so the graph has a cycle or is out of order"
    );
    let own = declare(&mut builder, "own");
    let error = builder
        .push(Node::new("", TANH, [own]).with_outputs([own]))
        .unwrap_err();
    assert!(error.found().contains("cycle"), "{error}");
    assert!(builder.clone().finish_fragment().is_ok());
    assert_eq!(
        builder.finish().unwrap_err().found(),
        "`later`, which none does"
    );
}

#[test]
fn a_declared_output_has_to_be_what_the_inputs_make() {
    let mut builder = Builder::new();
    let (map, declared) = (input(&mut builder, MAP), declare(&mut builder, ""));
    let pool = Node::new(
        "",
        Op::MaxPool {
            window: Window::valid(3),
        },
        [map],
    );
    let error = builder.push(pool.with_outputs([declared])).unwrap_err();
    assert_eq!(error.expected(), "the output that its inputs make, 1x6x6x6");
}

#[test]
fn a_failed_call_leaves_nothing_behind() {
    let mut builder = Builder::new();
    let map = input(&mut builder, MAP);
    let before = builder.clone().finish();
    assert!(builder.conv("", map, 4, Window::valid(9)).is_err());
    assert!(builder.dense("", TensorId(7), 4).is_err());
    assert_eq!(builder.finish(), before);
}

#[test]
fn subgraphs_keep_their_tensors_apart() {
    let mut builder = Builder::new();
    let map = input(&mut builder, MAP);
    builder
        .push(Node::new("", Op::Call { subgraphs: vec![2] }, [map]))
        .unwrap();
    builder.next_subgraph("body");
    assert_eq!(
        builder.add("", TANH, &[map]).unwrap_err().expected(),
        "a tensor of this subgraph"
    );
    assert_eq!(
        builder.finish().unwrap_err().expected(),
        "one of 2 subgraphs"
    );
}

#[test]
fn there_is_a_limit_to_the_nodes() {
    let mut builder = Builder::new();
    let first = input(&mut builder, &[1]);
    let last = (0..100_000)
        .try_fold(first, |map, _| builder.add("", TANH, &[map]))
        .unwrap();
    assert_eq!(
        builder.add("", TANH, &[last]).unwrap_err().expected(),
        "at most 100000 operators"
    );
}
