//! The operators that slide a window: convolutions and pools.
//!
//! Steps and passes are as in `computing`.
//!
//! | Operator | Operations |
//! |---|---|
//! | `CONV_2D`, `DEPTHWISE_CONV_2D`, pools | One for each sample of the batch. A convolution of one point takes the whole batch. |
//! | with groups | One convolution for each group. Groups of one channel are a depthwise convolution. |
//! | with a stride above 3 | One for each position of the output. Each fetches all the weights again, which often takes longer than its own work. |
//! | of one point and 16-bit data | U85-256 also has a micro-block of 1x2x16 for it, which takes 32 input channels at a time. |
//! | with a dilation above 2 | A larger kernel, with zeros between the weights. |
//! | with a depth multiplier | One for each multiple, and seven transpositions. One input channel makes an ordinary convolution. |
//! | with weights that are a map (U85) | For each row of each group: a pass for the biases, and a matrix product for each position in the kernel. |
//! | `TRANSPOSE_CONV` | U55, U65: a convolution of the input with zeros between its elements. U85: a smaller convolution for each position within a stride, each costed as the whole output. |
//! | `FULLY_CONNECTED` | A convolution of one point, with the rows laid out as a plane of up to 16 rows. |
//! | `BATCH_MATMUL`, `FULLY_CONNECTED` with weights that are a map | A transposition of the second matrix, merged with a `TRANSPOSE` before it. U85: one convolution for each matrix. U55, U65: a step and a sum for each column, through 32-bit scratch in the arena. This is tens of times slower than on U85. |
//! | `UNIDIRECTIONAL_SEQUENCE_LSTM` | For each time step: eight `FULLY_CONNECTED`, eight steps and six passes. With time first, a step takes the whole batch; otherwise each sample runs on its own. |

use super::builder::Builder;
use super::maps::Role;
use super::transposing::{SWAP_ENDS, SWAP_INNER, SWAP_OUTER};
use super::work::copy;
use super::{Access, Work};
use crate::ethos_u::graph::Node;
use crate::ethos_u::operation::{Arithmetic, Kind, Operation, rows_as_plane};
use crate::ethos_u::shape::{BRICK_DEPTH, Shape, Window};

impl From<nn_graph::Window> for Window {
    fn from(window: nn_graph::Window) -> Self {
        Self {
            kernel: window.kernel.map(u64::from),
            stride: window.stride.map(u64::from),
            dilation: window.dilation.map(u64::from),
        }
    }
}

impl Builder<'_> {
    /// Groups of one input channel make a depthwise convolution. Others run one after the other.
    pub(super) fn convolution(&mut self, node: &Node<'_>, window: Window, groups: u64) {
        let input = self.whole(node.inputs[0].0);
        if groups > 1 && groups == input.shape.depth {
            return self.depthwise(node, window);
        }
        let is_varying = self.weights(node.inputs[1]).is_none();
        self.with_activation(node, groups > 1 || is_varying, |builder, output| {
            if is_varying {
                return builder.convolution_of_maps(node, window, groups, output);
            }
            let [input, output] = [input, output].map(|whole| {
                let depth = whole.shape.depth / groups;
                builder.maps[whole.map].needs_nhwc |=
                    groups > 1 && !depth.is_multiple_of(BRICK_DEPTH);
                let mut shape = whole.shape.with_depth(depth);
                // With a kernel of one point, the samples are only more positions.
                if builder.batch > 1 && window == Window::POINT {
                    shape = rows_as_plane(builder.batch * shape.area(), depth);
                }
                whole.seen_as(shape)
            });
            if window == Window::POINT {
                builder.batch = 1;
            }
            builder.push_convolution(node, Kind::Convolution, window, [input, output], groups);
            builder.peel_first_runs();
        });
    }

    /// With a depth multiplier, one runs for each multiple, and their results are interleaved.
    pub(super) fn depthwise(&mut self, node: &Node<'_>, window: Window) {
        let input = self.whole(node.inputs[0].0);
        let multiples = match input.shape.depth {
            1 => 1,
            depth => self.whole(node.outputs[0].0).shape.depth / depth,
        };
        if self.weights(node.inputs[1]).is_none() {
            return self.with_activation(node, true, |builder, output| {
                builder.convolution_of_maps(node, window, input.shape.depth, output);
            });
        }
        self.with_activation(node, false, |builder, output| {
            if multiples == 1 {
                builder.push_convolution(node, Kind::Depthwise, window, [input, output], 1);
                return builder.peel_first_runs();
            }
            let one = output.shape.with_depth(input.shape.depth);
            let stack = Shape::new(multiples * one.height, one.width, one.depth);
            let stack = builder.temp(stack, output.element_bytes);
            let maps = [input, stack.seen_as(one)];
            builder.push_convolution(node, Kind::Depthwise, window, maps, multiples);
            builder.interleave(stack, one, multiples, output);
        });
    }

    /// Moves the axis of a `stack` of maps like `one` from first to last, two axes at a time.
    fn interleave(&mut self, stack: Access, one: Shape, count: u64, output: Access) {
        let [height, width, depth] = one.sizes();
        let passes = [
            (Shape::new(count, height, width * depth), SWAP_OUTER),
            (Shape::new(height, count, width * depth), SWAP_OUTER),
            (Shape::new(count * height, width, depth), SWAP_INNER),
            (Shape::new(count, height * depth, width), SWAP_ENDS),
            (Shape::new(width * height, depth, count), SWAP_INNER),
            (Shape::new(width, height, depth * count), SWAP_OUTER),
            (Shape::new(height * width, count, depth), SWAP_INNER),
        ];
        self.repeat(self.batch, |builder| {
            builder.permute(&passes, stack, output)
        });
    }

    /// U55 and U65 convolve the input with zeros between its elements. U85 skips the zeros, with
    /// one small convolution for each position within a stride. Vela costs each of those as if it
    /// made the whole output.
    pub(super) fn transposed_convolution(&mut self, node: &Node<'_>, window: Window) {
        let input = self.whole(node.inputs[0].0);
        let Window { kernel, stride, .. } = window;
        let is_phased = self.u85 && stride != [1, 1];
        self.with_activation(node, is_phased, |builder, output| {
            if !is_phased {
                builder.push_convolution(
                    node,
                    Kind::Convolution,
                    Window::of(kernel),
                    [input, output],
                    1,
                );
                return builder.edit_last(|work| {
                    work.operation.upscaled = stride != [1, 1];
                    work.is_stripable = stride == [1, 1];
                });
            }
            builder.maps[output.map].needs_nhwc = true;
            // Along each axis, the size of a phase's kernel and how many phases have it.
            let [down, across] = [0, 1].map(|axis| {
                let (size, longer) = (kernel[axis] / stride[axis], kernel[axis] % stride[axis]);
                [(size + 1, longer), (size.max(1), stride[axis] - longer)]
            });
            for ((height, rows), (width, columns)) in down
                .into_iter()
                .flat_map(|row| across.map(|column| (row, column)))
            {
                if rows * columns > 0 {
                    let window = Window::of([height, width]);
                    builder.push_convolution(
                        node,
                        Kind::Convolution,
                        window,
                        [input, output],
                        rows * columns,
                    );
                    builder
                        .edit_last(|work| (work.is_stripable, work.is_activated) = (false, true));
                    builder.peel_first_runs();
                }
            }
        });
    }

    /// With weights that are a feature map, each row of each group starts from the biases and adds
    /// a matrix product for each position in the kernel. Padding has to be there in memory.
    fn convolution_of_maps(
        &mut self,
        node: &Node<'_>,
        window: Window,
        groups: u64,
        output: Access,
    ) {
        let mut input = self.whole(node.inputs[0].0);
        let ([height, width], depth) = (output.shape.plane(), output.shape.depth / groups);
        let [tall, wide] = [0, 1]
            .map(|axis| (output.shape.plane()[axis] - 1) * window.stride[axis] + window.span(axis));
        if tall > input.shape.height || wide > input.shape.width {
            let padded = self.temp(
                Shape::new(tall, wide, input.shape.depth),
                input.element_bytes,
            );
            self.push(copy(input, padded.seen_as(input.shape)));
            let [height, width, depth] = input.shape.sizes();
            let borders = [(tall > height, [1, wide]), (wide > width, [tall, 1])];
            for (_, [rows, columns]) in borders.into_iter().filter(|&(is_there, _)| is_there) {
                let zeros = self.new_map(
                    Shape::new(rows, columns, depth),
                    input.element_bytes,
                    Role::Constant,
                );
                self.repeat(2, |builder| {
                    builder.push(copy(zeros, padded.seen_as(zeros.shape)))
                });
            }
            self.maps[padded.map].needs_nhwc = true;
            input = padded;
        }
        let (row, channels) = (Shape::new(1, width, depth), input.shape.depth / groups);
        let (biases, zero) = (self.temp(row, 4), self.scalar(4));
        let stated = self.new_map(Shape::ONE.with_depth(depth), 4, Role::Constant);
        self.push_elementwise(Arithmetic::Add, stated, zero, biases);
        let weights = self
            .rows(node.inputs[1])
            .seen_as(Shape::new(1, depth, channels));
        let input = input.seen_as(row.with_depth(channels));
        self.repeat(height * groups, |builder| {
            builder.pool(Kind::Preload, Window::POINT, biases, output.seen_as(row));
            builder.hold(input);
            builder.repeat(window.area(), |builder| {
                builder.multiply(input, weights, output.seen_as(row));
                builder.hold(biases);
            });
        });
    }

    /// Appends a convolution that runs once for each of `groups`, with that group's weights.
    fn push_convolution(
        &mut self,
        node: &Node<'_>,
        kind: Kind,
        window: Window,
        [input, output]: [Access; 2],
        groups: u64,
    ) {
        let operation = Operation::new(kind, input.shape, output.shape, window);
        let weights = self.weights(node.inputs[1]);
        self.push(Work {
            weights: Some(weights.unwrap_or_default().dilated(window, &operation)),
            groups,
            is_stripable: true,
            ..Work::with_operation(operation, input, output)
        });
    }

    /// A run fetches its weights during the one before. The first run of the last step follows
    /// other work, and the second follows one that may have waited for its weights. Only from the
    /// third on are they all alike.
    fn peel_first_runs(&mut self) {
        if self.peel_first_run() && self.peel_first_run() {
            self.edit_last(|work| work.operation.is_steady_state = true);
        }
    }

    /// Makes the first run of the last step a step of its own, if there are others.
    fn peel_first_run(&mut self) -> bool {
        let Some(mut rest) = self.steps.last().cloned() else {
            return false;
        };
        let Some(work) = rest
            .work
            .as_mut()
            .filter(|it| it.repeats > 1 || it.groups > 1)
        else {
            return false;
        };
        work.is_stripable = false;
        let mut first = *work;
        if work.repeats > 1 {
            (first.repeats, work.repeats, work.shares_constants) = (1, work.repeats - 1, true);
        } else {
            (first.groups, work.groups) = (1, work.groups - 1);
        }
        self.edit_last(|work| *work = first);
        self.steps.push(rest);
        true
    }

    pub(super) fn pooling(&mut self, node: &Node<'_>, kind: Kind, window: Window) {
        let input = self.whole(node.inputs[0].0);
        self.with_activation(node, false, |builder, output| {
            builder.pool(kind, window, input, output)
        });
    }

    pub(super) fn pool(&mut self, kind: Kind, window: Window, input: Access, output: Access) {
        self.push(Work {
            is_stripable: true,
            ..Work::new(kind, window, input, output)
        });
    }

    /// Lets `append` make the node's output. If that takes several operations, because it
    /// `is_cut` or for its batch or its stride, a fused activation follows as one of its own.
    fn with_activation(
        &mut self,
        node: &Node<'_>,
        is_cut: bool,
        append: impl FnOnce(&mut Self, Access),
    ) {
        let output = self.whole(node.outputs[0].0);
        let window = node
            .op
            .window()
            .map(|&it| Window::from(it).simplified(output.shape));
        let is_cut = is_cut || self.batch > 1 || window.is_some_and(|it| it.has_long_stride());
        // On a shallow map it runs apart in any case.
        if !(node.clamps && is_cut) || self.deeper_view(output.map).is_some() {
            return append(self, output);
        }
        let unclamped = self.temp(output.shape, output.element_bytes);
        append(self, unclamped);
        self.batch = 1;
        let rows = self.rows(node.outputs[0]);
        self.pointwise(unclamped.seen_as(rows.shape), rows);
    }
}
