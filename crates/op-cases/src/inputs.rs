//! Seeded inputs.

use std::collections::HashSet;

use itertools::{Itertools, chain};
use tensor_compare::{DType, Kind, Value};

use crate::random::RandomState;
use crate::{Case, TensorSpec, ValueRange};

const MAX_COPIES: usize = 2048;

/// How values spread over their range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Distribution {
    /// Evenly.
    Uniform,
    /// Around the middle, with a sixth of the range as sigma, and cut at the ends.
    Normal,
}

/// Draws tensors.
#[derive(Clone, Debug)]
pub struct Generator {
    stream: RandomState,
    distribution: Distribution,
}

impl Generator {
    /// `seed` comes from [`case_seed`](crate::case_seed).
    pub fn new(seed: u32, distribution: Distribution) -> Self {
        Self {
            stream: RandomState::new(seed),
            distribution,
        }
    }

    /// The storage of each of [`Case::tensors`], little-endian. Out slots hold ones.
    pub fn inputs(&mut self, case: &Case) -> Vec<Vec<u8>> {
        let mut storages = Vec::new();
        for (index, slot) in case.slots.iter().enumerate() {
            let is_out = case.out_slots.contains(&index);
            for tensor in slot.tensors() {
                storages.push(match is_out {
                    true => ones(tensor),
                    false => self.storage(tensor),
                });
            }
        }
        storages
    }

    fn storage(&mut self, tensor: &TensorSpec) -> Vec<u8> {
        let (dtype, range) = (tensor.dtype, &tensor.range);
        let count = tensor.stored_elements() as usize;
        match dtype.kind() {
            Kind::Bool | Kind::Integer => self.integers(dtype, range, count),
            Kind::Float => self.floats(dtype, range, count),
            Kind::Complex => {
                let [real, imaginary] = [(); 2].map(|()| self.floats(dtype.part(), range, count));
                let width = dtype.part().bytes();
                let parts = real.chunks(width).interleave(imaginary.chunks(width));
                parts.flatten().copied().collect()
            }
        }
    }

    fn floats(&mut self, dtype: DType, range: &ValueRange, count: usize) -> Vec<u8> {
        let (least, most) = dtype.limits();
        let (least, most) = (real(least), real(most));
        let [low, high] = [range.low, range.high].map(real);
        let is_constant = low == high || low.is_nan();
        let is_whole_type = low <= 0.99 * least && high >= 0.99 * most;
        let (from, to) = (low.clamp(least, most), high.clamp(least, most));
        let mut bytes = Vec::with_capacity(count * dtype.bytes());
        for _ in 0..count {
            let value = if is_constant {
                low
            } else if is_whole_type {
                self.any_magnitude(to)
            } else {
                self.between(from, to)
            };
            dtype.encode(value, &mut bytes);
        }
        let planted = chain!([range.low, range.high], range.extras.clone()).map(real);
        let planted = planted.map(|value| match value.is_finite() {
            true => Value::Float(value.clamp(least, most)),
            false => Value::Float(value),
        });
        self.plant(dtype, planted, &mut bytes);
        bytes
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        let share = match self.distribution {
            Distribution::Uniform => self.stream.unit(),
            Distribution::Normal => loop {
                let share = 0.5 + self.stream.normal() / 6.0;
                if (0.0..1.0).contains(&share) {
                    break share;
                }
            },
        };
        match high - low {
            width if width.is_finite() => low + width * share,
            _ => low * (1.0 - share) + high * share,
        }
    }

    /// Log-uniform from `1 / most` to `most`, with either sign.
    fn any_magnitude(&mut self, most: f64) -> f64 {
        let magnitude = most.powf(2.0 * self.stream.unit() - 1.0);
        magnitude.copysign(self.stream.unit() - 0.5)
    }

    fn integers(&mut self, dtype: DType, range: &ValueRange, count: usize) -> Vec<u8> {
        // The ends are rounded inward.
        let low = whole(range.low, f64::ceil, dtype);
        let high = whole(range.high, f64::floor, dtype);
        let choices = (high - low).max(0) as u128 + 1;
        let is_normal = self.distribution == Distribution::Normal && dtype != DType::Bool;
        let mut source = self.stream.spawn();
        let mut bytes = Vec::with_capacity(count * dtype.bytes());
        for _ in 0..count {
            let step = match is_normal {
                true => self.between(0.0, choices as f64) as u64,
                false => source.below(choices),
            };
            dtype.encode_integer((low + i128::from(step)).min(high), &mut bytes);
        }
        let extras = range.extras.iter().filter(|&&extra| !real(extra).is_nan());
        let extras = extras.map(|&extra| whole(extra, f64::round, dtype));
        let planted = [low, high].into_iter().chain(extras).map(Value::Integer);
        self.plant(dtype, planted, &mut bytes);
        bytes
    }

    /// Writes each of `values` over some elements, no two at one place.
    fn plant(&mut self, dtype: DType, values: impl Iterator<Item = Value>, bytes: &mut [u8]) {
        let values = values
            .map(|value| encoded(dtype, value))
            .unique()
            .collect_vec();
        let count = bytes.len() / dtype.bytes();
        let copies = (count / (4 * values.len())).clamp(1, MAX_COPIES);
        let mut source = self.stream.spawn();
        let mut taken = HashSet::new();
        let places = std::iter::repeat_with(|| source.below(count as u128) as usize);
        let places = places.filter(|&place| taken.insert(place));
        let places = places.take(count.min(copies * values.len()));
        for (place, value) in places.zip(values.iter().cycle()) {
            bytes[place * value.len()..][..value.len()].copy_from_slice(value);
        }
    }
}

pub(crate) fn real(value: Value) -> f64 {
    match value {
        Value::Integer(value) => value as f64,
        Value::Float(value) | Value::Complex(value, _) => value,
    }
}

/// `value` as an integer that `dtype` can store.
fn whole(value: Value, round: fn(f64) -> f64, dtype: DType) -> i128 {
    let rounded = |value| match value {
        Value::Integer(value) => value,
        other => round(real(other)) as i128,
    };
    let (least, most) = dtype.limits();
    rounded(value).clamp(rounded(least), rounded(most))
}

fn encoded(dtype: DType, value: Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    match value {
        Value::Integer(value) => dtype.encode_integer(value, &mut bytes),
        other => dtype.encode(real(other), &mut bytes),
    }
    bytes
}

fn ones(tensor: &TensorSpec) -> Vec<u8> {
    let mut one = encoded(tensor.dtype, Value::Integer(1));
    // A complex one has an imaginary part of zero.
    one.resize(tensor.dtype.bytes(), 0);
    one.repeat(tensor.stored_elements() as usize)
}
