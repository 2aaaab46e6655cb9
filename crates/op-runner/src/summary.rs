//! What a run found, for people and as JSON.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::PathBuf;

use e2e_switches::Leg;
use itertools::Itertools;
use plain_text::printable;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use crate::{Environment, Outcome, Settings, Status, Task};

const NAMED_SKIPS: usize = 3;

/// What a run found. It prints as the closing lines of `op-test e2e`, and serializes as its JSON.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// What was tested. There is nothing only if a table was validated with nothing installed.
    pub environment: Option<Environment>,
    /// What came of each case, in the order in which they ended.
    pub outcomes: Vec<Outcome>,
    /// Whether every chosen case has an outcome.
    pub is_complete: bool,
    /// The result file, if one was written.
    pub results: Option<PathBuf>,
    task: Task,
    legs: Vec<Leg>,
}

impl Summary {
    pub(crate) fn new(settings: &Settings, environment: Option<Environment>) -> Self {
        Self {
            environment,
            outcomes: Vec::new(),
            is_complete: false,
            results: None,
            task: settings.task.clone(),
            legs: settings.execution.legs.iter().copied().collect(),
        }
    }

    /// Whether the run is complete, no case failed or is invalid, and it did not
    /// [compare nothing](Self::compared_nothing).
    pub fn passed(&self) -> bool {
        self.is_complete && self.count(Status::Fail) == 0 && !self.compared_nothing()
    }

    /// Whether cases were to be tested, and every one was skipped.
    pub fn compared_nothing(&self) -> bool {
        let skipped = self.count(Status::Skip);
        let is_test = matches!(self.task, Task::Test | Task::Shrink(_));
        is_test && skipped > 0 && skipped == self.outcomes.len()
    }

    /// The number of cases that have `status`. In validation, a valid case has [`Status::Skip`].
    pub fn count(&self, status: Status) -> usize {
        let statuses = self.outcomes.iter().map(|outcome| outcome.status);
        statuses.filter(|&it| it == status).count()
    }

    /// What the cases ran on, unless they were only validated.
    fn tested(&self) -> Option<&Environment> {
        self.environment
            .as_ref()
            .filter(|_| self.task != Task::Validate)
    }

    fn counts(&self) -> [usize; 3] {
        [Status::Pass, Status::Fail, Status::Skip].map(|status| self.count(status))
    }

    fn validation_lines(&self) -> Vec<String> {
        let errors = self.outcomes.iter().flat_map(|outcome| {
            let line = |error| format!("{}: {}: {error}", outcome.place, outcome.testcase_name);
            outcome.errors.iter().map(line)
        });
        let caveat = match self.environment {
            Some(_) => "",
            None => " (without the framework, API signatures were not checked)",
        };
        let [_, invalid, valid] = self.counts();
        errors
            .chain([format!("{valid} valid, {invalid} invalid{caveat}")])
            .collect()
    }

    /// A line for each cause of skipping, with the first few of its cases.
    fn skip_lines(&self) -> Vec<String> {
        let mut cases = BTreeMap::<_, Vec<_>>::new();
        for outcome in &self.outcomes {
            for cause in outcome.skips() {
                cases.entry(cause).or_default().push(&outcome.testcase_name);
            }
        }
        let line = |(cause, names): (String, Vec<_>)| {
            let more = match names.len().saturating_sub(NAMED_SKIPS) {
                0 => String::new(),
                rest => format!(" and {rest} more"),
            };
            let named = names.iter().take(NAMED_SKIPS).join(", ");
            [format!("SKIP {named}{more}"), format!("  {cause}")]
        };
        cases.into_iter().flat_map(line).collect()
    }

    fn test_lines(&self, tested: &Environment) -> Vec<String> {
        let mut lines = Vec::new();
        let with = |status| self.outcomes.iter().filter(move |it| it.status == status);
        for outcome in with(Status::KnownFailure).chain(with(Status::Fail)) {
            let (name, place) = (&outcome.testcase_name, &outcome.place);
            lines.push(format!("{} {name} ({place})", outcome.status));
            let mark = outcome.known_failure.iter();
            lines.extend(mark.map(|mark| format!("  marked as a known failure: {mark}")));
            let details = [outcome.failures(), outcome.notes.clone()].concat();
            lines.extend(details.iter().map(|detail| format!("  {detail}")));
            let script = outcome.reproducer.iter();
            lines.extend(script.map(|path| format!("  reproducer: {}", path.display())));
        }
        lines.extend(self.skip_lines());
        let [passed, failed, skipped] = self.counts();
        let (name, version, device) = (&tested.name, &tested.version, &tested.device);
        let own = self.legs.iter().filter(|&&leg| leg != Leg::Runtime);
        let own = Some(own.format(", ").to_string()).filter(|legs| !legs.is_empty());
        let runtime = tested.runtime.iter();
        let runtime = runtime.map(|it| format!("{} {} on {}", it.name, it.version, it.device));
        let mut legs = own
            .map(|legs| format!("{legs} on {device}"))
            .into_iter()
            .chain(runtime);
        let legs = legs.join(", ");
        let known = match self.count(Status::KnownFailure) {
            0 => String::new(),
            count => format!(", {count} failed as known"),
        };
        lines.push(if self.task == Task::Save {
            format!("{skipped} saved for replay, {failed} failed")
        } else if self.outcomes.is_empty() && self.is_complete {
            "Nothing to rerun: every chosen case in the result file passed".to_owned()
        } else {
            format!("{passed} passed, {failed} failed{known}, {skipped} not compared ({legs}, {name} {version})")
        });
        let seed = self.outcomes.iter().map(|it| it.seed).all_equal_value();
        lines.extend(seed.map(|seed| format!("Seed: {seed}")));
        let results = self.results.iter().filter(|it| !input_file::is_stdin(it));
        lines.extend(results.map(|path| format!("Results: {}", path.display())));
        lines
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = match self.tested() {
            Some(environment) => self.test_lines(environment),
            None => self.validation_lines(),
        };
        lines
            .iter()
            .try_for_each(|line| writeln!(f, "{}", printable(line)))
    }
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [passed, failed, skipped] = self.counts();
        let mut map = serializer.serialize_map(None)?;
        if let Some(tested) = self.tested() {
            map.serialize_entry(&format!("{}_version", tested.package), &tested.version)?;
            map.serialize_entry("device", &tested.device)?;
            if let Some(runtime) = &tested.runtime {
                map.serialize_entry("runtime", runtime)?;
            }
            map.serialize_entry("complete", &self.is_complete)?;
            map.serialize_entry("passed", &passed)?;
            map.serialize_entry("failed", &failed)?;
            map.serialize_entry("known_failures", &self.count(Status::KnownFailure))?;
            map.serialize_entry("skipped", &skipped)?;
            map.serialize_entry("cases", &self.outcomes)?;
            return map.end();
        }
        let cases = self.outcomes.iter().map(|case| {
            json!({
                "api_name": case.api_name,
                "errors": case.errors,
                "place": case.place,
                "status": case.validity(),
                "testcase_name": case.testcase_name,
            })
        });
        map.serialize_entry("cases", &cases.collect_vec())?;
        map.serialize_entry("invalid", &failed)?;
        map.serialize_entry("signatures_checked", &self.environment.is_some())?;
        map.serialize_entry("valid", &skipped)?;
        map.end()
    }
}
