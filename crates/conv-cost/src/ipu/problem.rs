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
        let (input, output) = (layer.input_type(), layer.output_type());
        let types = ipu.types(layer)?;
        let read = (layer.input_elements() + layer.weight_elements()) * input.bytes();
        let tensors = read + layer.output_elements() * output.bytes();
        // The limit on temporary memory leaves the tensors out, but the tiles still hold them.
        let (needed, allowed) = (
            Bytes(tensors.div_ceil(ipu.tiles.into())),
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
