//! Shapes are those that NumPy and TensorFlow give for the same operators.

#![cfg(test)]

mod edits;
mod mistakes;
mod shapes;

use nn_graph::{Builder, Element, Error, Node, Op, Tensor, TensorId};

fn input(builder: &mut Builder, shape: &[u32]) -> TensorId {
    builder
        .tensor(Tensor::input("", shape, Element::Int8))
        .unwrap()
}

/// The shapes that `op` makes of inputs of these shapes.
fn apply(op: Op, shapes: &[&[u32]]) -> Result<Vec<Vec<u32>>, Error> {
    let mut builder = Builder::new();
    let inputs = Vec::from_iter(shapes.iter().map(|shape| input(&mut builder, shape)));
    let node = builder.push(Node::new("n", op, inputs))?;
    Ok(builder[node]
        .outputs
        .iter()
        .map(|&id| builder[id].shape.clone())
        .collect())
}
