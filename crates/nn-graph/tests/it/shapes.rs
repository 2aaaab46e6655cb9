use nn_graph::{Binary, Builder, Element, Op, Padding, Reduction, Span, Statistics, Window};

use crate::{apply, input};

type Shape = &'static [u32];

const MAP: Shape = &[2, 9, 14, 6];

#[test]
fn each_operator_makes_its_shape() {
    let dilated = Window {
        dilation: [2, 3],
        ..Window::valid(3)
    };
    let framed = Window {
        padding: Padding::Explicit([[1, 0], [2, 2]]),
        ..Window::valid(3)
    };
    let reduce = |keep_dims| Op::Reduce {
        kind: Reduction::Sum,
        axes: vec![1, 3],
        keep_dims,
    };
    let span = |start, count, step| Span { start, count, step };
    #[rustfmt::skip]
    let cases: Vec<(Op, &[Shape], Shape)> = vec![
        (Op::Conv { window: Window::same(3).with_stride(2), groups: 3 }, &[MAP, &[12, 3, 3, 2]], &[2, 5, 7, 12]),
        (Op::Depthwise { window: dilated }, &[MAP, &[1, 3, 3, 12], &[12]], &[2, 5, 8, 12]),
        (Op::MaxPool { window: framed.with_stride(2) }, &[MAP], &[2, 4, 8, 6]),
        (Op::TransposedConv { window: Window::same(2).with_stride(2), size: [18, 28] }, &[MAP, &[4, 2, 2, 6]], &[2, 18, 28, 4]),
        (Op::FullyConnected { keep_dims: false }, &[MAP, &[5, 84]], &[18, 5]),
        (Op::FullyConnected { keep_dims: true }, &[MAP, &[5, 6]], &[2, 9, 14, 5]),
        (Op::MatMul { transposed: [true, false] }, &[MAP, &[1, 14, 3]], &[2, 9, 6, 3]),
        (Op::Binary(Binary::Mul), &[&[9, 1, 6], &[2, 1, 14, 1]], MAP),
        (Op::Select, &[&[6], &[14, 1], &[2, 9, 1, 1]], MAP),
        (reduce(true), &[MAP], &[2, 1, 14, 1]),
        (reduce(false), &[MAP], &[2, 14]),
        (Op::ArgMax { axis: 2 }, &[MAP], &[2, 9, 6]),
        (Op::Pad { amounts: vec![[0, 1], [2, 3]], mirror: false }, &[&[4, 4]], &[5, 9]),
        (Op::Concat { axis: 1 }, &[MAP, &[2, 1, 14, 6]], &[2, 10, 14, 6]),
        (Op::Stack { axis: 2 }, &[&[4, 5], &[4, 5], &[4, 5]], &[4, 5, 3]),
        (Op::Slice { spans: vec![span(3, 2, -3), span(1, 2, 2)], reshaped: None }, &[&[4, 5]], &[2, 2]),
        (Op::Transpose { order: vec![0, 3, 1, 2] }, &[MAP], &[2, 6, 9, 14]),
        (Op::Tile { multiples: vec![3, 1] }, &[&[4, 5]], &[12, 5]),
        (Op::Gather { axis: 2, batch_dims: 1 }, &[MAP, &[2, 7]], &[2, 9, 7, 6]),
        (Op::SpaceToBatch { block: vec![2, 2], padding: vec![[0, 1], [2, 2]] }, &[MAP], &[8, 5, 9, 6]),
        (Op::BatchToSpace { block: vec![2, 2], crops: vec![[0, 1], [2, 2]] }, &[&[8, 5, 9, 6]], MAP),
        (Op::Shape, &[MAP], &[4]),
    ];
    for (op, inputs, expected) in cases {
        assert_eq!(
            apply(op.clone(), inputs),
            Ok(vec![expected.to_vec()]),
            "{op:?}"
        );
    }
}

#[test]
fn a_split_has_an_output_for_each_part() {
    let split = Op::Split {
        axis: 1,
        sizes: vec![1, 4],
    };
    assert_eq!(apply(split, &[&[2, 5]]).unwrap(), [[2, 1], [2, 4]]);
    assert_eq!(
        apply(Op::Unstack { axis: 0 }, &[&[2, 5]]).unwrap(),
        [[5], [5]]
    );
}

#[test]
fn types_follow_the_data_unless_the_operator_says_otherwise() {
    let mut builder = Builder::new();
    let map = input(&mut builder, MAP);
    let wide = builder
        .add("", Op::Rescale(Element::Int16), &[map])
        .unwrap();
    let mask = builder
        .add("", Op::Binary(Binary::Less), &[wide, wide])
        .unwrap();
    let chosen = builder.add("", Op::Select, &[mask, wide, wide]).unwrap();
    let types = [wide, mask, chosen].map(|id| builder[id].element);
    assert_eq!(types, [Element::Int16, Element::Bool, Element::Int16]);
}

#[test]
fn macs_count_each_product_once() {
    let mut builder = Builder::new();
    let map = input(&mut builder, MAP);
    builder.conv("", map, 4, Window::same(3)).unwrap();
    builder.depthwise("", map, Window::valid(5)).unwrap();
    builder.dense("", map, 10).unwrap();
    builder
        .add(
            "",
            Op::MatMul {
                transposed: [false, true],
            },
            &[map, map],
        )
        .unwrap();
    let graph = builder.finish().unwrap();
    let macs = Vec::from_iter(graph.nodes().iter().map(|node| graph.macs(node)));
    assert_eq!(
        macs,
        [
            252 * 4 * 9 * 6,
            2 * 5 * 10 * 6 * 25,
            252 * 60,
            18 * 14 * 14 * 6
        ]
    );
    assert_eq!(graph.outputs().len(), 4);
}

#[test]
fn statistics_are_measured_from_the_stored_bytes() {
    let measured = Statistics::measure(&[0, 0, 255, 7, 0, 7, 0, 255], true, 0, 4);
    assert_eq!((measured.entropy_bits(), measured.zero_share()), (1.5, 0.5));
    assert_eq!(
        (measured.two_of_four(), measured.range()),
        (Some(true), Some([-1, 7]))
    );
    let unsigned = Statistics::measure(&[0, 9, 255, 7], false, 9, 4);
    assert_eq!(
        (unsigned.two_of_four(), unsigned.range()),
        (Some(false), Some([0, 255]))
    );
}
