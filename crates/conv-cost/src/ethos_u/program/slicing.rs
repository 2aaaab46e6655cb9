//! Slices, which most operators read straight from the larger map.

use nn_graph::{Op, Span, TensorId};

use super::builder::Builder;
use super::maps::{Role, fold};
use super::{Access, Residence};
use crate::ethos_u::graph::Node;
use crate::ethos_u::operation::Kind;
use crate::ethos_u::shape::Shape;

impl Builder<'_> {
    /// `part` is copied unless all its readers can take it straight from the input. `taken` is its
    /// shape and batch within the input.
    pub(super) fn slice(
        &mut self,
        input: Access,
        taken: (Shape, u64),
        has_steps: bool,
        part: TensorId,
    ) {
        let (output, (shape, batch)) = (self.whole(part.0), taken);
        // Only whole rows can be taken from bricks.
        let takes_rows = (shape.width, shape.depth) == (input.shape.width, input.shape.depth);
        self.maps[input.map].needs_nhwc |= has_steps || !takes_rows;
        let map = self.maps[part.0];
        let suits_all = self.copying_reshapes(part.0).next().is_some()
            || self.uses.tensors[part.0].may_be_part && map.residence == Residence::Internal;
        if shape == output.shape && suits_all && map.tensor.role == Role::Inner {
            return self.keep_within(part.0, input);
        }
        if shape == output.shape && map.residence == Residence::Internal {
            let within = self.new_batch(taken, input).map;
            self.keep_within(within, input);
            self.uses.tensors[part.0].unsliced = Some(within);
        }
        match (shape, batch) == (input.shape, self.maps[input.map].tensor.batch) {
            true => self.copy_all(input, output),
            false => self.copy_part(input, output, taken),
        }
    }

    fn keep_within(&mut self, part: usize, whole: Access) {
        (self.maps[part].parent, self.maps[part].is_part) = (Some(whole.map), true);
    }

    /// The map of `tensor` within a larger one, if it is a slice that was copied for other readers.
    pub(super) fn unsliced(&self, TensorId(tensor): TensorId) -> Option<usize> {
        self.uses.tensors[tensor]
            .unsliced
            .filter(|_| self.maps[tensor].moved_to.is_none())
    }

    /// Lets `lower` append the steps of `node`, which reads its slices in place if it can.
    pub(super) fn reading_slices(&mut self, node: &Node<'_>, lower: impl FnOnce(&mut Self)) {
        let moves = [0, 1].map(|position| {
            let input = *node.inputs.get(position)?;
            Some((
                input.0,
                self.unsliced(input).filter(|_| self.reads_parts(node))?,
            ))
        });
        for (tensor, within) in moves.into_iter().flatten() {
            self.maps[tensor].moved_to = Some(within);
        }
        lower(self);
        for (tensor, _) in moves.into_iter().flatten() {
            self.maps[tensor].moved_to = None;
        }
        self.read_through_steps();
    }

    /// U85's elementwise work also reads the elements that the steps of a slice leave out.
    fn read_through_steps(&mut self) {
        let work = self
            .steps
            .last_mut()
            .filter(|step| self.u85 && step.layer == self.layer)
            .and_then(|step| step.work.as_mut());
        let Some(work) = work.filter(|work| matches!(work.operation.kind, Kind::Elementwise(_)))
        else {
            return;
        };
        let producer = self
            .uses
            .tensors
            .get(work.input.map)
            .and_then(|uses| uses.producer);
        if let Some((producer, _)) = producer.filter(|_| self.maps[work.input.map].is_part)
            && let Op::Slice { spans, .. } = &*self.graph.nodes[producer].op
            && spans.iter().any(|span| span.step > 1)
        {
            let reach = |span: &Span| {
                u64::from(span.count.saturating_sub(1)) * u64::from(span.step.unsigned_abs()) + 1
            };
            work.input.shape = fold(spans.iter().map(reach)).0;
        }
    }
}
