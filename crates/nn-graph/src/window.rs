//! The kernel that a convolution or a pool slides over its input.

use crate::Error;
use crate::error::{Dims, ensure};

/// The most that a kernel spans or steps, which keeps all products in range.
const MAX_EXTENT: u64 = 1 << 16;

/// A kernel and its steps. Each pair is height, then width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Window {
    /// Its size.
    pub kernel: [u32; 2],
    /// How far it moves for each output.
    pub stride: [u32; 2],
    /// How far apart its points are.
    pub dilation: [u32; 2],
    /// How it treats the edges.
    pub padding: Padding,
}

/// How a window treats the edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Padding {
    /// With a stride of 1, the output is as large as the input.
    Same,
    /// The window stays inside the input.
    Valid,
    /// Rows above and below, then columns left and right.
    Explicit([[u32; 2]; 2]),
}

impl Window {
    /// A square kernel with [`Padding::Same`] that moves by 1.
    pub const fn same(side: u32) -> Self {
        Self {
            padding: Padding::Same,
            ..Self::valid(side)
        }
    }

    /// A square kernel with [`Padding::Valid`] that moves by 1.
    pub const fn valid(side: u32) -> Self {
        Self {
            kernel: [side; 2],
            stride: [1; 2],
            dilation: [1; 2],
            padding: Padding::Valid,
        }
    }

    /// The same window with this stride in both directions.
    #[must_use]
    pub const fn with_stride(mut self, stride: u32) -> Self {
        self.stride = [stride; 2];
        self
    }

    /// The extent of the dilated kernel: in height for `axis` 0, and in width for 1.
    pub fn span(&self, axis: usize) -> u64 {
        u64::from(self.kernel[axis].saturating_sub(1)) * u64::from(self.dilation[axis]) + 1
    }

    /// What is added before and after an input of `size` along `axis`.
    pub fn margins(&self, axis: usize, size: u32) -> [u64; 2] {
        match self.padding {
            Padding::Valid => [0, 0],
            Padding::Explicit(margins) => margins[axis].map(u64::from),
            Padding::Same => {
                let stride = self.stride[axis].max(1);
                let last = size.saturating_sub(1) / stride * stride;
                let all = (u64::from(last) + self.span(axis)).saturating_sub(size.into());
                [all / 2, all.div_ceil(2)]
            }
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let pairs = [
            ("kernel size", self.kernel.map(u64::from)),
            ("stride", self.stride.map(u64::from)),
            ("dilation", self.dilation.map(u64::from)),
            ("dilated kernel size", [self.span(0), self.span(1)]),
        ];
        pairs.iter().try_for_each(|(what, pair)| {
            let holds = pair.iter().all(|size| (1..=MAX_EXTENT).contains(size));
            ensure(
                holds,
                format_args!("a {what} from 1 to {MAX_EXTENT}"),
                Dims(pair),
            )
        })
    }

    /// The height and width that it makes of `input`.
    pub(crate) fn slide(&self, input: [u32; 2]) -> Result<[u64; 2], Error> {
        self.check()?;
        let spans = [self.span(0), self.span(1)];
        let padded = [0, 1].map(|axis| {
            let [before, after] = self.margins(axis, input[axis]);
            before + u64::from(input[axis]) + after
        });
        let expected = format_args!("a kernel that fits the {} input", Dims(&input));
        ensure(
            spans[0] <= padded[0] && spans[1] <= padded[1],
            expected,
            Dims(&spans),
        )?;
        Ok([0, 1].map(|axis| (padded[axis] - spans[axis]) / u64::from(self.stride[axis]) + 1))
    }
}
