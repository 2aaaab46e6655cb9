//! One figure of a test, and its targets.

use crate::metric::Metric;

/// A metric's value and what the test wants of it, all in the metric's unit. tt-metal writes `inf`
/// and `nan`, so any of the numbers may be one of those.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    metric: Metric,
    value: f64,
    /// Few measurements have any, so the box halves the size of a row. It is never empty.
    targets: Option<Box<Targets>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Targets {
    lower: Option<f64>,
    upper: Option<f64>,
    expected: Option<f64>,
}

impl Measurement {
    /// A value with no target.
    pub fn new(metric: Metric, value: f64) -> Self {
        Self {
            metric,
            value,
            targets: None,
        }
    }

    /// Sets the thresholds as a device test does: `margin` is the share of `target` either side.
    #[must_use]
    pub fn with_target(self, target: f64, margin: f64) -> Self {
        self.with_lower((1.0 - margin) * target)
            .with_upper((1.0 + margin) * target)
    }

    /// Sets the lower threshold.
    #[must_use]
    pub fn with_lower(mut self, lower: f64) -> Self {
        self.targets.get_or_insert_default().lower = Some(lower);
        self
    }

    /// Sets the upper threshold.
    #[must_use]
    pub fn with_upper(mut self, upper: f64) -> Self {
        self.targets.get_or_insert_default().upper = Some(upper);
        self
    }

    /// Sets the expected value, as an end-to-end test does.
    #[must_use]
    pub fn with_expected(mut self, expected: f64) -> Self {
        self.targets.get_or_insert_default().expected = Some(expected);
        self
    }

    /// What was measured.
    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    /// The result.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The `Lower Threshold` column.
    pub fn lower(&self) -> Option<f64> {
        self.targets.as_ref()?.lower
    }

    /// The `Upper Threshold` column.
    pub fn upper(&self) -> Option<f64> {
        self.targets.as_ref()?.upper
    }

    /// The `Expected` column.
    pub fn expected(&self) -> Option<f64> {
        self.targets.as_ref()?.expected
    }

    pub(crate) fn has_limits(&self) -> bool {
        self.targets.is_some()
    }

    pub(crate) fn with_targets(
        mut self,
        lower: Option<f64>,
        upper: Option<f64>,
        expected: Option<f64>,
    ) -> Self {
        let targets = Targets {
            lower,
            upper,
            expected,
        };
        self.targets = (targets != Targets::default()).then(|| Box::new(targets));
        self
    }
}
