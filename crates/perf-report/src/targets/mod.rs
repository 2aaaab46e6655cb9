//! Targets and required models, kept apart from the tests that measure them.

#[cfg(feature = "serde")]
mod file;
mod missing;
mod propose;
mod scope;
mod setpoint;

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use itertools::{Itertools, iproduct};
use wildmatch::WildMatch;

use crate::metric::Metric;
use crate::row::Key;
use crate::unit::Conversion;

pub(crate) use setpoint::Setpoint;

#[cfg(feature = "serde")]
const WILDCARDS: [char; 2] = ['*', '?'];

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
    /// The file's margin and floor, for values that get none from any target.
    defaults: Setpoint,
    /// The unit of that floor, if there is one.
    floor_unit: Option<String>,
    /// Places in `targets`, by the [`digest`] of what they name in full.
    named: HashMap<u64, Vec<usize>>,
    /// The places of the targets whose model has a wildcard.
    wild: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
struct Target {
    model: Pattern,
    setting: Option<Pattern>,
    batch: Option<u64>,
    machine: Option<Pattern>,
    metric: Metric,
    setpoint: Setpoint,
    required: bool,
}

/// A name in which `*` stands for any text and `?` for any character.
#[derive(Clone, Debug, PartialEq)]
struct Pattern {
    text: String,
    wild: Option<WildMatch>,
}

impl Targets {
    fn new(
        required: Vec<Pattern>,
        targets: Vec<Target>,
        defaults: Setpoint,
        floor_unit: Option<String>,
    ) -> Self {
        let implied = || defaults.floor.map(|_| scope::implied_floor_unit(&targets));
        let floor_unit = floor_unit.or_else(implied);
        let (mut named, mut wild) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for (place, target) in targets.iter().enumerate() {
            let setting = target.setting.as_ref().filter(|it| it.wild.is_none());
            let setting = setting.map(|it| &*it.text);
            let digest = digest(&target.model.text, setting, target.batch);
            named.entry(digest).or_default().push(place);
            wild.extend(target.model.wild.as_ref().map(|_| place));
        }
        Self {
            required,
            targets,
            defaults,
            floor_unit,
            named,
            wild,
        }
    }

    /// Whether there is no target and no required model.
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty() && self.required.is_empty()
    }

    /// What is asked of each metric of `key`, if it has any target.
    pub(crate) fn setpoints(&self, key: &Key) -> impl Fn(&Metric) -> Option<Setpoint> {
        let ranked: Vec<_> = self.places(key).map(|place| &self.targets[place]).collect();
        move |metric| {
            let mut targets = ranked
                .iter()
                .filter_map(|it| Some((it, it.conversion_to(metric)?)));
            let setpoints = targets.clone().map(|(it, to)| it.setpoint.converted(to));
            let setpoint = setpoints.reduce(Setpoint::or)?;
            Some(match targets.find(|it| it.0.setpoint.value.is_some()) {
                Some((valued, conversion)) => {
                    let floor = self.defaults.floor.filter(|_| self.takes_floor(valued));
                    setpoint.or(Setpoint {
                        floor,
                        ..self.defaults
                    }
                    .converted(conversion))
                }
                None => setpoint,
            })
        }
    }

    /// A model's own name outranks a pattern, and otherwise a later target an earlier one.
    fn places(&self, key: &Key) -> impl Iterator<Item = usize> {
        let mut named: Vec<usize> = Vec::new();
        if !self.targets.is_empty() {
            let forms = iproduct!([None, Some(key.setting())], [None, key.batch()]).dedup();
            let digests = forms.map(|(setting, batch)| digest(key.model(), setting, batch));
            named.extend(digests.filter_map(|it| self.named.get(&it)).flatten());
            named.sort_unstable();
        }
        let places = self.wild.iter().copied().chain(named).rev();
        places.filter(move |&place| self.targets[place].matches(key))
    }
}

/// Lets a key find its targets among the thousands that one model may have.
fn digest(model: &str, setting: Option<&str>, batch: Option<u64>) -> u64 {
    FixedState::default().hash_one((model, setting, batch))
}

impl Target {
    fn matches(&self, key: &Key) -> bool {
        let setting = self.setting.as_ref();
        self.model.matches(key.model())
            && setting.is_none_or(|setting| setting.matches(key.setting()))
            && self.batch.is_none_or(|batch| key.batch() == Some(batch))
    }

    /// How its numbers become those of `metric`, if it is for that. A file gives no unit but the
    /// one in a name, so a custom metric is also known by its name alone.
    fn conversion_to(&self, metric: &Metric) -> Option<Conversion> {
        match (&self.metric, metric) {
            (Metric::Other(own), Metric::Other(other))
                if own.name().eq_ignore_ascii_case(other.name()) =>
            {
                Some(Conversion::NONE)
            }
            (own, other) => own.conversion_to(other),
        }
    }
}

impl Pattern {
    #[cfg(feature = "serde")]
    fn new(text: &str) -> Self {
        let wild = text.contains(WILDCARDS).then(|| WildMatch::new(text));
        Self {
            text: text.to_owned(),
            wild,
        }
    }

    /// A name in which every character stands for itself.
    fn exact(text: &str) -> Self {
        let text = text.to_owned();
        Self { text, wild: None }
    }

    fn matches(&self, name: &str) -> bool {
        self.wild
            .as_ref()
            .map_or(self.text == name, |wild| wild.matches(name))
    }
}
