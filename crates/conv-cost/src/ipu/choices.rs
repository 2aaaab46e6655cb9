//! The transforms and methods that the planner tries.

use super::chip::Types;
use super::problem::Problem;
use super::shape::Shape;
use super::{Grouping, Method, Transform};
use crate::DataType;
use crate::prelude::*;

/// The factors by which groups can be combined.
pub(super) const GROUP_FACTORS: [u32; 5] = [1, 2, 4, 8, 16];

/// Every transform that changes the convolution, and the one that does not.
pub(super) fn transforms(problem: &Problem<'_>) -> Vec<Transform> {
    let mut all = Vec::new();
    for swap_operands in [false, true] {
        let shape = problem.shape.swapped(swap_operands);
        let factors = GROUP_FACTORS.into_iter();
        let factors = factors.filter(|&factor| u64::from(factor) < 2 * shape.groups);
        let mut these = Vec::from_iter(factors.map(|combine_groups| Transform {
            swap_operands,
            combine_groups,
            ..Transform::default()
        }));
        for (index, dimension) in shape.dimensions.iter().enumerate() {
            if dimension.kernel.size == 1 {
                continue;
            }
            for plain in these.clone() {
                let (mut expanded, mut flattened) = (plain, plain);
                expanded.expand[index] = true;
                flattened.flatten[index] = true;
                these.extend([expanded, flattened]);
            }
        }
        all.append(&mut these);
    }
    all
}

/// Every method, with each of its groupings, that can run `shape`.
pub(super) fn methods(types: Types, shape: &Shape) -> Vec<(Method, Grouping)> {
    let mut all = Vec::new();
    for engines in [16, 8]
        .into_iter()
        .filter(|&engines| engines <= types.engines)
    {
        for width in [8, 16].into_iter().filter(|&width| width >= engines) {
            let depths = [1, 2, 4].map(|rows| types.amp_depth() / rows);
            all.extend(
                depths.map(|depth| (Method::Amp { engines }, Grouping::new(1, depth, width))),
            );
        }
    }
    let row = shape.innermost();
    if types.input != DataType::Float && row.output.step <= 2 && row.kernel.step == 1 {
        for chains in [4, 2]
            .into_iter()
            .filter(|&chains| 4 * chains <= types.engines)
        {
            let groupings = [(4, 1), (2, 2), (1, 4), (8, 1), (16, 1)];
            all.extend(groupings.map(|(groups, channels)| {
                (
                    Method::Slic { chains },
                    Grouping::new(groups, channels, channels),
                )
            }));
        }
    }
    let widest = if types.partials == DataType::Half {
        2
    } else {
        1
    };
    for width in 1..=widest {
        all.extend([4, 2, 1, 8, 16].map(|depth| (Method::Hmac, Grouping::new(1, depth, width))));
    }
    all.extend([4, 8, 16].map(|groups| (Method::Vmac, Grouping::new(groups, 1, 1))));
    if shape.in_channels == 1 && shape.is_pointwise() {
        all.push((Method::OuterProduct, Grouping::new(1, 1, 1)));
    }
    all
}
