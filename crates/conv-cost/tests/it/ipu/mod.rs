//! The IPU planner.

#![cfg(test)]

mod check;
#[cfg(feature = "serde")]
mod constraints;
mod search;
mod stages;
#[cfg(feature = "serde")]
mod with_data;

use conv_cost::ipu::{Constraints, CostedPlan, Ipu};
use conv_cost::{Axis, DataType, Layer, Pass};

/// A 3x3 layer from the middle of a ResNet.
fn resnet_layer() -> Layer {
    let axis = Axis::new(28, 3).with_same_padding();
    Layer::convolution(DataType::Half, 128, 128, &[axis, axis])
        .batch(4)
        .build()
        .unwrap()
}

fn best(ipu: &Ipu, layer: &Layer, pass: Pass) -> CostedPlan {
    ipu.plan(layer, pass, &Constraints::default()).unwrap().best
}
