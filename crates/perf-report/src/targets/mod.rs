//! Targets and required models, kept apart from the tests that measure them.

#[cfg(feature = "serde")]
mod file;
mod missing;
mod propose;

use foldhash::HashMap;
use wildmatch::WildMatch;

use crate::direction::Direction;
use crate::gate::{Basis, Limits};
use crate::metric::Metric;
use crate::row::Key;

/// The margin of a target that states none, which is also tt-metal's usual one.
const DEFAULT_MARGIN: f64 = 0.03;

/// What a targets file holds. With the feature `serde` it parses from TOML and prints as TOML.
///
/// ```toml
/// version = 1
/// required = ["resnet50", "llama*"]
///
/// [[target]]
/// model = "resnet*"
/// metric = "AVG DEVICE KERNEL DURATION [ns]"
/// value = 2900000
/// margin = 0.02
/// floor = 500
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    required: Vec<Pattern>,
    targets: Vec<Target>,
    /// Places in `targets`, by the text of their model.
    by_model: HashMap<String, Vec<usize>>,
    /// The places of those whose model has a wildcard.
    wild: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target {
    model: Pattern,
    setting: Option<Pattern>,
    batch: Option<u64>,
    metric: Metric,
    value: Option<f64>,
    /// A share of the value, either side.
    pub(crate) margin: Option<f64>,
    /// The least distance either side, in the metric's unit.
    pub(crate) floor: Option<f64>,
    pub(crate) direction: Option<Direction>,
    required: bool,
}

/// A name in which `*` stands for any text and `?` for any character.
#[derive(Clone, Debug, PartialEq)]
struct Pattern {
    text: String,
    wild: Option<WildMatch>,
}

impl Targets {
    fn new(required: Vec<Pattern>, targets: Vec<Target>) -> Self {
        let (mut by_model, mut wild) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for (place, Target { model, .. }) in targets.iter().enumerate() {
            by_model.entry(model.text.clone()).or_default().push(place);
            wild.extend(model.wild.as_ref().map(|_| place));
        }
        Self {
            required,
            targets,
            by_model,
            wild,
        }
    }

    /// Whether there is no target and no required model.
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty() && self.required.is_empty()
    }

    /// The targets that match `key`, the one that counts first.
    pub(crate) fn for_key(&self, key: &Key) -> Vec<&Target> {
        self.places(key).map(|place| &self.targets[place]).collect()
    }

    /// A model's own name outranks a pattern, and otherwise a later target an earlier one.
    fn places(&self, key: &Key) -> impl Iterator<Item = usize> {
        let named = self.by_model.get(key.model()).into_iter().flatten();
        let places = self.wild.iter().chain(named).rev().copied();
        places.filter(move |&place| self.targets[place].matches(key))
    }
}

impl Target {
    fn matches(&self, key: &Key) -> bool {
        self.model.matches(key.model())
            && self
                .setting
                .as_ref()
                .is_none_or(|setting| setting.matches(key.setting()))
            && self.batch.is_none_or(|batch| key.batch() == Some(batch))
    }

    /// A file names a metric without its unit, so a custom one is known by its name alone.
    pub(crate) fn is_for(&self, metric: &Metric) -> bool {
        match (&self.metric, metric) {
            (Metric::Other(own), Metric::Other(other)) => {
                own.name().eq_ignore_ascii_case(other.name())
            }
            (own, other) => own == other,
        }
    }

    pub(crate) fn limits(&self) -> Option<Limits> {
        let value = self.value?;
        let margin = self.margin.unwrap_or(DEFAULT_MARGIN) * value.abs();
        Some(Limits::around(
            value,
            margin.max(self.floor.unwrap_or(0.0)),
            Basis::Targets,
        ))
    }
}

impl Pattern {
    fn new(text: &str) -> Self {
        let wild = text.contains(['*', '?']).then(|| WildMatch::new(text));
        Self {
            text: text.to_owned(),
            wild,
        }
    }

    fn matches(&self, name: &str) -> bool {
        self.wild
            .as_ref()
            .map_or(self.text == name, |wild| wild.matches(name))
    }
}
