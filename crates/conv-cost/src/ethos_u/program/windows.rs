//! The operators that slide a window: convolutions, matrix products, pools and means.

use super::builder::{Builder, Role};
use super::{Access, Work};
use crate::ethos_u::npu::unvalidated;
use crate::ethos_u::operation::{Arithmetic, Kind, Operation, rows_as_plane};
use crate::ethos_u::shape::{Shape, Window};
use crate::ethos_u::weights::Weights;

#[derive(Clone, Copy, Debug)]
pub(super) struct Filter {
    pub window: Window,
    /// They divide the input's channels and the output's. Only an ordinary convolution has several.
    pub groups: u64,
    pub weights: Weights,
}

impl Builder<'_> {
    /// Groups of one input channel make a depthwise convolution. Others run one after the other.
    pub(super) fn convolution(&mut self, filter: Filter, input: Access, output: Access) {
        let groups = filter.groups;
        if groups > 1 && groups == input.shape.depth {
            return self.depthwise(
                Filter {
                    groups: 1,
                    ..filter
                },
                input,
                output,
            );
        }
        self.doubt(groups > 1, unvalidated::GROUPS);
        let [input, output] = [input, output]
            .map(|whole| self.view(whole, whole.shape.with_depth(whole.shape.depth / groups)));
        let operation = Operation::new(Kind::Convolution, input.shape, output.shape, filter.window);
        self.filter(operation, filter, input, output);
    }

    pub(super) fn depthwise(&mut self, filter: Filter, input: Access, output: Access) {
        let operation = Operation::new(Kind::Depthwise, input.shape, output.shape, filter.window);
        let multiplies =
            operation.kind == Kind::Depthwise && input.shape.depth != output.shape.depth;
        self.doubt(multiplies, unvalidated::GROUPS);
        self.filter(operation, filter, input, output);
    }

    /// An ordinary convolution of the input with zeros between its elements. U85 skips the zeros,
    /// with one small convolution for each position within a stride.
    pub(super) fn transposed_convolution(&mut self, filter: Filter, input: Access, output: Access) {
        self.doubt(true, unvalidated::TRANSPOSED);
        let Window { kernel, stride, .. } = filter.window;
        let window = match self.u85 {
            true => Window::of([0, 1].map(|axis| kernel[axis].div_ceil(stride[axis]))),
            false => Window::of(kernel),
        };
        let mut operation = Operation::new(Kind::Convolution, input.shape, output.shape, window);
        operation.upscaled = stride != [1, 1];
        self.filter(operation, Filter { window, ..filter }, input, output);
    }

    pub(super) fn fully_connected(&mut self, weights: Weights, input: Access, output: Access) {
        let units = output.shape.depth;
        let rows = self.maps[output.map].tensor.elements() / units;
        let depth = self.maps[input.map].tensor.elements().div_ceil(rows);
        let input = self.view(input, rows_as_plane(rows, depth));
        let output = self.view(output, rows_as_plane(rows, units));
        self.batch = 1;
        self.doubt(rows > 1, unvalidated::BATCH);
        let filter = Filter {
            window: Window::POINT,
            groups: 1,
            weights,
        };
        self.convolution(filter, input, output);
        self.amend(|work| work.is_stripable = false);
    }

    fn filter(&mut self, operation: Operation, filter: Filter, input: Access, output: Access) {
        let is_unusual =
            operation.window.has_long_stride() || operation.window.kernel != filter.window.kernel;
        self.doubt(is_unusual, unvalidated::WINDOW);
        self.doubt(self.batch > 1, unvalidated::BATCH);
        self.doubt(
            input.shape.is_huge() || output.shape.is_huge(),
            unvalidated::HUGE,
        );
        self.push(Work {
            weights: Some(filter.weights.spread(filter.window, &operation)),
            groups: filter.groups,
            is_stripable: !operation.upscaled,
            ..Work::new(operation, input, output)
        });
    }

    pub(super) fn pool(&mut self, window: Window, max: bool, input: Access, output: Access) {
        let kind = if max {
            Kind::MaxPool
        } else {
            Kind::AveragePool
        };
        let operation = Operation::new(kind, input.shape, output.shape, window);
        self.doubt(operation.window.has_long_stride(), unvalidated::WINDOW);
        self.push(Work {
            is_stripable: true,
            ..Work::new(operation, input, output)
        });
    }

    /// A depthwise convolution with weights of 1, whose 32-bit sums are then scaled.
    pub(super) fn mean(&mut self, input: Access, output: Access) {
        let Shape {
            height,
            width,
            depth,
        } = input.shape;
        let kept = output.shape.elements();
        let (input, kernel) = match kept {
            _ if kept == depth => (input, [height, width]),
            _ if kept == width * depth => (input, [height, 1]),
            _ if kept == height * depth => (input, [1, width]),
            _ => (
                self.view(input, Shape::new(height * width, depth, 1)),
                [1, depth],
            ),
        };
        let window = Window::of(kernel.map(|size| size.min(Window::MOST_EXTENT)));
        let shape = input.shape.in_units_of(Shape::new(kernel[0], kernel[1], 1));
        let operation = Operation::new(Kind::Depthwise, input.shape, shape, window);
        let mut work = Work {
            weights: Some(Weights::ONES),
            is_stripable: true,
            ..Work::new(operation, input, self.view(output, shape))
        };
        if self.u85 {
            work.chained = 1;
            return self.push(work);
        }
        let sums = self.new_map(shape, 4, Role::Inner);
        self.push(Work {
            output: sums,
            ..work
        });
        let scale = self.new_map(Shape::ONE, 4, Role::Constant);
        self.stream(Arithmetic::Multiply, sums, Some(scale), work.output, 1);
    }
}
