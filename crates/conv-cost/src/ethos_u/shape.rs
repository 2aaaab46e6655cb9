//! The extents of tensors, blocks and sliding windows.

/// Bricks, the NPU's own layout, hold this many channels.
pub(super) const BRICK_DEPTH: u64 = 16;
/// A larger kernel is cut into pieces of at most this height and width.
pub(super) const SUB_KERNEL: u64 = 8;
/// Why an estimate with a [huge](Shape::is_huge) map is not to be trusted.
pub(super) const HUGE_MAPS: &str =
    "feature maps above 65,536 on a side or 2^32 in all were not validated";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Shape {
    pub height: u64,
    pub width: u64,
    pub depth: u64,
}

impl Shape {
    pub(super) const ONE: Self = Self::new(1, 1, 1);

    pub(super) const fn new(height: u64, width: u64, depth: u64) -> Self {
        Self {
            height,
            width,
            depth,
        }
    }

    pub(super) const fn sizes(self) -> [u64; 3] {
        [self.height, self.width, self.depth]
    }

    pub(super) const fn plane(self) -> [u64; 2] {
        [self.height, self.width]
    }

    pub(super) const fn area(self) -> u64 {
        self.height * self.width
    }

    pub(super) const fn elements(self) -> u64 {
        self.area() * self.depth
    }

    /// Whether it is far beyond any map that was compared with Vela.
    pub(super) fn is_huge(self) -> bool {
        self.height.max(self.width).max(self.depth) > 1 << 16 || self.elements() > 1 << 32
    }

    pub(super) const fn with_height(self, height: u64) -> Self {
        Self { height, ..self }
    }

    pub(super) const fn with_depth(self, depth: u64) -> Self {
        Self { depth, ..self }
    }

    pub(super) fn clipped_to(self, limit: Self) -> Self {
        self.zip(limit, u64::min)
    }

    /// How many of `unit` it takes to cover this shape, in each direction.
    pub(super) fn in_units_of(self, unit: Self) -> Self {
        self.zip(unit, u64::div_ceil)
    }

    pub(super) fn padded_to(self, unit: Self) -> Self {
        self.zip(unit, u64::next_multiple_of)
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            height: combine(self.height, other.height),
            width: combine(self.width, other.width),
            depth: combine(self.depth, other.depth),
        }
    }
}

/// A kernel and its steps. Each pair is height, then width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Window {
    pub kernel: [u64; 2],
    pub stride: [u64; 2],
    pub dilation: [u64; 2],
}

impl Window {
    pub(super) const POINT: Self = Self::of([1, 1]);
    /// The most that a kernel spans or steps, which keeps all products in range.
    pub(super) const MAX_EXTENT: u64 = 1 << 16;
    /// The hardware steps no further.
    pub(super) const MAX_STRIDE: u64 = 3;
    const MAX_DILATION: u64 = 2;

    pub(super) const fn of(kernel: [u64; 2]) -> Self {
        Self {
            kernel,
            stride: [1, 1],
            dilation: [1, 1],
        }
    }

    pub(super) const fn area(&self) -> u64 {
        self.kernel[0] * self.kernel[1]
    }

    /// The extent of the dilated kernel.
    pub(super) const fn span(&self, axis: usize) -> u64 {
        (self.kernel[axis] - 1) * self.dilation[axis] + 1
    }

    pub(super) fn has_long_stride(&self) -> bool {
        self.stride.iter().any(|&step| step > Self::MAX_STRIDE)
    }

    /// The window as the hardware runs it for `output`: a stride that is never taken is 1, and a
    /// dilation that it lacks becomes a larger kernel with zeros between the weights.
    pub(super) fn simplified(mut self, output: Shape) -> Self {
        for axis in 0..2 {
            if output.plane()[axis] == 1 {
                self.stride[axis] = 1;
            }
            if self.dilation[axis] > Self::MAX_DILATION {
                let kept = 2 - self.dilation[axis] % 2;
                self.kernel[axis] = (self.span(axis) - 1) / kept + 1;
                self.dilation[axis] = kept;
            }
        }
        self
    }

    /// The area of each size of sub-kernel, and how many there are of it.
    pub(super) fn sub_kernels(&self) -> impl Iterator<Item = (u64, u64)> {
        let [down, across] = [self.kernel[0] / SUB_KERNEL, self.kernel[1] / SUB_KERNEL];
        let [height, width] = [self.kernel[0] % SUB_KERNEL, self.kernel[1] % SUB_KERNEL];
        let pieces = [
            (height * width, 1),
            (SUB_KERNEL * width, down),
            (height * SUB_KERNEL, across),
            (SUB_KERNEL * SUB_KERNEL, down * across),
        ];
        // Nearly every kernel is one piece.
        let kinds = if down + across == 0 { 1 } else { pieces.len() };
        let pieces = (0..kinds).map(move |kind| pieces[kind]);
        pieces.filter(|&(area, count)| area > 0 && count > 0)
    }
}
