//! The numbers that each method judges by.

use crate::settings::Tolerance;
use crate::yardstick::Precision;
use crate::{DType, Level, Method, Settings};

impl Settings {
    /// The numbers by which `method` judges an output of `dtype`, each with its name.
    pub fn limits(&self, method: Method, dtype: DType) -> Vec<(&'static str, f64)> {
        let named = |it: Tolerance| vec![("rtol", it.rtol), ("atol", it.atol), ("ptol", it.ptol)];
        match method {
            Method::Scaled => {
                let precision = Precision::of(dtype);
                vec![
                    ("steps", precision.steps),
                    ("epsilon", precision.epsilon),
                    ("least_normal", precision.least_normal),
                    ("share", precision.share),
                ]
            }
            Method::Mixed => {
                let (tolerance, floor) = self.mixed(dtype);
                [named(tolerance), vec![("floor", floor)]].concat()
            }
            Method::Close => named(self.close(dtype)),
            Method::RelativeError => vec![("mere", self.relative_error(dtype))],
            Method::Cosine => vec![("rtol", self.cosine_shortfall())],
            Method::Requant => vec![("ptol", self.requant_share())],
            Method::CrossCheck => {
                let (small, small_atol) = small_values(dtype).unwrap_or_default();
                let (largest, typical) = self.level.ratios();
                vec![
                    ("small", small),
                    ("small_atol", small_atol),
                    ("largest", largest),
                    ("typical", typical),
                ]
            }
            Method::Binary | Method::Quant => Vec::new(),
        }
    }

    /// How far below 1 the cosine may be.
    pub(crate) fn cosine_shortfall(&self) -> f64 {
        self.rtol.unwrap_or(0.01)
    }

    /// The share of 8-bit floats that may be more than one code off.
    pub(crate) fn requant_share(&self) -> f64 {
        self.ptol.unwrap_or(0.001)
    }
}

impl Level {
    /// The bounds of `cross_check` on the ratio of the largest errors, and on those of typical ones.
    pub(crate) const fn ratios(self) -> (f64, f64) {
        match self {
            Self::L0 => (10.0, 2.0),
            Self::L1 => (5.0, 1.5),
            Self::L2 => (2.0, 1.2),
        }
    }
}

/// For the types of `cross_check`: the magnitude below which a golden is small, and the error that
/// counts there.
pub(crate) fn small_values(dtype: DType) -> Option<(f64, f64)> {
    let (small, atol) = match dtype {
        DType::Float16 => (-11, -16),
        DType::BFloat16 => (-8, -16),
        DType::Float32 => (-14, -30),
        _ => return None,
    };
    Some((2f64.powi(small), 2f64.powi(atol)))
}
