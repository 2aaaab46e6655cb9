//! What the default method measures errors by: the output's type, the golden, and a third output.

use crate::real::{Real, for_each_chunk};
use crate::{DType, Kind, Value};

/// About how many elements of a block its typical magnitude is taken from.
const SAMPLED: usize = 64;
/// Attention masks scores with -1e4 or less, which 16 bits round to a little below that size.
const LEAST_MASK: f64 = 9e3;
/// The fewest errors of a third output that a margin rests on, if it has as many.
const FEWEST_ERRORS: u64 = 16;
/// Where values cancel, one relative error says little of the next, so their bound is this much wider.
const RELATIVE_SPREAD: f64 = 32.0;
/// The number of exponents that an `f64` can have.
const BINADES: usize = 1 << 11;

/// What an output of one type is allowed. For integers and bools it is nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Precision {
    /// The type's step at 1.
    pub(crate) epsilon: f64,
    /// The magnitude below which its steps get no smaller.
    pub(crate) least_normal: f64,
    /// The steps that any element may be off.
    pub(crate) steps: f64,
    /// The share of the golden's magnitude that it may be off when there is no third output.
    pub(crate) share: f64,
    /// How many times a third output's error it may be off.
    multiple: f64,
    /// The steps of that error which do not count. Narrow types are computed in float32, and their
    /// last rounding is the same for all.
    last_rounding: f64,
}

impl Precision {
    pub(crate) fn of(dtype: DType) -> Self {
        let part = dtype.part();
        let (steps, epsilons, multiple, last_rounding) = match (part.kind(), part.bytes()) {
            (Kind::Bool | Kind::Integer, _) => return Self::default(),
            (_, 1) => (1.0, 0.0, 2.0, 0.5),
            (_, 2) => (2.0, 2.0, 8.0, 0.5),
            _ => (4.0, 64.0, 32.0, 0.0),
        };
        let epsilon = match part {
            // It is stored as float32, and has the precision of float16.
            DType::HiFloat32 => {
                return Self {
                    least_normal: f32::MIN_POSITIVE.into(),
                    ..Self::of(DType::Float16)
                };
            }
            _ => part.spacing(1.0),
        };
        Self {
            epsilon,
            least_normal: part.spacing(0.0) / epsilon,
            steps,
            share: epsilons * epsilon,
            multiple,
            last_rounding,
        }
    }

    fn step(&self, size: f64) -> f64 {
        self.epsilon * size.binade().max(self.least_normal)
    }

    /// The error that is always allowed at a magnitude.
    pub(crate) fn floor(&self, size: f64) -> f64 {
        match size.is_finite() {
            true => self.steps * self.step(size),
            false => 0.0,
        }
    }
}

pub(crate) fn magnitude(value: Value) -> f64 {
    match value {
        Value::Integer(value) => value.unsigned_abs() as f64,
        Value::Float(value) => value.abs(),
        Value::Complex(real, imaginary) => real.hypot(imaginary),
    }
}

/// About the standard deviation, for values that are sums of many terms: three times the lower
/// quartile of the magnitudes. Zeros, masks and outliers do not move it.
pub(crate) fn typical_magnitude(dtype: DType, block: &[u8]) -> f64 {
    // An odd stride does not keep to one column.
    let stride = (block.len() / dtype.bytes() / SAMPLED) | 1;
    let sampled = block.chunks_exact(dtype.bytes()).step_by(stride);
    let sizes = sampled.map(|element| magnitude(dtype.value(element)));
    let mut sizes = Vec::from_iter(sizes.filter(|&size| size > 0.0 && size.is_finite()));
    let largest = sizes.iter().copied().fold(0.0, f64::max);
    // A mask of one huge value says nothing about the size of the others.
    let masked = sizes.iter().filter(|&&size| size >= 0.99 * largest).count();
    if largest >= LEAST_MASK && 2 * masked > sizes.len() {
        let all = block.chunks_exact(dtype.bytes());
        let all = all.map(|element| magnitude(dtype.value(element)));
        let rest = all.filter(|&size| size > 0.0 && size < largest / 100.0);
        let rest = Vec::from_iter(rest.take(SAMPLED));
        if !rest.is_empty() {
            sizes = rest;
        }
    }
    match sizes.len() {
        0 => 0.0,
        count => largest.min(3.0 * *sizes.select_nth_unstable_by(count / 4, f64::total_cmp).1),
    }
}

/// A third output's errors, by the binade of the golden.
pub(crate) struct ThirdErrors {
    precision: Precision,
    /// The number of elements in each, and their largest error.
    binades: Vec<(u64, f64)>,
    largest_relative: f64,
}

impl ThirdErrors {
    pub(crate) fn new(precision: Precision) -> Self {
        Self {
            precision,
            binades: vec![(0, 0.0); BINADES],
            largest_relative: 0.0,
        }
    }

    pub(crate) fn add_block(&mut self, dtypes: [DType; 2], third: &[u8], golden: &[u8]) {
        if dtypes[1].kind() == Kind::Complex {
            for (third, golden) in dtypes[0].decode(third).zip(dtypes[1].decode(golden)) {
                self.add(crate::exact::distance(third, golden), magnitude(golden));
            }
            return;
        }
        for_each_chunk::<f64, 2>(0, dtypes, [third, golden], |_, [third, golden]| {
            for (third, golden) in third.iter().zip(golden) {
                self.add((third - golden).abs(), golden.abs());
            }
        });
    }

    fn add(&mut self, error: f64, size: f64) {
        if !(error.is_finite() && size.is_finite()) || (error == 0.0 && size == 0.0) {
            return;
        }
        let error = error - self.precision.last_rounding * self.precision.step(size);
        let (count, largest) = &mut self.binades[binade_of(size)];
        (*count, *largest) = (*count + 1, largest.larger(error));
        if error > self.largest_relative * size {
            self.largest_relative = error / size;
        }
    }

    /// Gives each binade the largest error at or below it. The lowest share theirs until they are enough.
    pub(crate) fn settled(mut self) -> Self {
        let (mut seen, mut largest, mut lowest) = (0, 0f64, 0);
        for (index, (count, error)) in self.binades.iter_mut().enumerate() {
            if seen < FEWEST_ERRORS {
                lowest = index;
            }
            (seen, largest) = (seen + *count, largest.max(*error));
            *error = largest;
        }
        let shared = self.binades[lowest];
        self.binades[..lowest].fill(shared);
        self
    }

    /// The margin of an element whose golden has the magnitude `size`.
    pub(crate) fn margin(&self, size: f64) -> f64 {
        let relative = RELATIVE_SPREAD * self.largest_relative * size;
        self.precision.multiple * self.binades[binade_of(size)].1.min(relative)
    }
}

fn binade_of(size: f64) -> usize {
    (size.to_bits() >> 52) as usize % BINADES
}
