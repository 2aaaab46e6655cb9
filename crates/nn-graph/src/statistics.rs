//! What a cost depends on of a constant's values.

use crate::Error;
use crate::error::ensure;

/// The statistics of a constant's stored values, which decide how well it compresses.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Statistics {
    entropy_bits: f64,
    zero_share: f64,
    two_of_four: Option<bool>,
    range: Option<[i32; 2]>,
}

impl Statistics {
    /// The statistics of 8-bit values with this entropy, from 0 to 8 bits, and this share of zeros.
    pub fn new(entropy_bits: f64, zero_share: f64) -> Result<Self, Error> {
        let (bits, share) = (entropy_bits, zero_share);
        ensure(
            (0.0..=8.0).contains(&bits),
            "an entropy of 0 to 8 bits",
            bits,
        )?;
        ensure(
            (0.0..=1.0).contains(&share),
            "a share of zeros from 0 to 1",
            share,
        )?;
        Ok(Self {
            entropy_bits,
            zero_share,
            two_of_four: None,
            range: None,
        })
    }

    /// Measures 8-bit `values`, in which `zero` stands for 0 and the last axis has size `depth`.
    pub fn measure(values: &[u8], is_signed: bool, zero: u8, depth: usize) -> Self {
        let mut counts = [0_u64; 256];
        for &value in values {
            counts[usize::from(value)] += 1;
        }
        let share = |count: u64| count as f64 / values.len().max(1) as f64;
        let seen = (0..=u8::MAX).zip(counts).filter(|&(_, count)| count > 0);
        let surprises = seen
            .clone()
            .map(|(_, count)| -share(count) * libm::log2(share(count)));
        let numbers = seen.map(|(byte, _)| match is_signed {
            true => i32::from(byte.cast_signed()),
            false => i32::from(byte),
        });
        let mut fours = values.chunks(depth.max(1)).flat_map(|run| run.chunks(4));
        let is_half_zero = |four: &[u8]| four.iter().filter(|&&value| value != zero).count() <= 2;
        Self {
            entropy_bits: surprises.sum::<f64>().clamp(0.0, 8.0),
            zero_share: share(counts[usize::from(zero)]),
            two_of_four: Some(fours.all(is_half_zero)),
            range: numbers.clone().min().zip(numbers.max()).map(Into::into),
        }
    }

    /// The entropy of a value.
    pub const fn entropy_bits(&self) -> f64 {
        self.entropy_bits
    }

    /// The share of the values that stand for 0.
    pub const fn zero_share(&self) -> f64 {
        self.zero_share
    }

    /// Whether at most two in each four along the last axis are not zero, if the values were seen.
    pub const fn two_of_four(&self) -> Option<bool> {
        self.two_of_four
    }

    /// The least and the greatest stored value, if the values were seen.
    pub const fn range(&self) -> Option<[i32; 2]> {
        self.range
    }
}
