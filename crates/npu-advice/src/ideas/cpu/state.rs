//! Variables, as inputs and outputs that the application keeps.

use nn_graph::{Graph, Node, Op, Role, Span, TensorId, Window};

use crate::draft::Draft;
use crate::subject::Subject;

pub(super) fn is_about_state(node: &Node) -> bool {
    matches!(
        node.op,
        Op::VariableHandle { .. } | Op::ReadVariable | Op::AssignVariable
    ) || node.op_name == "CALL_ONCE"
}

/// Each read becomes an input, and each assignment of what a layer made an output. The handles
/// then lead to nothing.
pub(super) fn through_the_application(subject: &Subject<'_>, layers: &[usize]) -> Option<Graph> {
    let rewritten = subject
        .graph
        .rewrite_any(|builder, id, node| match node.op {
            _ if layers.binary_search(&id.0).is_err() => Ok(None),
            Op::ReadVariable => {
                let mut value = subject.output(id.0).clone();
                value.role = Role::Input;
                Ok(Some(vec![builder.tensor(value)?]))
            }
            Op::AssignVariable => {
                if builder[node.inputs[1]].role == Role::Computed {
                    builder.output(node.inputs[1])?;
                }
                Ok(Some(Vec::new()))
            }
            Op::Call { .. } => Ok(Some(Vec::new())),
            _ => Ok(None),
        });
    rewritten.ok()
}

/// One of rank 1 on one sample: each filter has a value for each frame, and weighs its past ones.
pub(super) fn svdf(draft: &mut Draft<'_>) -> Option<TensorId> {
    let (&[data, by_feature, by_time, ..], "SVDF") = (&draft.node.inputs[..], &*draft.node.op_name)
    else {
        return None;
    };
    let (&[filters, frames @ (2..)], &[1, units]) =
        (&draft.shape(by_time)[..], &draft.output.shape[..])
    else {
        return None;
    };
    let dense = (filters == units).then_some(Op::FullyConnected { keep_dims: false })?;
    let frame = draft.add(dense, &[data, by_feature])?;
    let frame = draft.reshape(frame, &[1, 1, 1, filters])?;
    let mut past = draft.builder[frame].clone();
    (past.role, past.shape[1]) = (Role::Input, frames - 1);
    let past = draft.builder.tensor(past).ok()?;
    let all = draft.add(Op::Concat { axis: 1 }, &[past, frame])?;
    let kept = draft.slice(all, &[(1, Span::run(1, frames - 1))])?;
    draft.builder.output(kept).ok()?;
    let window = Window {
        kernel: [frames, 1],
        ..Window::valid(1)
    };
    let constants = draft.weights(&[1, frames, 1, filters], filters, None)?;
    let weighed = draft.compute(Op::Depthwise { window }, &[&[all], &constants[..]].concat())?;
    draft.reshape_to_output(weighed)
}
