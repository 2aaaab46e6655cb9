//! The types of the kernels' tensors, and their bytes as `iree-run-module` reads and writes them.

use std::fmt;

use half::f16;
use itertools::Itertools;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Element {
    F64,
    F32,
    F16,
    I64,
    I32,
    I16,
    I8,
}

impl Element {
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F64 | Self::F32 | Self::F16)
    }
}

/// It prints as `16x64xf32`.
#[derive(Clone, Debug)]
pub(crate) struct TensorType {
    pub(crate) shape: Vec<usize>,
    pub(crate) element: Element,
}

impl TensorType {
    pub(crate) fn new(shape: &[usize], element: Element) -> Self {
        let shape = shape.to_vec();
        Self { shape, element }
    }

    pub(crate) fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub(crate) fn encode(&self, values: &[f64]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &value in values {
            match self.element {
                Element::F64 => bytes.extend(value.to_le_bytes()),
                Element::F32 => bytes.extend((value as f32).to_le_bytes()),
                Element::F16 => bytes.extend(f16::from_f64(value).to_le_bytes()),
                Element::I64 => bytes.extend((value as i64).to_le_bytes()),
                Element::I32 => bytes.extend((value as i32).to_le_bytes()),
                Element::I16 => bytes.extend((value as i16).to_le_bytes()),
                Element::I8 => bytes.extend((value as i8).to_le_bytes()),
            }
        }
        bytes
    }

    /// Gives nothing unless `bytes` are exactly one such tensor.
    pub(crate) fn decode(&self, bytes: &[u8]) -> Option<Vec<f64>> {
        let values = match self.element {
            Element::F64 => decode(bytes, f64::from_le_bytes),
            Element::F32 => decode(bytes, f32::from_le_bytes),
            Element::F16 => decode(bytes, f16::from_le_bytes),
            Element::I64 => decode(bytes, |it| i64::from_le_bytes(it) as f64),
            Element::I32 => decode(bytes, i32::from_le_bytes),
            Element::I16 => decode(bytes, i16::from_le_bytes),
            Element::I8 => decode(bytes, i8::from_le_bytes),
        };
        values.filter(|values| values.len() == self.len())
    }
}

fn decode<T: Into<f64>, const N: usize>(bytes: &[u8], read: fn([u8; N]) -> T) -> Option<Vec<f64>> {
    let (chunks, rest) = bytes.as_chunks();
    rest.is_empty()
        .then(|| chunks.iter().map(|&chunk| read(chunk).into()).collect())
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.shape.iter().format("x"), self.element)
    }
}
