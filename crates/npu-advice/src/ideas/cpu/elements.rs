//! Forms of the operators that work element by element, and of those with the wrong inputs.

use nn_graph::{Binary, Element, Op, Quantization, Reduction, Role, TensorId, Unary};

use crate::draft::Draft;

const MUL: Op = Op::Binary(Binary::Mul);
const RSQRT: Op = Op::Unary(Unary::Rsqrt);

/// The data of a layer that its source calls `op_name`.
fn data_of(draft: &Draft<'_>, op_name: &str) -> Option<TensorId> {
    (draft.node.op_name == op_name).then(|| draft.data())
}

/// Adds a step whose result has a scale of its own, as a quantiser would give it.
fn step(draft: &mut Draft<'_>, op: Op, inputs: &[TensorId]) -> Option<TensorId> {
    let made = draft.add(op, inputs)?;
    let (element, old) = (
        draft.builder[made].element,
        draft.builder[made].quantization?,
    );
    draft.retype(
        made,
        element,
        Some(Quantization::new(1.3 * old.scale, old.zero_point)),
    )
}

pub(super) fn in_8_bits(draft: &mut Draft<'_>) -> Option<TensorId> {
    let narrow = |wide: Option<Quantization>| Some(Quantization::new(256.0 * wide?.scale, 0));
    let mut inputs = draft.node.inputs.clone();
    for input in inputs.iter_mut().take(2) {
        let (element, wide) = (
            draft.builder[*input].element,
            draft.builder[*input].quantization,
        );
        if element != Element::Int8 {
            *input = draft.rescale(*input, Element::Int8, narrow(wide))?;
        }
    }
    let made = draft.compute(draft.node.op.clone(), &inputs)?;
    draft.retype(made, Element::Int8, narrow(draft.output.quantization))?;
    draft.rescale(made, draft.output.element, draft.output.quantization)
}

pub(super) fn on_equal_inputs(draft: &mut Draft<'_>) -> Option<TensorId> {
    let mut inputs = draft.node.inputs.clone();
    for input in &mut inputs {
        *input = draft.rescale(*input, draft.output.element, draft.output.quantization)?;
    }
    draft.compute(draft.node.op.clone(), &inputs)
}

pub(super) fn with_constants(draft: &mut Draft<'_>) -> Option<TensorId> {
    let mut inputs = draft.node.inputs.clone();
    for input in &mut inputs[1..] {
        let mut constant = draft.builder[*input].clone();
        constant.role = Role::Constant;
        *input = draft.builder.tensor(constant).ok()?;
    }
    draft.compute(draft.node.op.clone(), &inputs)
}

pub(super) fn normalise(draft: &mut Draft<'_>) -> Option<TensorId> {
    let data = data_of(draft, "L2_NORMALIZATION")?;
    let axes = vec![draft.shape(data).len().checked_sub(1)?];
    let squares = step(draft, MUL, &[data, data])?;
    let sum = Op::Reduce {
        kind: Reduction::Sum,
        axes,
        keep_dims: true,
    };
    let sum = step(draft, sum, &[squares])?;
    let factor = step(draft, RSQRT, &[sum])?;
    draft.compute(MUL, &[data, factor])
}

pub(super) fn square(draft: &mut Draft<'_>) -> Option<TensorId> {
    let data = data_of(draft, "SQUARE")?;
    draft.compute(MUL, &[data, data])
}

pub(super) fn root(draft: &mut Draft<'_>) -> Option<TensorId> {
    let data = data_of(draft, "SQRT")?;
    let reciprocal = step(draft, RSQRT, &[data])?;
    draft.compute(MUL, &[data, reciprocal])
}

pub(super) fn log_softmax(draft: &mut Draft<'_>) -> Option<TensorId> {
    let data = data_of(draft, "LOG_SOFTMAX").filter(|_| draft.output.element == Element::Int8)?;
    let shares = draft.add(Op::Softmax, &[data])?;
    draft.retype(
        shares,
        Element::Int8,
        Some(Quantization::new(1.0 / 256.0, -128)),
    )?;
    draft.compute(Op::Unary(Unary::Log), &[shares])
}

pub(super) fn sum_of_many(draft: &mut Draft<'_>) -> Option<TensorId> {
    let first = data_of(draft, "ADD_N")?;
    let mut others = draft.node.inputs[1..].iter();
    others.try_fold(first, |sum, &next| {
        draft.compute(Op::Binary(Binary::Add), &[sum, next])
    })
}

fn divisor(draft: &Draft<'_>) -> Option<TensorId> {
    let is_scaled = draft.output.element.bytes() <= 2;
    (draft.node.op == Op::Binary(Binary::Div) && is_scaled).then(|| draft.node.inputs[1])
}

pub(super) fn divide_by_constant(draft: &mut Draft<'_>) -> Option<TensorId> {
    let constant = divisor(draft).filter(|&it| draft.builder[it].role == Role::Constant)?;
    draft.compute(MUL, &[draft.data(), constant])
}

pub(super) fn divide(draft: &mut Draft<'_>) -> Option<TensorId> {
    let divisor = divisor(draft).filter(|&it| draft.builder[it].role != Role::Constant)?;
    let factor = step(draft, RSQRT, &[divisor])?;
    let half = step(draft, MUL, &[draft.data(), factor])?;
    draft.compute(MUL, &[half, factor])
}

pub(super) fn cast(draft: &mut Draft<'_>) -> Option<TensorId> {
    let Op::Cast(element) = draft.node.op else {
        return None;
    };
    draft.builder[draft.data()]
        .quantization
        .and(draft.output.quantization)?;
    draft.compute(Op::Rescale(element), &[draft.data()])
}
