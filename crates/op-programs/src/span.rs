//! Bounds on a tensor's finite values, and on those that an operator takes.

use itertools::Itertools;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

pub(crate) const fn span(low: f64, high: f64) -> Span {
    Span { low, high }
}

pub(crate) const UNIT: Span = span(0.0, 1.0);
pub(crate) const SIGNED_UNIT: Span = span(-1.0, 1.0);

impl Span {
    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let point = |value: f64| match value.is_nan() {
            true => span(f64::NEG_INFINITY, f64::INFINITY),
            false => span(value, value),
        };
        let points = values.into_iter().map(point);
        points.reduce(Self::hull).unwrap_or(UNIT)
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        span(self.low.min(other.low), self.high.max(other.high))
    }

    pub(crate) fn with(self, value: f64) -> Self {
        self.hull(span(value, value))
    }

    pub(crate) fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub(crate) fn largest(self) -> f64 {
        self.abs().high
    }

    /// The ends, and 0 if that lies between them.
    fn turns(self) -> impl Iterator<Item = f64> + Clone {
        [self.low, self.high, self.high.min(0.0).max(self.low)].into_iter()
    }

    /// What `function` makes of it. That may change direction only at 0.
    pub(crate) fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::of(self.turns().map(function))
    }

    /// The same for a function of two values.
    pub(crate) fn pair(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        let pairs = self.turns().cartesian_product(other.turns());
        Self::of(pairs.map(|(a, b)| function(a, b)))
    }

    pub(crate) fn abs(self) -> Self {
        self.map(f64::abs)
    }

    /// That of either sign, for a function that adds at most `more` to a magnitude.
    pub(crate) fn around_zero(self, more: f64) -> Self {
        span(-self.largest() - more, self.largest() + more)
    }

    /// That of a sum of up to `terms` values.
    pub(crate) fn summed(self, terms: u64) -> Self {
        self.hull(self.map(|value| value * terms as f64))
    }
}

/// The values for which an operator is defined. Bounds keep clear of the true ones, which a rounded
/// value could cross.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Domain {
    /// NaN and infinities too.
    Any,
    Finite,
    Within(f64, f64),
    /// Of either sign, but of one only.
    NonZero,
}

pub(crate) const POSITIVE: Domain = Domain::Within(0.02, f64::MAX);

impl Domain {
    pub(crate) fn admits(self, values: Span, is_wild: bool) -> bool {
        match self {
            Self::Any => true,
            Self::Finite => !is_wild,
            Self::Within(low, high) => !is_wild && values.is_within(span(low, high)),
            Self::NonZero => !is_wild && values.abs().low >= 0.05,
        }
    }
}
