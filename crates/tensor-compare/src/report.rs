//! The verdict on one output.

use std::fmt;

use crate::worst::Pair;
use crate::{DType, Method, Tensor, Value};

/// The verdict on one output, with its figures.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The method that the output's dtype picked.
    pub method: Method,
    /// Why the output fails, if it does.
    pub failure: Option<String>,
    /// The number of elements that were compared. It is 0 if shape or dtype ruled that out.
    pub elements: u64,
    /// How many of those miss the method's test for one element. Under `cosine` and `cross_check`,
    /// only a stray NaN or infinity does.
    pub mismatches: u64,
    /// The method's own figures, by name:
    ///
    /// - `scaled`: `max_abs_error`; `error_ratio`, the largest of an error over what it is allowed;
    ///   and at that element `allowed_error` and, with a third output, `reference_error`
    /// - `mixed`: `max_abs_error`, `max_abs_error_limit`
    /// - `stat_rel_err`: `mere` and `mare`, the mean and the largest relative error
    /// - `cosine`: `cosine`
    /// - `cross_check`: `mare_ratio`, `mere_ratio`, `rmse_ratio`, `small_value_ratio`
    pub figures: Vec<(&'static str, f64)>,
    /// Up to 100 elements that differ: mismatches first, then by falling error, or under `scaled`
    /// by its ratio to what is allowed.
    pub worst: Vec<Element>,
}

/// An element in which the output differs from the golden.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Element {
    /// Its index in each dimension.
    pub coordinates: Vec<u64>,
    /// The output's value.
    pub actual: Value,
    /// The golden's.
    pub golden: Value,
    /// The absolute difference, which is infinite for a stray NaN.
    pub error: f64,
    /// The steps of the output's type from the output to the golden, if both are finite in that
    /// type. For complex numbers it is that of the part that is further off.
    pub ulps: Option<u64>,
    /// Whether it is one of the mismatches.
    pub is_mismatch: bool,
}

impl Report {
    /// Whether the output passes.
    pub const fn passed(&self) -> bool {
        self.failure.is_none()
    }

    /// The share of the elements that are no mismatch. With none compared, it is 1 only on a pass.
    pub fn matched_ratio(&self) -> f64 {
        match self.elements {
            0 => u8::from(self.passed()).into(),
            all => (all - self.mismatches) as f64 / all as f64,
        }
    }

    /// The one of the [figures](Self::figures) that is called `name`.
    pub fn figure(&self, name: &str) -> Option<f64> {
        let &(_, value) = self.figures.iter().find(|(own, _)| *own == name)?;
        Some(value)
    }

    pub(crate) const fn unread(method: Method, failure: Option<String>) -> Self {
        Self {
            method,
            failure,
            elements: 0,
            mismatches: 0,
            figures: Vec::new(),
            worst: Vec::new(),
        }
    }
}

impl Element {
    pub(crate) fn new<R>(pair: &Pair, of: &Tensor<R>) -> Self {
        Self {
            coordinates: of.coordinates(pair.index),
            actual: pair.actual,
            golden: pair.golden,
            error: pair.error,
            ulps: ulps(of.dtype.part(), pair.actual, pair.golden)
                .and_then(|steps| steps.try_into().ok()),
            is_mismatch: !pair.agrees,
        }
    }
}

fn ulps(dtype: DType, actual: Value, golden: Value) -> Option<u128> {
    let between = |a, g| Some(dtype.ordinal(a)?.abs_diff(dtype.ordinal(g)?));
    match (actual, golden) {
        (Value::Integer(a), Value::Integer(g)) => Some(a.abs_diff(g)),
        (Value::Float(a), Value::Float(g)) => between(a, g),
        (Value::Complex(a, ai), Value::Complex(g, gi)) => {
            Some(between(a, g)?.max(between(ai, gi)?))
        }
        _ => None,
    }
}

/// The verdict, the figures and the ten worst elements, or as many as the precision asks: `{:.100}`.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.failure {
            None => writeln!(f, "PASS by {}", self.method)?,
            Some(failure) => writeln!(f, "FAIL by {}: {failure}", self.method)?,
        }
        if self.elements > 0 {
            writeln!(f, "  mismatches: {} of {}", self.mismatches, self.elements)?;
        }
        for (name, value) in &self.figures {
            writeln!(f, "  {name}: {value:?}")?;
        }
        for element in self.worst.iter().take(f.precision().unwrap_or(10)) {
            let (place, actual, golden) = (&element.coordinates, element.actual, element.golden);
            write!(f, "  at {place:?}: {actual} for {golden}")?;
            write!(f, ", off by {:.3e}", element.error)?;
            if let Some(ulps) = element.ulps {
                write!(f, " ({ulps} ULP)")?;
            }
            if element.is_mismatch {
                f.write_str(", a mismatch")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
