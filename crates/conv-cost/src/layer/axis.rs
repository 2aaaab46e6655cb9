//! One spatial dimension of a convolution.

use core::fmt::Display;

use crate::Error;

/// One spatial dimension of a convolution.
///
/// The input and the kernel are each truncated, dilated and padded, in that order. The kernel then
/// slides over the input, and the result is truncated, strided and padded. Each pair counts the
/// positions at the lower end, then at the upper.
///
/// ```
/// let axis = conv_cost::Axis::new(224, 3).with_stride(2).with_same_padding();
/// assert_eq!(axis.input_padding, [0, 1]);
/// assert_eq!(axis.output(), 112);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Axis {
    /// The input's size.
    pub field: u32,
    /// The kernel's size.
    pub kernel: u32,
    /// The step from one output that is kept to the next.
    pub stride: u32,
    /// The step between the kernel's elements.
    pub kernel_dilation: u32,
    /// The step between the input's elements, which a transposed convolution has above 1.
    pub input_dilation: u32,
    /// Zeros added to the input.
    pub input_padding: [u32; 2],
    /// Zeros added to the kernel.
    pub kernel_padding: [u32; 2],
    /// Zeros added to the output.
    pub output_padding: [u32; 2],
    /// Positions dropped from the input.
    pub input_truncation: [u32; 2],
    /// Positions dropped from the kernel.
    pub kernel_truncation: [u32; 2],
    /// Positions dropped from the output.
    pub output_truncation: [u32; 2],
}

impl Axis {
    /// A kernel that slides over a field one position at a time, with no padding.
    pub const fn new(field: u32, kernel: u32) -> Self {
        Self {
            field,
            kernel,
            stride: 1,
            kernel_dilation: 1,
            input_dilation: 1,
            input_padding: [0; 2],
            kernel_padding: [0; 2],
            output_padding: [0; 2],
            input_truncation: [0; 2],
            kernel_truncation: [0; 2],
            output_truncation: [0; 2],
        }
    }

    /// Sets the stride.
    pub const fn with_stride(mut self, stride: u32) -> Self {
        self.stride = stride;
        self
    }

    /// Sets the kernel's dilation.
    pub const fn with_dilation(mut self, dilation: u32) -> Self {
        self.kernel_dilation = dilation;
        self
    }

    /// Sets the input's padding.
    pub const fn with_padding(mut self, lower: u32, upper: u32) -> Self {
        self.input_padding = [lower, upper];
        self
    }

    /// Pads the input as TensorFlow's `SAME` does, for the stride and dilation set so far.
    pub fn with_same_padding(self) -> Self {
        let (field, stride) = (u64::from(self.field), u64::from(self.stride.max(1)));
        let last_start = field.saturating_sub(1) / stride * stride;
        let total = (last_start + self.kernel_span()).saturating_sub(field);
        // Whatever is clamped here, the layer's builder refuses as too large.
        let total = u32::try_from(total).unwrap_or(u32::MAX);
        self.with_padding(total / 2, total.div_ceil(2))
    }

    /// The input's size once truncated, dilated and padded.
    pub(crate) fn input_span(&self) -> u64 {
        span(self.kept_field(), self.input_dilation, self.input_padding)
    }

    /// The kernel's size once truncated, dilated and padded.
    pub(crate) fn kernel_span(&self) -> u64 {
        span(self.taps(), self.kernel_dilation, self.kernel_padding)
    }

    /// The output's size.
    pub fn output(&self) -> u64 {
        self.computed_output()
            .saturating_add(sum(self.output_padding))
    }

    /// The output's size without its padding.
    pub(crate) fn computed_output(&self) -> u64 {
        let positions = self.input_span().saturating_add(1);
        positions
            .saturating_sub(self.kernel_span())
            .saturating_sub(sum(self.output_truncation))
            .div_ceil(self.stride.max(1).into())
    }

    /// The input's size once truncated.
    pub(crate) fn kept_field(&self) -> u64 {
        u64::from(self.field).saturating_sub(sum(self.input_truncation))
    }

    /// The kernel's size once truncated.
    pub(crate) fn taps(&self) -> u64 {
        u64::from(self.kernel).saturating_sub(sum(self.kernel_truncation))
    }

    pub(super) fn validate(&self, dimension: usize) -> Result<(), Error> {
        let refuse = |expected: &dyn Display, found: &dyn Display| {
            let expected = format_args!("{expected} in dimension {dimension}");
            Err(Error::expected(expected, found))
        };
        let at_least_1 = [
            ("a field size", self.field.into()),
            ("a kernel size", self.kernel.into()),
            ("a stride", self.stride.into()),
            ("a kernel dilation", self.kernel_dilation.into()),
            ("an input dilation", self.input_dilation.into()),
            ("a truncated field", self.kept_field()),
            ("a truncated kernel", self.taps()),
        ];
        if let Some((what, _)) = at_least_1.iter().find(|(_, size)| *size == 0) {
            return refuse(&format_args!("{what} of at least 1"), &0);
        }
        let (input, kernel) = (self.input_span(), self.kernel_span());
        if kernel > input {
            let expected = format_args!("a kernel no larger than the padded input of {input}");
            return refuse(&expected, &format_args!("one that spans {kernel}"));
        }
        if self.computed_output() == 0 {
            return refuse(&"a truncated output of at least 1", &0);
        }
        let longest = input.max(self.output());
        if longest > u32::MAX.into() {
            return refuse(&"fewer than 2^32 positions with the padding", &longest);
        }
        Ok(())
    }
}

fn sum([lower, upper]: [u32; 2]) -> u64 {
    u64::from(lower) + u64::from(upper)
}

fn span(elements: u64, dilation: u32, padding: [u32; 2]) -> u64 {
    let dilated = match elements {
        0 => 0,
        _ => (elements - 1) * u64::from(dilation) + 1,
    };
    dilated.saturating_add(sum(padding))
}
