//! The value and the tolerance that targets set for one measurement.

use crate::direction::Direction;
use crate::gate::{Basis, Limits};
use crate::unit::Conversion;

/// The margin of a value that has none, which is also tt-metal's usual one.
const DEFAULT_MARGIN: f64 = 0.03;

/// What one target states, or all those of a measurement together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Setpoint {
    pub(super) value: Option<f64>,
    /// A share of the value, either side.
    pub(crate) margin: Option<f64>,
    /// The least distance either side, in the metric's unit.
    pub(crate) floor: Option<f64>,
    pub(crate) direction: Option<Direction>,
}

impl Setpoint {
    /// Fills what this leaves unsaid from a setpoint of lower rank. A value that is outranked takes
    /// its margin and floor with it.
    pub(super) fn or(self, lower: Self) -> Self {
        let direction = self.direction.or(lower.direction);
        if self.value.is_some() && lower.value.is_some() {
            return Self { direction, ..self };
        }
        Self {
            value: self.value.or(lower.value),
            margin: self.margin.or(lower.margin),
            floor: self.floor.or(lower.floor),
            direction,
        }
    }

    pub(super) fn converted(self, conversion: Conversion) -> Self {
        let [value, floor] = [self.value, self.floor].map(|it| Some(conversion.apply(it?)));
        Self {
            value,
            floor,
            ..self
        }
    }

    /// The limits round the value, if there is one.
    pub(crate) fn limits(self) -> Option<Limits> {
        let value = self.value?;
        let margin = self.margin.unwrap_or(DEFAULT_MARGIN) * value.abs();
        let half_width = margin.max(self.floor.unwrap_or(0.0));
        Some(Limits::around(value, half_width, Basis::Targets))
    }

    /// A row's own limits, set at the margin from their target and no nearer than the floor.
    pub(crate) fn tune(self, own: Limits) -> Limits {
        // Limits that make no sense must still be found out.
        if (self.margin.is_none() && self.floor.is_none()) || own.defect().is_some() {
            return own;
        }
        let half_width = |limit: f64| {
            let by_margin = self.margin.map(|margin| margin * own.target.abs());
            let half_width = by_margin.unwrap_or((limit - own.target).abs());
            half_width.max(self.floor.unwrap_or(0.0))
        };
        Limits {
            lower: own.lower.map(|lower| own.target - half_width(lower)),
            upper: own.upper.map(|upper| own.target + half_width(upper)),
            target: own.target,
            basis: Basis::Targets,
        }
    }
}
