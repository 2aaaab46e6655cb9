//! Activations that take operations of their own, where a like one would be fused.

use nn_graph::{Binary, Op, TensorId, Unary};

use crate::draft::Draft;
use crate::idea::Idea;
use crate::subject::Subject;
use crate::wording::{counted, share};
use crate::{Code, Needs};

pub(crate) fn idea<'a>(subject: &'a Subject<'a>) -> Option<Idea<'a>> {
    let layers = subject.layers(|layer, node| {
        node.op == Op::Binary(Binary::Prelu)
            && subject.cycles(&[layer]) > 0
            && subject.suits(layer, leaky)
    });
    let finding = format!(
        "{} of the cycles go to {}. A slope for each channel takes several passes over the map.",
        share(subject.cycles(&layers), subject.cost.figures.cycles),
        counted(layers.len(), "PRELU")
    );
    let text = "Use a LEAKY_RELU, whose one slope the layer before applies in passing.";
    let idea = (!layers.is_empty()).then(|| Idea::new(Code::Activation, &layers, finding))?;
    Some(idea.rewriting(text, Needs::Retraining, move || {
        subject.replacing(&layers, leaky)
    }))
}

fn leaky(draft: &mut Draft<'_>) -> Option<TensorId> {
    draft.compute(Op::Unary(Unary::LeakyRelu { alpha: 0.1 }), &[draft.data()])
}
