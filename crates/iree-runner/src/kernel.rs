//! The kernels: their programs, their inputs and their right answers.
//!
//! Inputs are whole numbers, so that every sum is exact in the kernel's own type whatever the
//! order of its terms. Only softmax needs a tolerance.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use vulkan_target::{Device, Feature, NarrowType};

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
    BatchMatmul { input: Element, output: Element },
    Maximum(Element),
    Convolution,
    RowSum { length: usize },
    Softmax { length: usize },
}

#[rustfmt::skip]
const KERNELS: [(&str, Operation); 17] = [
    ("matmul-f32", Operation::Matmul { input: Element::F32, output: Element::F32 }),
    ("matmul-f16", Operation::Matmul { input: Element::F16, output: Element::F16 }),
    ("matmul-i8", Operation::Matmul { input: Element::I8, output: Element::I32 }),
    ("matmul-f64", Operation::Matmul { input: Element::F64, output: Element::F64 }),
    ("matmul-i16", Operation::Matmul { input: Element::I16, output: Element::I16 }),
    ("matmul-i32", Operation::Matmul { input: Element::I32, output: Element::I32 }),
    ("matmul-i64", Operation::Matmul { input: Element::I64, output: Element::I64 }),
    // These show an emulated type, where a product can be right or not compile.
    ("maximum-i8", Operation::Maximum(Element::I8)),
    ("maximum-i16", Operation::Maximum(Element::I16)),
    ("maximum-f16", Operation::Maximum(Element::F16)),
    ("convolution", Operation::Convolution),
    // A wrong subgroup size shows in short rows when it is small, and in long ones when it is large.
    ("row-sum", Operation::RowSum { length: 64 }),
    ("row-sum-long", Operation::RowSum { length: 1024 }),
    ("softmax", Operation::Softmax { length: 1024 }),
    // These widen their inputs without the help of dot products.
    ("batch-matmul-i8", Operation::BatchMatmul { input: Element::I8, output: Element::I32 }),
    ("matmul-i8-i16", Operation::Matmul { input: Element::I8, output: Element::I16 }),
    ("matmul-i16-i32", Operation::Matmul { input: Element::I16, output: Element::I32 }),
];

const SIDE: usize = 128;
const BATCH: [usize; 3] = [2, SIDE, SIDE];
/// Odd, so that elements cannot be loaded a word at a time.
const ODD_SIDE: usize = 33;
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

    /// Whether `device` has the types that it needs.
    pub fn suits(self, device: &Device) -> bool {
        self.feature().is_none_or(|feature| device.has(feature))
    }

    /// The type of its inputs.
    fn element(self) -> Element {
        match self.operation {
            Operation::Matmul { input, .. }
            | Operation::BatchMatmul { input, .. }
            | Operation::Maximum(input) => input,
            _ => Element::F32,
        }
    }

    /// What a target must claim for it. Narrow integers need nothing, since IREE emulates them, and
    /// how that goes is worth knowing.
    pub(crate) fn feature(self) -> Option<Feature> {
        match self.element() {
            Element::F64 => Some(Feature::ShaderFloat64),
            Element::F16 => Some(Feature::ShaderFloat16),
            Element::I64 => Some(Feature::ShaderInt64),
            _ => None,
        }
    }

    pub(crate) fn narrow_type(self) -> Option<NarrowType> {
        let is_batched = matches!(self.operation, Operation::BatchMatmul { .. });
        match (self.element(), self.output().element) {
            (Element::I8, Element::I16) => Some(NarrowType::WidenedI8),
            (Element::I8, _) if is_batched => Some(NarrowType::WidenedI8),
            (Element::I16, Element::I32) => Some(NarrowType::WidenedI16),
            (Element::I8, _) => Some(NarrowType::I8),
            (Element::I16, _) => Some(NarrowType::I16),
            (Element::F16, _) => Some(NarrowType::F16),
            _ => None,
        }
    }

    /// What `iree-compile` needs beside the target. By default it narrows f64 to f32.
    pub(crate) fn argument(self) -> Option<&'static str> {
        (self.element() == Element::F64).then_some("--iree-input-demote-f64-to-f32=false")
    }

    pub(crate) fn inputs(self) -> Vec<TensorType> {
        let float = |shape: &[usize]| TensorType::new(shape, Element::F32);
        match self.operation {
            Operation::Matmul { input, .. } => vec![TensorType::new(&[SIDE, SIDE], input); 2],
            Operation::BatchMatmul { input, .. } => vec![TensorType::new(&BATCH, input); 2],
            Operation::Maximum(_) => vec![self.output(); 2],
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
            Operation::BatchMatmul { output, .. } => TensorType::new(&BATCH, output),
            Operation::Maximum(element) => TensorType::new(&[ODD_SIDE, ODD_SIDE], element),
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
        let zero = if element.is_float() { "0.0" } else { "0" };
        let inputs = format!("ins({names} : {types})");
        let summed = format!("{inputs} outs(%zeros : {result})");
        let operation = match self.operation {
            Operation::Matmul { .. } => format!("matmul {summed} -> {result}"),
            Operation::BatchMatmul { .. } => format!("batch_matmul {summed} -> {result}"),
            Operation::Maximum(_) => {
                let maximum = if element.is_float() {
                    "maximumf"
                } else {
                    "maxsi"
                };
                format!("map {{ arith.{maximum} }} {inputs} outs(%empty : {result})")
            }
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
    /// For a 64-bit type the first input is scaled, so that 32 bits cannot hold the answer.
    pub(crate) fn values(self) -> Vec<Vec<f64>> {
        // Lehmer's generator, with Park and Miller's constants.
        let states = std::iter::successors(Some(1_u64), |state| Some(state * 48271 % 0x7fff_ffff));
        let mut values = states.map(|state| (state % 7) as f64 - 2.0);
        let inputs = self.inputs().into_iter();
        let mut inputs: Vec<Vec<_>> = inputs
            .map(|input| values.by_ref().take(input.len()).collect())
            .collect();
        if matches!(self.element(), Element::F64 | Element::I64) {
            (inputs[0].iter_mut()).for_each(|it| *it *= 2_f64.powi(33) + 1.0);
        }
        inputs
    }

    /// How `found` differs from the right answer for [`Self::values`].
    pub(crate) fn check(self, found: &[f64]) -> Option<Mismatch> {
        let inputs = self.values();
        let (expected, tolerance) = match self.operation {
            Operation::Matmul { .. } | Operation::BatchMatmul { .. } => {
                let pairs = inputs[0]
                    .chunks(SIDE * SIDE)
                    .zip(inputs[1].chunks(SIDE * SIDE));
                (
                    pairs
                        .flat_map(|(a, b)| reference::matmul(a, b, SIDE))
                        .collect(),
                    0.0,
                )
            }
            Operation::Maximum(_) => (reference::maxima(&inputs[0], &inputs[1]), 0.0),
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
