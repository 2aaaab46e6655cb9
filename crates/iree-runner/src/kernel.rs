//! The kernels: their programs, their inputs and their right answers.
//!
//! Inputs are small whole numbers, so that every sum is exact in the kernel's own type whatever the
//! order of its terms. Only softmax needs a tolerance.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use vulkan_target::{Device, Feature};

use crate::Mismatch;
use crate::reference::{self, Convolution};
use crate::tensor::{Element, TensorType};

/// A small program that depends on one side of a target. It prints as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel {
    name: &'static str,
    operation: Operation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operation {
    Matmul { input: Element, output: Element },
    Convolution,
    RowSum { length: usize },
    Softmax { length: usize },
}

#[rustfmt::skip]
const KERNELS: [(&str, Operation); 7] = [
    ("matmul-f32", Operation::Matmul { input: Element::F32, output: Element::F32 }),
    ("matmul-f16", Operation::Matmul { input: Element::F16, output: Element::F16 }),
    ("matmul-i8", Operation::Matmul { input: Element::I8, output: Element::I32 }),
    ("convolution", Operation::Convolution),
    // A wrong subgroup size shows in short rows when it is small, and in long ones when it is large.
    ("row-sum", Operation::RowSum { length: 64 }),
    ("row-sum-long", Operation::RowSum { length: 1024 }),
    ("softmax", Operation::Softmax { length: 1024 }),
];

const SIDE: usize = 128;
const ROWS: usize = 16;
const CONVOLUTION: Convolution = Convolution {
    image: 18,
    filter: 3,
    channels: 8,
    features: 16,
};

/// Well above the error that Vulkan allows `exp` and division, and well below a missing term.
const SOFTMAX_TOLERANCE: f64 = 1e-4;

impl Kernel {
    /// Every kernel.
    pub fn all() -> impl Iterator<Item = Self> {
        KERNELS
            .into_iter()
            .map(|(name, operation)| Self { name, operation })
    }

    /// Whether it is worth trying on `device`. IREE refuses f16 where it is lacking, but tries to
    /// emulate i8, and how that goes is worth knowing.
    pub fn suits(self, device: &Device) -> bool {
        self.output().element != Element::F16
            || device.has(Feature::ShaderFloat16) && device.has(Feature::StorageBuffer16BitAccess)
    }

    pub(crate) fn inputs(self) -> Vec<TensorType> {
        let float = |shape: &[usize]| TensorType::new(shape, Element::F32);
        match self.operation {
            Operation::Matmul { input, .. } => vec![TensorType::new(&[SIDE, SIDE], input); 2],
            Operation::Convolution => {
                let Convolution {
                    image,
                    filter,
                    channels,
                    features,
                } = CONVOLUTION;
                let weights = float(&[filter, filter, channels, features]);
                vec![float(&[1, image, image, channels]), weights]
            }
            Operation::RowSum { length } | Operation::Softmax { length } => {
                vec![float(&[ROWS, length])]
            }
        }
    }

    pub(crate) fn output(self) -> TensorType {
        let side = CONVOLUTION.output_side();
        let float = |shape: &[usize]| TensorType::new(shape, Element::F32);
        match self.operation {
            Operation::Matmul { output, .. } => TensorType::new(&[SIDE, SIDE], output),
            Operation::Convolution => float(&[1, side, side, CONVOLUTION.features]),
            Operation::RowSum { .. } => float(&[ROWS]),
            Operation::Softmax { length } => float(&[ROWS, length]),
        }
    }

    /// An MLIR function `main` of one linalg operation.
    pub(crate) fn program(self) -> String {
        let inputs = self.inputs();
        let types = inputs.iter().map(|it| format!("tensor<{it}>"));
        let names = (0..inputs.len()).map(|index| format!("%in{index}"));
        let parameters = names.clone().zip(types.clone());
        let parameters = parameters
            .map(|(name, it)| format!("{name}: {it}"))
            .join(", ");
        let (names, types) = (names.format(", "), types.format(", "));
        let (element, result) = (self.output().element, format!("tensor<{}>", self.output()));
        let is_float = matches!(element, Element::F32 | Element::F16);
        let zero = if is_float { "0.0" } else { "0" };
        let inputs = format!("ins({names} : {types})");
        let summed = format!("{inputs} outs(%zeros : {result})");
        let operation = match self.operation {
            Operation::Matmul { .. } => format!("matmul {summed} -> {result}"),
            Operation::Convolution => format!("conv_2d_nhwc_hwcf {summed} -> {result}"),
            Operation::RowSum { .. } => {
                format!("reduce {{ arith.addf }} {summed} dimensions = [1]")
            }
            Operation::Softmax { .. } => {
                format!("softmax dimension(1) {inputs} outs(%empty : {result}) -> {result}")
            }
        };
        format!(
            "func.func @main({parameters}) -> {result} {{
              %zero = arith.constant {zero} : {element}
              %empty = tensor.empty() : {result}
              %zeros = linalg.fill ins(%zero : {element}) outs(%empty : {result}) -> {result}
              %out = linalg.{operation}
              return %out : {result}
            }}"
        )
    }

    /// The values of each input: -2 to 4, in an order with no short period. Their mean is not 0, so
    /// that a sum which misses terms is wrong. No sum passes 2048, up to which f16 is exact.
    pub(crate) fn values(self) -> Vec<Vec<f64>> {
        // Lehmer's generator, with Park and Miller's constants.
        let states = std::iter::successors(Some(1_u64), |state| Some(state * 48271 % 0x7fff_ffff));
        let mut values = states.map(|state| (state % 7) as f64 - 2.0);
        let inputs = self.inputs().into_iter();
        inputs
            .map(|input| values.by_ref().take(input.len()).collect())
            .collect()
    }

    /// How `found` differs from the right answer for [`Self::values`].
    pub(crate) fn check(self, found: &[f64]) -> Option<Mismatch> {
        let inputs = self.values();
        let (expected, tolerance) = match self.operation {
            Operation::Matmul { .. } => (reference::matmul(&inputs[0], &inputs[1], SIDE), 0.0),
            Operation::Convolution => (CONVOLUTION.apply(&inputs[0], &inputs[1]), 0.0),
            Operation::RowSum { length } => (reference::row_sums(&inputs[0], length), 0.0),
            Operation::Softmax { length } => {
                (reference::softmax(&inputs[0], length), SOFTMAX_TOLERANCE)
            }
        };
        reference::compare(&expected, found, tolerance)
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// No kernel has this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected one of {}, found {found:?}", Kernel::all().format(", "))]
pub struct UnknownKernel {
    found: String,
}

impl FromStr for Kernel {
    type Err = UnknownKernel;

    fn from_str(name: &str) -> Result<Self, UnknownKernel> {
        let spelled = name.replace('_', "-").to_ascii_lowercase();
        let kernel = Self::all().find(|kernel| kernel.name == spelled);
        kernel.ok_or_else(|| UnknownKernel {
            found: name.to_owned(),
        })
    }
}
