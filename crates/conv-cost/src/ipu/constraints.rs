//! What a user asks of a plan.

use super::plan::{PerDimension, parallel_splits};
use super::shape::Shape;
use super::{Grouping, Method, Plan, Transform};
use crate::layer::MAX_RANK;
use crate::prelude::*;

/// PopLibs' plan constraints: any part of a [`Plan`] can be fixed, and the planner picks the rest.
///
/// The default fixes nothing, and `From<Plan>` fixes everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Constraints {
    /// The method's [name](Method::name).
    pub method: Option<&'static str>,
    /// The engines of AMP. Other methods ignore this.
    pub engines: Option<u32>,
    /// The chains of SLIC. Other methods ignore this.
    pub chains: Option<u32>,
    /// The grouping's groups, input channels and output channels.
    pub grouping: [Option<u32>; 3],
    /// Whether the operands are swapped.
    pub swap_operands: Option<bool>,
    /// The dimensions that are expanded. One whose kernel is 1 is the same either way.
    pub expand: Option<[bool; MAX_RANK]>,
    /// The dimensions that are flattened into the output channels, likewise.
    pub flatten: Option<[bool; MAX_RANK]>,
    /// The factors by which groups may be combined.
    pub combine_groups: Option<Vec<u32>>,
    /// The parallel split of the groups.
    pub groups: Option<u32>,
    /// The parallel split of the input channels.
    pub in_channels: Option<u32>,
    /// The parallel split of each dimension of the kernel.
    pub kernel: [Option<u32>; MAX_RANK],
    /// The parallel split of the output channels.
    pub out_channels: Option<u32>,
    /// The parallel split of the batch.
    pub batch: Option<u32>,
    /// The parallel split of each dimension of the output.
    pub field: [Option<u32>; MAX_RANK],
    /// The serial split of the input channels.
    pub serial_in_channels: Option<u32>,
    /// The serial split of the output channels.
    pub serial_out_channels: Option<u32>,
}

fn meets<T: PartialEq>(wanted: Option<T>, found: T) -> bool {
    wanted.is_none_or(|wanted| wanted == found)
}

impl Constraints {
    pub(super) fn allows_transform(&self, shape: &Shape, transform: &Transform) -> bool {
        let dimensions = shape.swapped(transform.swap_operands).dimensions;
        let effective = |wanted: [bool; MAX_RANK]| {
            // A dimension that the layer lacks stays wanted, so that no plan meets it.
            let is_idle = |index: usize| index < shape.rank && dimensions[index].kernel.size == 1;
            core::array::from_fn(|index| wanted[index] && !is_idle(index))
        };
        let factors = self.combine_groups.as_ref();
        meets(self.swap_operands, transform.swap_operands)
            && meets(self.expand.map(effective), transform.expand)
            && meets(self.flatten.map(effective), transform.flatten)
            && factors.is_none_or(|factors| factors.contains(&transform.combine_groups))
    }

    pub(super) fn allows_method(&self, method: Method, grouping: Grouping) -> bool {
        let has_its_units = match method {
            Method::Amp { engines } => meets(self.engines, engines),
            Method::Slic { chains } => meets(self.chains, chains),
            _ => true,
        };
        let [groups, in_channels, out_channels] = self.grouping;
        has_its_units
            && meets(self.method, method.name())
            && meets(groups, grouping.groups)
            && meets(in_channels, grouping.in_channels)
            && meets(out_channels, grouping.out_channels)
    }

    pub(super) fn parallel(&self) -> PerDimension<Option<u32>> {
        parallel_splits!(self)
    }

    pub(super) const fn serial(&self) -> [Option<u32>; 2] {
        [self.serial_in_channels, self.serial_out_channels]
    }
}

impl From<Plan> for Constraints {
    fn from(plan: Plan) -> Self {
        let (transform, method) = (plan.transform, plan.method);
        let (grouping, partition) = (plan.grouping, plan.partition);
        let (engines, chains) = match method {
            Method::Amp { engines } => (Some(engines), None),
            Method::Slic { chains } => (None, Some(chains)),
            _ => (None, None),
        };
        Self {
            method: Some(method.name()),
            engines,
            chains,
            grouping: [grouping.groups, grouping.in_channels, grouping.out_channels].map(Some),
            swap_operands: Some(transform.swap_operands),
            expand: Some(transform.expand),
            flatten: Some(transform.flatten),
            combine_groups: Some([transform.combine_groups].into()),
            groups: Some(partition.groups),
            in_channels: Some(partition.in_channels),
            kernel: partition.kernel.map(Some),
            out_channels: Some(partition.out_channels),
            batch: Some(partition.batch),
            field: partition.field.map(Some),
            serial_in_channels: Some(partition.serial_in_channels),
            serial_out_channels: Some(partition.serial_out_channels),
        }
    }
}
