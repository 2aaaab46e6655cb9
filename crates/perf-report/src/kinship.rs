//! Knowing one metric under two units, such as `Latency (ms)` and `Latency (us)`.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::column::letters;
use crate::error::excerpt;
use crate::import::figures::TIME;
use crate::metric::Metric;
use crate::row::Key;
use crate::unit::{Conversion, Unit, split_brackets, split_unit};

/// The stem of a benchmark's one figure, where its tool gives that a unit and no name.
pub(crate) const VALUE: &str = "value";

/// How the values of one metric stand to those of another.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kinship {
    /// They measure the same.
    Same(Conversion),
    /// They have one name, but their units cannot be converted.
    Misfit,
    Unrelated,
}

impl Metric {
    /// `value` in the unit of `other`, if that is this metric in the same or another unit.
    pub fn convert(&self, value: f64, other: &Self) -> Option<f64> {
        Some(self.conversion_to(other)?.apply(value))
    }

    pub(crate) fn conversion_to(&self, other: &Self) -> Option<Conversion> {
        match self.kinship(other) {
            Kinship::Same(conversion) => Some(conversion),
            Kinship::Misfit | Kinship::Unrelated => None,
        }
    }

    pub(crate) fn kinship(&self, other: &Self) -> Kinship {
        if self == other {
            return Kinship::Same(Conversion::NONE);
        }
        // Targets ask this of every value, so what is plainly unrelated must cost little.
        let is_custom = |it: &Self| matches!(it, Self::Other(_));
        if !(is_custom(self) || is_custom(other)) || self.initial() != other.initial() {
            return Kinship::Unrelated;
        }
        let [(stem, unit), (other_stem, other_unit)] = [self, other].map(Self::parts);
        match unit.conversion_to(&other_unit) {
            _ if stem != other_stem => Kinship::Unrelated,
            Some(conversion) => Kinship::Same(conversion),
            None if stem.is_empty() => Kinship::Unrelated,
            None => Kinship::Misfit,
        }
    }

    /// Why `found` cannot be compared with this metric, of which it is a misfit.
    pub(crate) fn misfit(&self, found: &Self) -> String {
        let describe = |it: &Self| match (it.to_string(), it.unit()) {
            (name, unit) if name.contains(unit) => excerpt(&name).to_string(),
            (name, unit) => format!("{} in {}", excerpt(&name), excerpt(unit)),
        };
        let (own, found) = (describe(self), describe(found));
        format!("expected a unit that converts to that of {own}, found {found}")
    }

    /// The letters of its name without the unit.
    pub(crate) fn stem(&self) -> String {
        self.parts().0
    }

    fn name(&self) -> Cow<'_, str> {
        match self {
            Self::Other(custom) => custom.name().into(),
            _ => self.to_string().into(),
        }
    }

    fn initial(&self) -> Option<u8> {
        let name = self.name();
        let name = if name.starts_with(VALUE) {
            TIME.name
        } else {
            &name
        };
        name.bytes().next().map(|it| it.to_ascii_lowercase())
    }

    fn parts(&self) -> (String, Unit) {
        let name = self.name();
        let (stem, unit) = match split_brackets(&name) {
            // A benchmark's figure is its time, unless that is counted in something else.
            Some((stem, unit)) if stem.trim() == VALUE => (TIME.name, unit),
            _ => split_unit(&name).unwrap_or((&name, "")),
        };
        let unit = Some(self.unit())
            .filter(|it| !it.is_empty())
            .unwrap_or(unit);
        (letters(stem), Unit::of(unit))
    }
}

/// Metrics that found no equal on the other side of a comparison, each with a `T`.
pub(crate) struct Unmatched<'a, T>(HashMap<(&'a Key, String), Vec<(&'a Metric, T)>>);

impl<'a, T> FromIterator<(&'a Key, &'a Metric, T)> for Unmatched<'a, T> {
    fn from_iter<I: IntoIterator<Item = (&'a Key, &'a Metric, T)>>(items: I) -> Self {
        let mut all = HashMap::<_, Vec<_>>::default();
        for (key, metric, item) in items {
            let kin = all.entry((key, metric.stem())).or_default();
            if kin.len() < MAX_UNITS {
                kin.push((metric, item));
            }
        }
        Self(all)
    }
}

/// One metric is looked for under this many units, which keeps the search linear.
const MAX_UNITS: usize = 16;

impl<'a, T> Unmatched<'a, T> {
    /// Removes what `metric` has become: one that it converts to, or else a misfit.
    pub(crate) fn take(
        &mut self,
        key: &'a Key,
        metric: &Metric,
    ) -> Option<(&'a Metric, T, Option<Conversion>)> {
        if self.0.is_empty() {
            return None;
        }
        let kin = self.0.get_mut(&(key, metric.stem()))?;
        let same = kin
            .iter()
            .position(|it| metric.conversion_to(it.0).is_some());
        let misfit = || {
            kin.iter()
                .position(|it| metric.kinship(it.0) == Kinship::Misfit)
        };
        let (found, item) = kin.remove(same.or_else(misfit)?);
        Some((found, item, metric.conversion_to(found)))
    }
}
