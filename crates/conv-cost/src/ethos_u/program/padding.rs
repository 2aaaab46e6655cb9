//! Padding, with a constant or a mirror image.

use super::Access;
use super::builder::Builder;
use super::maps::Role;
use crate::ethos_u::graph::Node;
use crate::ethos_u::shape::{BRICK_DEPTH, Shape};

impl Builder<'_> {
    pub(super) fn pad(&mut self, node: &Node<'_>, amounts: &[[u32; 2]], mirror: bool) {
        let (input, output) = (self.whole(node.inputs[0].0), self.whole(node.outputs[0].0));
        if self.is_absorbed(node) {
            let map = &mut self.maps[output.map];
            (map.parent, map.moved_to) = (Some(input.map), Some(input.map));
            return;
        }
        if !self.is_written_into(node.inputs[0].0, output.map) {
            self.copy_part(
                input,
                output,
                (input.shape, self.maps[input.map].tensor.batch),
            );
        }
        match mirror {
            true => self.mirror_borders(amounts, input, output),
            false => self.fill_borders(node, amounts, output),
        }
    }

    /// Each border is a copy of constants, as long as the padded map.
    fn fill_borders(&mut self, node: &Node<'_>, amounts: &[[u32; 2]], output: Access) {
        let sizes = &self.graph.graph[node.outputs[0]].shape;
        let product = |sizes: &[u32]| sizes.iter().map(|&size| u64::from(size)).product();
        let has_batch = self.maps[output.map].tensor.batch > 1;
        for (axis, &[before, after]) in amounts.iter().enumerate().rev() {
            let border = |count| match sizes.len() - axis {
                1 if !has_batch => output.shape.with_depth(count),
                3 if !has_batch => output.shape.with_height(count),
                _ => Shape::new(product(&sizes[..axis]), count, product(&sizes[axis + 1..])),
            };
            // A part has to start on a brick.
            let starts = [before, if after > 0 { sizes[axis] - after } else { 0 }];
            let splits_bricks =
                axis + 1 == sizes.len() && starts.iter().any(|&at| u64::from(at) % BRICK_DEPTH > 0);
            self.maps[output.map].needs_nhwc |= has_batch || splits_bricks;
            for count in [after, before].into_iter().filter(|&count| count > 0) {
                let border = border(count.into());
                let constants = self.new_map(border, output.element_bytes, Role::Constant);
                self.copy_part(constants, output, (border, 1));
            }
        }
    }

    /// Rows are mirrored from the input, and then columns from the output. Vela leaves any other
    /// border unwritten.
    fn mirror_borders(&mut self, amounts: &[[u32; 2]], input: Access, output: Access) {
        let counts = |from_end| {
            let counts = amounts.iter().rev().nth(from_end).into_iter().flatten();
            counts.map(|&count| u64::from(count))
        };
        let batch = self.maps[input.map].tensor.batch;
        self.maps[output.map].needs_nhwc |= counts(1).chain(counts(2)).any(|count| count > 0);
        for height in counts(2) {
            let rows = input.shape.with_height(height);
            self.copy_part(input, output, (rows, batch));
        }
        for width in counts(1) {
            let columns = Shape {
                width,
                ..output.shape
            };
            self.copy_part(output, output, (columns, batch));
        }
    }
}
