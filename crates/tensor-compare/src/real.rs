//! The two float types that comparisons work in, and widening blocks to them.

use std::ops::{Add, Mul, Sub};

use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

use crate::DType;

/// The elements widened at once. They stay in the nearest cache.
pub(crate) const CHUNK: usize = 512;

/// `f32` or `f64`.
pub(crate) trait Real:
    Copy
    + Default
    + PartialOrd
    + From<f32>
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
{
    const MAX: Self;
    fn narrow(value: f64) -> Self;
    fn abs(self) -> Self;
    /// The power of two at or below a magnitude.
    fn binade(self) -> Self;
    /// `max` in one instruction. It is `self` if either is NaN.
    fn larger(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

impl Real for f32 {
    const MAX: Self = Self::MAX;
    fn narrow(value: f64) -> Self {
        value as Self
    }
    fn abs(self) -> Self {
        self.abs()
    }
    fn binade(self) -> Self {
        Self::from_bits(self.to_bits() & Self::INFINITY.to_bits())
    }
}

impl Real for f64 {
    const MAX: Self = Self::MAX;
    fn narrow(value: f64) -> Self {
        value
    }
    fn abs(self) -> Self {
        self.abs()
    }
    fn binade(self) -> Self {
        Self::from_bits(self.to_bits() & Self::INFINITY.to_bits())
    }
}

/// Gives `visit` the float `blocks` a chunk at a time, with the index of each chunk's first element.
pub(crate) fn for_each_chunk<W: Real, const N: usize>(
    start: u64,
    dtypes: [DType; N],
    blocks: [&[u8]; N],
    mut visit: impl FnMut(u64, [&[W]; N]),
) {
    let count = blocks[0].len() / dtypes[0].bytes();
    let mut chunks = [[W::default(); CHUNK]; N];
    for first in (0..count).step_by(CHUNK) {
        let length = CHUNK.min(count - first);
        for ((chunk, dtype), block) in chunks.iter_mut().zip(dtypes).zip(blocks) {
            widen(dtype, &block[first * dtype.bytes()..], &mut chunk[..length]);
        }
        visit(
            start + first as u64,
            chunks.each_ref().map(|chunk| &chunk[..length]),
        );
    }
}

pub(crate) fn widen<W: Real>(dtype: DType, bytes: &[u8], out: &mut [W]) {
    fn fill<T, const SIZE: usize>(bytes: &[u8], out: &mut [T], value: impl Fn([u8; SIZE]) -> T) {
        for (slot, &element) in out.iter_mut().zip(bytes.as_chunks().0) {
            *slot = value(element);
        }
    }
    match (dtype, dtype.minifloat()) {
        (_, Some(format)) => fill(bytes, out, |[code]| format.decode(code).into()),
        (DType::Float64, _) => fill(bytes, out, |element| W::narrow(f64::from_le_bytes(element))),
        (DType::BFloat16, _) => fill(bytes, out, |element| {
            bf16::from_le_bytes(element).to_f32().into()
        }),
        (DType::Float16, _) => {
            // A whole slice at once lets the processor's own conversion do the work.
            let (mut halves, mut singles) = ([f16::ZERO; CHUNK], [0.0; CHUNK]);
            fill(bytes, &mut halves, f16::from_le_bytes);
            halves.convert_to_f32_slice(&mut singles);
            out.iter_mut()
                .zip(singles)
                .for_each(|(slot, single)| *slot = single.into());
        }
        _ => fill(bytes, out, |element| f32::from_le_bytes(element).into()),
    }
}
