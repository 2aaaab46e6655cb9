//! One pass of one layer on one IPU.

use super::Calibration;
use super::chip::Types;
use super::shape::Shape;
use crate::Pass;

/// All that a plan's cost depends on, but for the plan.
pub(super) struct Problem<'a> {
    pub(super) pass: Pass,
    pub(super) shape: Shape,
    pub(super) types: Types,
    pub(super) tiles: u32,
    pub(super) calibration: &'a Calibration,
}
