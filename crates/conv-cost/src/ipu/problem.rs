//! One pass of one layer on one IPU.

use super::chip::Types;
use super::shape::Shape;
use super::{Calibration, Ipu};
use crate::{Bytes, Error, ErrorKind, Layer, Pass};

/// All that a plan's cost depends on, but for the plan.
pub(super) struct Problem<'a> {
    pub(super) pass: Pass,
    pub(super) shape: Shape,
    pub(super) types: Types,
    pub(super) tiles: u32,
    pub(super) calibration: &'a Calibration,
}

impl<'a> Problem<'a> {
    pub(super) fn new(ipu: &'a Ipu, layer: &Layer, pass: Pass) -> Result<Self, Error> {
        let types = ipu.types(layer)?;
        // The limit on temporary memory leaves the tensors out, but the tiles still hold them.
        let (needed, allowed) = (
            Bytes(layer.tensor_bytes().div_ceil(ipu.tiles.into())),
            ipu.chip.tile_memory(),
        );
        if needed > allowed {
            return Err(ErrorKind::DoesNotFit { needed, allowed }.into());
        }
        Ok(Self {
            pass,
            shape: Shape::new(layer, pass),
            types,
            tiles: ipu.tiles,
            calibration: &ipu.calibration,
        })
    }
}
