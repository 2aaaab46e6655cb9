//! Graphs of any operators on any shapes. The tests of `npu-advice` draw them too.

use conv_cost::nn_graph::{
    Binary, Builder, Dialect, Element, Graph, Node, Op, Padding, Reduction, Role, Span, Tensor,
    TensorId, Unary, Window,
};
use fastrand::Rng;

const SIZES: [u32; 12] = [1, 1, 1, 2, 3, 4, 8, 16, 17, 100, 3000, 70_000];
const TYPES: [Element; 7] = [
    Element::Int8,
    Element::Int8,
    Element::Int8,
    Element::UInt8,
    Element::Int16,
    Element::Int32,
    Element::Bool,
];

pub(crate) fn pick<T: Clone>(rng: &mut Rng, from: &[T]) -> T {
    from[rng.usize(..from.len())].clone()
}

/// An operator whose settings suit `shape` more often than not.
fn op(rng: &mut Rng, shape: &[u32]) -> Op {
    let (rank, axis) = (shape.len(), rng.usize(..shape.len().max(1)));
    let (yes, no) = (rng.bool(), rng.bool());
    let mut small = || pick(rng, &[1, 1, 1, 2, 2, 3, 5, 9]);
    let padding = if yes { Padding::Same } else { Padding::Valid };
    let window = Window {
        kernel: [small(), small()],
        stride: [small(); 2],
        dilation: [small(), 1],
        padding,
    };
    let (factor, groups) = (small(), small());
    let size = [1, 2].map(|axis| {
        shape
            .get(axis)
            .map_or(1, |size| size.saturating_mul(factor))
    });
    let each = Vec::from_iter(shape.iter().map(|_| small()));
    let axes = Vec::from_iter((0..rank).filter(|_| rng.bool()));
    let mut order = Vec::from_iter(0..rank);
    rng.shuffle(&mut order);
    let span = |(&size, &step): (&u32, &u32)| Span {
        start: size / 3,
        count: (size / 2).div_ceil(step).max(1),
        step: step as i32,
    };
    let whole = shape.get(axis).copied().unwrap_or(1);
    use {Binary::*, Reduction::*, Unary::*};
    match rng.u32(..27) {
        0 => Op::Conv { window, groups },
        1 => Op::Depthwise { window },
        2 => Op::TransposedConv {
            window: window.with_stride(factor),
            size,
        },
        3 => Op::FullyConnected { keep_dims: yes },
        4 => Op::MatMul {
            transposed: [no, !no],
        },
        5 => Op::Lstm { time_major: yes },
        6 => pick(rng, &[Op::MaxPool { window }, Op::AveragePool { window }]),
        7 => Op::Unary(pick(
            rng,
            &[
                Abs,
                Neg,
                Not,
                BitwiseNot,
                LeadingZeros,
                Clamp,
                LeakyRelu { alpha: -2.0 },
                Tanh,
                HardSwish,
                Rsqrt,
                Table,
            ],
        )),
        8 | 9 => Op::Binary(pick(
            rng,
            &[
                Add,
                Sub,
                Mul,
                Div,
                Maximum,
                SquaredDifference,
                Prelu,
                Less,
                Xor,
                ShiftLeft,
                ShiftRight,
            ],
        )),
        10 => Op::Select,
        11 => Op::Rescale(pick(rng, &TYPES)),
        12 => Op::Cast(pick(rng, &TYPES)),
        13 => Op::Softmax,
        14 => Op::Reduce {
            kind: pick(rng, &[Sum, Mean, Max, Min, All]),
            axes,
            keep_dims: yes,
        },
        15 => Op::ArgMax { axis },
        16 => Op::Resize {
            size,
            bilinear: yes,
            align_corners: factor == 1,
            half_pixel: no,
        },
        17 => Op::Pad {
            amounts: each.iter().map(|&it| [it - 1, it / 2]).collect(),
            mirror: no,
        },
        18 => Op::Reshape {
            shape: order
                .iter()
                .map(|&axis| shape[axis])
                .chain(yes.then_some(1))
                .collect(),
        },
        19 => pick(rng, &[Op::Concat { axis }, Op::Stack { axis }]),
        20 if whole > 20 => Op::Split {
            axis,
            sizes: vec![whole / 3, whole - whole / 3],
        },
        20 => Op::Unstack { axis },
        21 => Op::Slice {
            spans: shape.iter().zip(&each).map(span).collect(),
            reshaped: None,
        },
        22 => Op::Transpose { order },
        23 => Op::Reverse { axes },
        24 => Op::Tile { multiples: each },
        25 => Op::Gather {
            axis: 0,
            batch_dims: 0,
        },
        _ => Op::Scatter {
            shape: shape
                .iter()
                .map(|size| size.saturating_mul(factor))
                .collect(),
        },
    }
}

/// Adds one node on `data`, unless the builder refuses it.
fn grow(
    builder: &mut Builder,
    rng: &mut Rng,
    data: TensorId,
    other: TensorId,
) -> Option<Vec<TensorId>> {
    let Tensor { shape, element, .. } = builder[data].clone();
    let (op, units) = (op(rng, &shape), pick(rng, &SIZES));
    let role = pick(rng, &[Role::Constant, Role::Input]);
    let mut new =
        |role, shape: &[u32], element| builder.tensor(Tensor::new(role, "", shape, element)).ok();
    let inputs = match op {
        _ if op.has_weights() => {
            return Some(vec![builder.layer(Node::new("", op, [data]), units).ok()?]);
        }
        Op::Lstm { time_major } => {
            let (&batch, &depth) = shape.get(usize::from(time_major)).zip(shape.last())?;
            let shapes: [&[u32]; 3] = [&[units, depth], &[units, units], &[units]];
            let mut inputs = vec![data];
            for shape in shapes {
                inputs.extend([new(Role::Constant, shape, Element::Int8)?; 4]);
            }
            [
                inputs,
                vec![
                    new(Role::State, &[batch, units], element)?,
                    new(Role::State, &[batch, units], Element::Int16)?,
                ],
            ]
            .concat()
        }
        Op::Gather { .. } => vec![data, new(role, &[units], Element::Int32)?],
        Op::Scatter { .. } => vec![
            new(Role::Constant, &[*shape.first()?, 1], Element::Int32)?,
            data,
        ],
        Op::Select => vec![new(role, &shape, Element::Bool)?, data, other],
        Op::Binary(_) | Op::MatMul { .. } | Op::Concat { .. } | Op::Stack { .. } => {
            let tail =
                &shape[rng.usize(..=shape.len()) * usize::from(matches!(op, Op::Binary(_)))..];
            vec![data, pick(rng, &[data, other, new(role, tail, element)?])]
        }
        _ => vec![data],
    };
    let node = builder.push(Node::new("", op, inputs)).ok()?;
    Some(builder[node].outputs.clone())
}

pub(crate) fn graph(seed: u64) -> Option<Graph> {
    let rng = &mut Rng::with_seed(seed);
    let mut builder = Builder::of(pick(
        rng,
        &[
            Dialect::TensorFlowLite,
            Dialect::TensorFlowLite,
            Dialect::Tosa,
        ],
    ));
    let shape =
        Vec::from_iter((0..pick(rng, &[0, 1, 2, 3, 3, 4, 4, 4, 4, 5])).map(|_| pick(rng, &SIZES)));
    let mut maps = vec![
        builder
            .tensor(Tensor::input("", shape, pick(rng, &TYPES)))
            .ok()?,
    ];
    for _ in 0..rng.u32(1..12) {
        let (data, other) = (
            pick(rng, &maps[maps.len().saturating_sub(2)..]),
            pick(rng, &maps),
        );
        maps.extend(grow(&mut builder, rng, data, other).unwrap_or_default());
    }
    builder
        .finish()
        .ok()
        .filter(|graph| !graph.nodes().is_empty())
}
