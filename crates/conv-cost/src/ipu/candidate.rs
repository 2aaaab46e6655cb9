//! A transform with a method: the part of a plan's cost that no partition changes.

use super::plan::{PerDimension, per_dimension};
use super::problem::Problem;
use super::shape::Shape;
use super::{Grouping, Method, Partition, Plan, Transform};
use crate::layer::MAX_RANK;
use crate::{DataType, Pass};

/// A convolution after a transform, and what it costs to lay its tensors out so.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) transform: Transform,
    pub(super) shape: Shape,
    /// The cycles of starting the copies, paid in each iteration of a serial loop.
    pub(super) start: f64,
    /// The cycles of the copies themselves, which the iterations share.
    pub(super) cycles: f64,
    /// For the input and the weights, one tile's bytes of the copy that is made, or 0.
    pub(super) copied: [f64; 2],
    /// One tile's bytes of the input, the weights and the output, if spread evenly.
    pub(super) spread: [f64; 3],
}

impl Layout {
    pub(super) fn new(problem: &Problem<'_>, transform: Transform) -> Self {
        let Problem {
            shape,
            types,
            calibration: constants,
            ..
        } = problem;
        let per_tile = |shape: Shape| shape.elements().map(|all| all / f64::from(problem.tiles));
        let before = per_tile(shape.swapped(transform.swap_operands));
        let shape = shape.transformed(&transform);
        let after = per_tile(shape);
        let sizes = [types.input, types.input, types.output].map(|each| each.bytes() as f64);

        // Tensors are made in the layout that the forward pass likes. The other passes sum over
        // another dimension, so they must regroup what they share with it.
        let mut regrouped = match problem.pass {
            Pass::Forward => [false, false, false],
            Pass::Backward => [false, true, false],
            Pass::WeightUpdate => [true, true, true],
        };
        if transform.swap_operands {
            regrouped.swap(0, 1);
        }
        let mut moved = [0.0; 3];
        let mut cycles = 0.0;
        for tensor in 0..3 {
            let (before, after) = (before[tensor], after[tensor]);
            if regrouped[tensor] {
                moved[tensor] = before.min(after) * sizes[tensor];
                cycles += before.min(after) * constants.regroup_element;
            }
            // An operand grows by expansion, and the output by the zeros of a dilation put off.
            let is_output = tensor == 2;
            let grown = if is_output { before } else { after };
            if grown > before.min(after) * (1.0 + 1e-9) {
                moved[tensor] = grown * sizes[tensor];
                cycles += grown * constants.expand_element;
            }
        }
        let phases = u8::from(moved[0] + moved[1] > 0.0) + u8::from(moved[2] > 0.0);
        Self {
            transform,
            shape,
            start: f64::from(phases) * (constants.sync + constants.launch),
            cycles: cycles + moved.iter().sum::<f64>() * constants.exchange_byte,
            copied: [moved[0], moved[1]],
            spread: core::array::from_fn(|tensor| after[tensor] * sizes[tensor]),
        }
    }
}

/// A layout with a method.
pub(super) struct Candidate<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) layout: &'a Layout,
    pub(super) shape: &'a Shape,
    pub(super) method: Method,
    pub(super) grouping: Grouping,
    pub(super) vertex_type: DataType,
    /// The size of each dimension. Groups and channels are in units of the grouping.
    pub(super) sizes: PerDimension<u64>,
    /// For each dimension, the share of the outputs at which the vertex works.
    pub(super) density: [f64; MAX_RANK],
    /// For each byte of a tile's operands, the zeros that must be put in.
    pub(super) zeros: f64,
}

impl<'a> Candidate<'a> {
    pub(super) fn new(
        problem: &'a Problem<'a>,
        layout: &'a Layout,
        method: Method,
        grouping: Grouping,
    ) -> Self {
        let shape = &layout.shape;
        let groups = shape.groups.div_ceil(grouping.groups.into());
        let in_channels = shape.in_channels.div_ceil(grouping.in_channels.into());
        let sizes = per_dimension(
            groups,
            in_channels,
            shape.dimensions.map(|each| each.kernel.size),
            shape.out_channels.div_ceil(grouping.out_channels.into()),
            shape.batch,
            shape.dimensions.map(|each| each.output.size),
        );

        let unit = f64::from(grouping.groups * grouping.in_channels);
        let padded = groups as f64 * in_channels as f64 * unit;
        let mut zeros = 1.0 - shape.groups as f64 * shape.in_channels as f64 / padded;
        let mut density = shape.dimensions.map(|each| each.density());
        if let Method::Slic { .. } = method {
            // The window cannot skip the zeros of a row, so they are written out.
            let row = &mut density[shape.rank - 1];
            zeros += 1.0 / *row - 1.0;
            *row = 1.0;
        }
        Self {
            problem,
            layout,
            shape,
            method,
            grouping,
            vertex_type: operand_type(method, problem.types.input),
            sizes,
            density,
            zeros,
        }
    }

    pub(super) const fn plan(&self, partition: Partition) -> Plan {
        Plan {
            transform: self.layout.transform,
            method: self.method,
            grouping: self.grouping,
            partition,
        }
    }
}

/// The type that `method` multiplies in. Only the matrix unit takes 8-bit floats.
fn operand_type(method: Method, input: DataType) -> DataType {
    match (method, input) {
        (Method::Hmac | Method::Vmac | Method::OuterProduct, DataType::Quarter) => DataType::Half,
        _ => input,
    }
}
