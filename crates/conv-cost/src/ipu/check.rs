//! Judges a plan by the hardware's rules, with no use of the planner's choices or its shapes.

use super::chip::Types;
use super::plan::{DIMENSION_NAMES, IN_CHANNELS, OUT_CHANNELS, PerDimension, per_dimension};
use super::{Grouping, Method, Plan};
use crate::layer::MAX_RANK;
use crate::prelude::*;
use crate::reason::first_reason;
use crate::search::Violation;
use crate::{Axis, DataType, Layer, Pass};

/// The loops of a transformed pass.
struct Loops {
    /// The trip counts, with groups and channels counted singly.
    counts: PerDimension<u64>,
    /// Whether the innermost dimension has a stride and a dilation that a sliding window can take.
    can_slide: bool,
    has_kernel: bool,
}

/// Every rule of structure that `plan` breaks.
pub(super) fn violations(
    layer: &Layer,
    pass: Pass,
    types: Types,
    tiles: u32,
    plan: &Plan,
) -> Vec<Violation> {
    let loops = match loops(layer, pass, plan) {
        Ok(loops) => loops,
        Err(violation) => return [violation].into(),
    };
    if let Some(rule) = broken_method_rule(types, &loops, plan) {
        let found = format!("{:?} with {:?}", plan.method, plan.grouping);
        return [Violation::new("method", rule, found)].into();
    }

    let mut found = Vec::new();
    let Plan {
        grouping,
        partition,
        ..
    } = plan;
    let (one, parallel) = ([1; MAX_RANK], partition.parallel());
    let units = per_dimension(
        grouping.groups,
        grouping.in_channels,
        one,
        grouping.out_channels,
        1,
        one,
    );
    for (index, name) in DIMENSION_NAMES.iter().enumerate() {
        let size = loops.counts[index].div_ceil(units[index].into());
        let parts = u64::from(parallel[index]);
        let steps = match index {
            IN_CHANNELS => partition.serial_in_channels,
            OUT_CHANNELS => partition.serial_out_channels,
            _ => 1,
        };
        if !(1..=size).contains(&parts) {
            found.push(Violation::new(
                "split",
                format_args!("1 to {size} parts of {name}"),
                parts,
            ));
        } else if !(1..=size.div_ceil(parts)).contains(&steps.into()) {
            let expected = format_args!("1 to {} serial parts of {name}", size.div_ceil(parts));
            found.push(Violation::new("split", expected, steps));
        }
    }
    if partition.serial_in_channels > 1 && partition.serial_out_channels > 1 {
        found.push(Violation::new("split", "at most one serial split", "two"));
    }
    if partition.tiles() > tiles.into() {
        found.push(Violation::new(
            "tiles",
            format_args!("at most {tiles} tiles"),
            partition.tiles(),
        ));
    }
    found
}

/// Each pass multiplies two of the layer's three tensors into the third. This gives the indices of
/// the two and of the third, among the layer's input, weights and output.
fn roles(pass: Pass, is_swapped: bool) -> [usize; 3] {
    let [first, second, result] = match pass {
        Pass::Forward => [0, 1, 2],
        Pass::Backward => [2, 1, 0],
        Pass::WeightUpdate => [0, 2, 1],
    };
    if is_swapped {
        [second, first, result]
    } else {
        [first, second, result]
    }
}

fn loops(layer: &Layer, pass: Pass, plan: &Plan) -> Result<Loops, Violation> {
    let transform = &plan.transform;
    let roles = roles(pass, transform.swap_operands);
    // A dimension that is not spatial belongs to two tensors, and is listed under the third.
    let lacked = [layer.out_channels(), layer.batch(), layer.in_channels()];
    let [mut outputs, mut batch, mut inputs] = roles.map(|tensor| u64::from(lacked[tensor]));

    let (mut kernel, mut field) = ([1; MAX_RANK], [1; MAX_RANK]);
    let (mut flat, mut can_slide) = (None, true);
    for index in 0..MAX_RANK {
        let axis = layer.axes().get(index).copied().unwrap_or(Axis::new(1, 1));
        let sizes = [axis.kept_field(), axis.taps(), axis.computed_output()];
        let steps = [axis.input_dilation, axis.kernel_dilation, axis.stride];
        let [read, taps, written] = roles.map(|tensor| sizes[tensor]);
        let positions = match (transform.expand[index], transform.flatten[index]) {
            (false, false) if index >= layer.axes().len() => continue,
            (false, false) if taps > 1 => {
                (kernel[index], field[index]) = (taps, written);
                can_slide = steps[roles[1]] == 1 && (steps[roles[2]] <= 2 || written == 1);
                continue;
            }
            (false, false) => read.min(written),
            (true, false) if taps > 1 => {
                inputs = inputs.saturating_mul(taps);
                written
            }
            (false, true) if taps > 1 => {
                inputs = inputs.saturating_mul(read);
                outputs = outputs.saturating_mul(written);
                1
            }
            _ => {
                let expected = "at most one transform of a dimension, and only if it has a kernel";
                return Err(Violation::new(
                    "transform",
                    expected,
                    format_args!("more in dimension {index}"),
                ));
            }
        };
        (flat, can_slide) = (Some(index), true);
        batch = batch.saturating_mul(positions);
    }
    if let Some(index) = flat {
        (field[index], batch) = (batch, 1);
    }

    let (groups, factor) = (
        u64::from(layer.groups()),
        u64::from(transform.combine_groups),
    );
    if !factor.is_power_of_two() || factor > groups.next_power_of_two().min(16) {
        let expected =
            "groups combined by 1, 2, 4, 8 or 16, and by no more than it takes to join all";
        return Err(Violation::new("transform", expected, factor));
    }
    let [inputs, outputs] = [inputs, outputs].map(|channels| channels.saturating_mul(factor));
    Ok(Loops {
        counts: per_dimension(
            groups.div_ceil(factor),
            inputs,
            kernel,
            outputs,
            batch,
            field,
        ),
        can_slide,
        has_kernel: kernel != [1; MAX_RANK],
    })
}

/// What the first rule that the method breaks would expect.
fn broken_method_rule(types: Types, loops: &Loops, plan: &Plan) -> Option<&'static str> {
    let Grouping {
        groups,
        in_channels,
        out_channels,
    } = plan.grouping;
    let grouping = (groups, in_channels, out_channels);
    let in_bytes = u64::from(in_channels) * types.input.bytes();
    match plan.method {
        Method::Amp { engines } => first_reason! {
            engines != 8 && engines != types.engines
                => "8 engines, or 16 where the chip has them for these types",
            groups != 1 || !matches!(in_bytes, 8 | 16 | 32)
                => "one group with 8, 16 or 32 bytes of input channels",
            out_channels != engines && out_channels != 16
                => "16 output channels, or one for each engine",
        },
        Method::Slic { chains } => first_reason! {
            chains != 2 && chains != types.engines / 4
                => "2 chains, or 4 where the chip has them for these types",
            types.input == DataType::Float => "half or quarter data",
            !loops.can_slide => "an innermost stride of 1 or 2 and no kernel dilation there",
            !matches!(grouping, (4 | 8 | 16, 1, 1) | (2, 2, 2) | (1, 4, 4))
                => "4x1x1, 8x1x1, 16x1x1, 2x2x2 or 1x4x4",
        },
        Method::Hmac => first_reason! {
            !matches!(grouping, (1, 1 | 2 | 4 | 8 | 16, 1 | 2))
                => "one group, up to 16 input channels in a power of 2, and 1 or 2 output channels",
            out_channels != 1 && types.partials != DataType::Half
                => "half partials with 2 output channels",
        },
        Method::Vmac => first_reason! {
            !matches!(grouping, (4 | 8 | 16, 1, 1)) => "4x1x1, 8x1x1 or 16x1x1",
        },
        Method::OuterProduct => first_reason! {
            grouping != (1, 1, 1) => "a grouping of 1x1x1",
            loops.counts[IN_CHANNELS] != 1 || loops.has_kernel
                => "one input channel and a kernel of 1",
        },
    }
}
