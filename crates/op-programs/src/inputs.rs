//! The shapes, layouts and values of a program's inputs.

use fastrand::Rng;
use itertools::Itertools;
use op_cases::TensorSpec;
use tensor_compare::{DType, Value};

use crate::span::{Domain, Span, UNIT, span};
use crate::types::{is_float, room};

/// Small ones, and those around the widths of vectors and tiles.
const SIZES: [u64; 22] = [
    1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 8, 9, 12, 15, 16, 17, 31, 33, 64, 67,
];
/// Compilers split longer sums.
const LONG_SIZES: [u64; 4] = [129, 257, 1025, 4099];
const MOST_ELEMENTS: u64 = 4200;

const FLOAT_SPANS: [Span; 9] = [
    span(-2.0, 2.0),
    span(-2.0, 2.0),
    span(-0.875, 0.875),
    span(0.125, 0.875),
    span(0.25, 3.0),
    span(1.25, 5.0),
    span(-3.0, -0.25),
    span(-8.0, 8.0),
    span(-100.0, 100.0),
];
const INTEGER_SPANS: [Span; 6] = [
    span(-5.0, 5.0),
    span(0.0, 5.0),
    span(1.0, 4.0),
    span(-9.0, -1.0),
    span(-100.0, 100.0),
    span(-1e8, 1e8),
];
/// Signs of zero, and the places where functions have a kink, a jump or a tie.
const EDGES: [f64; 8] = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.5, 6.0];

pub(crate) fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub(crate) fn size(rng: &mut Rng) -> u64 {
    pick(rng, &SIZES)
}

pub(crate) fn shape(rng: &mut Rng) -> Vec<u64> {
    let rank = pick(rng, &[1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5]);
    loop {
        let mut shape = Vec::from_iter((0..rank).map(|_| size(rng)));
        if rng.u8(..10) == 0 {
            shape[rng.usize(..rank)] = pick(rng, &LONG_SIZES);
        }
        if shape.iter().product::<u64>() <= MOST_ELEMENTS {
            return shape;
        }
    }
}

/// Values of `dtype` in `domain`. With `is_edgy`, narrow integers may fill their type.
pub(crate) fn values(rng: &mut Rng, dtype: DType, domain: Domain, is_edgy: bool) -> Option<Span> {
    let mut choices = match dtype {
        DType::Bool => vec![UNIT],
        _ if is_float(dtype) => FLOAT_SPANS.to_vec(),
        _ => INTEGER_SPANS.to_vec(),
    };
    choices.extend((is_edgy && !is_float(dtype) && dtype.bytes() <= 2).then(|| room(dtype)));
    choices.retain(|&it| domain.admits(it, false) && it.is_within(room(dtype)));
    rng.choice(choices)
}

/// A tensor in one of many layouts. If it `is_wild`, NaN and infinities are among its values.
pub(crate) fn tensor(
    rng: &mut Rng,
    (dtype, shape): (DType, &[u64]),
    values: Span,
    is_wild: bool,
) -> TensorSpec {
    let mut tensor = TensorSpec::new(dtype, shape.to_vec());
    let number = |value: f64| match is_float(dtype) {
        true => Value::Float(value),
        false => Value::Integer(value as i128),
    };
    (tensor.range.low, tensor.range.high) = (number(values.low), number(values.high));
    if is_float(dtype) {
        let edges = EDGES.into_iter().filter(|&it| values.with(it) == values);
        let wild = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
        let extras = edges.chain(wild.into_iter().filter(|_| is_wild));
        tensor.range.extras = extras.filter(|_| rng.bool()).map(number).collect();
    }
    if !shape.is_empty() && rng.u8(..3) == 0 {
        lay_out(rng, &mut tensor);
    }
    tensor
}

/// Makes it a view: transposed, channels last, sliced or expanded.
fn lay_out(rng: &mut Rng, tensor: &mut TensorSpec) {
    let rank = tensor.shape.len();
    // From the outermost dimension to the innermost.
    let mut order = (0..rank).collect_vec();
    let (mut steps, mut gaps) = (vec![1; rank], vec![0; rank]);
    match rng.u8(..8) {
        0..3 => rng.shuffle(&mut order),
        3 => order[1.min(rank - 1)..].rotate_left(1),
        4 => steps[rng.usize(..rank)] = 2,
        5 | 6 => (gaps[rng.usize(..rank)], tensor.offset) = (rng.u64(1..4), rng.u64(..4)),
        _ => steps[rng.usize(..rank)] = 0,
    }
    let mut extent = 1;
    for &axis in order.iter().rev() {
        tensor.strides[axis] = extent * steps[axis];
        extent *= (tensor.shape[axis] * steps[axis] + gaps[axis]).max(1);
    }
    tensor.storage = vec![tensor.offset + extent];
}
