//! Which machine a target is for, and which unit the file's floor is in.

use std::borrow::Cow;

use foldhash::HashSet;
use itertools::Itertools;

use super::{Target, Targets};
use crate::direction::Direction;
use crate::error::{excerpt, some_of};

/// The unit of a floor where the targets have several and the file names none.
const USUAL_UNIT: &str = "ns";

impl Targets {
    /// The targets that hold on `machine`, of which those that name it rank highest.
    ///
    /// # Errors
    /// If none names it, and something is then left with no target at all.
    pub(crate) fn on(&self, machine: &str) -> Result<Cow<'_, Self>, String> {
        let (general, specific): (Vec<_>, Vec<_>) =
            self.targets.iter().partition(|it| it.machine.is_none());
        if specific.is_empty() {
            return Ok(Cow::Borrowed(self));
        }
        let is_for_it = |it: &&Target| it.machine.as_ref().is_some_and(|it| it.matches(machine));
        let own = specific.iter().copied().filter(is_for_it).collect_vec();
        let metrics: HashSet<_> = general.iter().map(|it| &it.metric).collect();
        if own.is_empty() && specific.iter().any(|it| !metrics.contains(&it.metric)) {
            let names = specific.iter().filter_map(|it| it.machine.as_ref());
            let names = some_of(names.map(|it| excerpt(&it.text).to_string()).unique(), 5);
            let found = match machine {
                "" => "none".to_owned(),
                name => excerpt(name).to_string(),
            };
            return Err(format!(
                "expected a --machine that has targets ({names}), found {found}"
            ));
        }
        let targets = general.into_iter().chain(own).cloned().collect();
        let mut chosen = Self::new(self.required.clone(), targets, self.defaults, None);
        chosen.floor_unit.clone_from(&self.floor_unit);
        Ok(Cow::Owned(chosen))
    }

    /// Whether the file's floor is for `target`. No floor is meant to let a rate fall to nothing.
    pub(super) fn takes_floor(&self, target: &Target) -> bool {
        let direction = target.setpoint.direction.or(target.metric.direction());
        let swallows_it = self.defaults.floor >= target.setpoint.value;
        (self.floor_unit.as_ref()).is_some_and(|unit| target.unit().eq_ignore_ascii_case(unit))
            && !(direction == Some(Direction::Higher) && swallows_it)
    }

    /// Says so if the file has a floor that is for no target.
    pub(crate) fn floor_warning(&self) -> Option<String> {
        let mut open = self.targets.iter().filter(|it| it.lacks_floor()).peekable();
        let is_idle = self.defaults.floor.is_some()
            && open.peek().is_some()
            && !open.any(|it| self.takes_floor(it));
        is_idle
            .then(|| "the floor of the targets file is for no target; give its floor_unit".into())
    }
}

/// The unit that a floor is in if the file does not say: the only one, or else the usual one.
pub(super) fn implied_floor_unit(targets: &[Target]) -> String {
    let units = targets.iter().filter(|it| it.lacks_floor());
    let only = units.map(|it| it.unit().to_lowercase()).all_equal_value();
    only.unwrap_or_else(|_| USUAL_UNIT.to_owned())
}

impl Target {
    fn lacks_floor(&self) -> bool {
        self.setpoint.value.is_some() && self.setpoint.floor.is_none()
    }

    /// A metric whose name shows no unit is a unit of its own.
    fn unit(&self) -> String {
        match self.metric.unit() {
            "" => self.metric.to_string(),
            unit => unit.to_owned(),
        }
    }
}
