//! How tensors are to be judged, and the tolerances that follow for each dtype.

use crate::{DType, Error, Kind};

/// A way to judge an output `a` against its golden `g`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(ascii_case_insensitive, serialize_all = "snake_case")]
#[strum(parse_err_ty = Error, parse_err_fn = Error::unknown::<Method>)]
pub enum Method {
    /// `mixed`: 99% of the elements are within tolerance, and the largest error is within a floor
    /// or 32 steps of the output's type.
    Mixed,
    /// `close`: NumPy's `isclose` holds for all but a small share of the elements.
    Close,
    /// `stat_rel_err`: the mean and the largest relative error are small.
    #[strum(serialize = "stat_rel_err")]
    RelativeError,
    /// `cosine`: the tensors point the same way. It cannot see a wrong scale.
    Cosine,
    /// `binary`: the same bits, though any two NaNs agree. Integers are compared by value.
    Binary,
    /// `requant`: 8-bit floats differ by at most one code, and other floats by at most 1.
    Requant,
    /// `quant`: integers differ by at most 1.
    Quant,
    /// `cross_check`: the errors are not much larger than those of a third party's output.
    CrossCheck,
    /// `scaled`: no element is further off than the computation's own rounding explains. See
    /// [`compare_scaled`](crate::compare_scaled).
    Scaled,
}

/// How much larger than a third party's the errors may be under [`Method::CrossCheck`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = Error::unknown::<Level>)]
pub enum Level {
    /// 10 times for the largest relative error; twice for the mean one and for the RMS error.
    L0,
    /// 5 and 1.5 times.
    #[default]
    L1,
    /// 2 and 1.2 times.
    L2,
}

/// How tensors are to be judged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The method that is asked for. See [`Settings::method_for`].
    pub method: Option<Method>,
    /// The relative tolerance of `close`, or the most that `cosine` may fall short of 1.
    pub rtol: Option<f64>,
    /// The absolute tolerance of `close`.
    pub atol: Option<f64>,
    /// The share of the elements that may miss under `close` and `requant`.
    pub ptol: Option<f64>,
    /// The level of `cross_check`.
    pub level: Level,
    /// Gives `mixed` and `close` the tolerances of `torch.testing.assert_close`, with no element
    /// allowed to miss, and gives float64 a `stat_rel_err` of its own. Without this, float64 is
    /// judged by those as loosely as float32. If no method is asked for, it picks `mixed`.
    pub strict: bool,
}

/// `a` agrees with `g` if `|a - g| <= atol + rtol * |g|`. A share `ptol` of the elements need not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    pub(crate) rtol: f64,
    pub(crate) atol: f64,
    pub(crate) ptol: f64,
}

impl Settings {
    /// The method for an output of `dtype`.
    ///
    /// Floats take the one asked for, or `scaled`. Bools, integers, float4 and e8m0 take `binary`,
    /// but int4, int8 and uint8 can ask for `quant`. Complex numbers take `close` in place of
    /// `ttk`'s other methods, hifloat8 takes `requant`, and both can ask for `binary`.
    pub fn method_for(&self, dtype: DType) -> Method {
        use DType::{Float4E2M1, Float8E8M0, HiFloat8, Int4, Int8, UInt8};
        let usual = match self.strict {
            true => Method::Mixed,
            false => Method::Scaled,
        };
        match (dtype, dtype.kind(), self.method.unwrap_or(usual)) {
            (Int4 | Int8 | UInt8, _, Method::Quant) => Method::Quant,
            (Float4E2M1 | Float8E8M0, ..)
            | (_, Kind::Bool | Kind::Integer, _)
            | (.., Method::Binary) => Method::Binary,
            (HiFloat8, ..) => Method::Requant,
            (.., Method::Scaled) => Method::Scaled,
            (_, Kind::Complex, _) => Method::Close,
            (.., Method::Quant) => Method::Mixed,
            (.., method) => method,
        }
    }

    /// The names of the fields that are set and have no effect on an output of `dtype`.
    pub fn idle_for(&self, dtype: DType) -> Vec<&'static str> {
        use Method::{Close, Cosine, Mixed, RelativeError, Requant};
        let used = self.method_for(dtype);
        let fields = [
            ("method", self.method.is_some(), self.method == Some(used)),
            ("rtol", self.rtol.is_some(), matches!(used, Close | Cosine)),
            ("atol", self.atol.is_some(), used == Close),
            ("ptol", self.ptol.is_some(), matches!(used, Close | Requant)),
            (
                "strict",
                self.strict,
                matches!(used, Close | Mixed | RelativeError),
            ),
        ];
        let idle = fields
            .into_iter()
            .filter(|&(_, is_set, counts)| is_set && !counts);
        idle.map(|(name, ..)| name).collect()
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let values = [self.rtol, self.atol, self.ptol];
        for (name, value) in ["rtol", "atol", "ptol"].into_iter().zip(values) {
            if let Some(value) = value.filter(|value| !(0.0..=f64::MAX).contains(value)) {
                let expected = format_args!("a finite {name} of at least 0");
                return Err(Error::expected(expected, value));
            }
        }
        Ok(())
    }

    /// The tolerance of `mixed`, and the floor of its limit on the largest error.
    pub(crate) fn mixed(&self, dtype: DType) -> (Tolerance, f64) {
        let (rtol, atol, floor) = match dtype {
            DType::Float16 => (-9, -9, 0.1),
            DType::BFloat16 => (-6, -6, 1.0),
            DType::HiFloat32 => (-9, -10, 0.1),
            DType::Float8E4M3 => (-2, -4, 1.0),
            DType::Float8E5M2 => (-1, -3, 0.1),
            _ => (-10, -16, 0.01),
        };
        let usual = Tolerance {
            rtol: 2f64.powi(rtol),
            atol: 2f64.powi(atol),
            ptol: 0.01,
        };
        (self.tightened(dtype, usual), floor)
    }

    pub(crate) fn close(&self, dtype: DType) -> Tolerance {
        let share = match dtype.part() {
            DType::Float16 | DType::BFloat16 => 1e-3,
            DType::Float8E4M3 => 0.25,
            DType::Float8E5M2 => 0.5,
            _ => 1e-4,
        };
        let loose = Tolerance {
            rtol: share,
            atol: 1e-8,
            ptol: share,
        };
        let usual = self.tightened(dtype, loose);
        Tolerance {
            rtol: self.rtol.unwrap_or(usual.rtol),
            atol: self.atol.unwrap_or(usual.atol),
            ptol: self.ptol.unwrap_or(usual.ptol),
        }
    }

    fn tightened(&self, dtype: DType, usual: Tolerance) -> Tolerance {
        let (rtol, atol) = match dtype.part() {
            _ if !self.strict => return usual,
            DType::Float16 => (1e-3, 1e-5),
            DType::BFloat16 => (1.6e-2, 1e-5),
            DType::Float32 => (1.3e-6, 1e-5),
            DType::Float64 => (1e-7, 1e-7),
            _ => (usual.rtol, usual.atol),
        };
        Tolerance {
            rtol,
            atol,
            ptol: 0.0,
        }
    }

    /// The bound of `stat_rel_err` on the mean. That on the largest is ten times this.
    pub(crate) fn relative_error(&self, dtype: DType) -> f64 {
        2f64.powi(match dtype {
            DType::Float16 => -10,
            DType::BFloat16 => -7,
            DType::Float8E4M3 => -3,
            DType::Float8E5M2 => -2,
            // As many steps of the type as float32 is allowed.
            DType::Float64 if self.strict => -42,
            _ => -13,
        })
    }
}
