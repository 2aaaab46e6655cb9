//! What a hunt found, for people and as JSON.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::path::PathBuf;

use itertools::{Itertools, chain};
use plain_text::printable;
use serde::{Deserialize, Serialize};

use super::likeness::Likeness;
use crate::shrink::Failing;
use crate::{Environment, Settings};

/// What a hunt found, in all the runs that have used its folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HuntReport {
    /// What was tested.
    pub subject: String,
    /// The seed of the programs.
    pub seed: u32,
    /// Whether it ran to its end, and was not stopped.
    #[serde(rename = "complete")]
    pub is_complete: bool,
    /// The time that it took.
    pub seconds: f64,
    /// The number of programs that ran.
    pub cases: u64,
    /// Those that passed.
    pub passed: u64,
    /// Those that the reference refuses, or in which a value left an operator's domain.
    pub invalid: u64,
    /// Those that prove nothing, as when they could not be exported.
    pub skipped: u64,
    /// Those that showed a fault of [`Hunt::known`](super::Hunt).
    pub known: u64,
    /// The number that did not run, since they hold the operators of a fault that keeps coming.
    pub passed_over: u64,
    /// One for each fault.
    pub findings: Vec<Finding>,
    /// The programs that failed, and did not in a new process.
    pub unrepeated: Vec<Finding>,
    /// The case table of the findings.
    pub table: PathBuf,
    /// The operators in the programs that ran.
    pub apis: BTreeSet<String>,
}

/// A program that fails.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The seed and the place in its stream of the program that this was cut from.
    pub name: String,
    /// It as a chain.
    pub program: String,
    /// Its operators, in order.
    pub operators: Vec<String>,
    /// The dtype and the shape of each input.
    pub inputs: Vec<(String, Vec<u64>)>,
    /// The leg that fails.
    pub leg: String,
    /// The code of the [`Failure`](crate::Failure).
    pub reason: String,
    /// The cause, in words.
    pub message: String,
    /// The script that shows it.
    pub reproducer: Option<PathBuf>,
    /// The later programs that seem to show the same fault, with their operators shrunk.
    pub duplicates: Vec<String>,
    /// Whether the latest run found it.
    #[serde(rename = "new")]
    pub is_new: bool,
}

impl Finding {
    pub(super) fn new(name: &str, failing: &Failing) -> Self {
        let case = &failing.samples[0].case;
        let inputs = case
            .tensors()
            .map(|it| (it.dtype.to_string(), it.shape.clone()));
        Self {
            name: name.to_owned(),
            program: format!(
                "{}{}",
                case.call,
                if case.backward { ".backward" } else { "" }
            ),
            operators: op_programs::operators(case)
                .into_iter()
                .map_into()
                .collect(),
            inputs: inputs.collect(),
            leg: failing.leg.to_string(),
            reason: failing.failure.reason.clone(),
            message: failing.failure.message.clone(),
            reproducer: None,
            duplicates: Vec::new(),
            is_new: true,
        }
    }

    pub(super) fn likeness(&self) -> Likeness {
        let dtypes = self
            .inputs
            .iter()
            .filter_map(|(dtype, _)| dtype.parse().ok());
        Likeness::new(Some((&self.reason, &self.message)), &self.operators, dtypes)
    }
}

impl HuntReport {
    /// Whether any program failed that shows no known fault.
    pub fn has_faults(&self) -> bool {
        !(self.findings.is_empty() && self.unrepeated.is_empty())
    }

    /// The counts, on one line.
    pub fn tally(&self) -> String {
        let duplicates = self.findings.iter().map(|it| it.duplicates.len() as u64);
        let rest = [
            (duplicates.sum(), "duplicates"),
            (self.known, "known"),
            (self.unrepeated.len() as u64, "not repeated"),
            (self.skipped, "skipped"),
            (self.invalid, "invalid"),
            (self.passed_over, "more passed over"),
        ];
        let rest = rest.into_iter().filter(|&(count, _)| count > 0);
        let rest = rest
            .map(|(count, what)| format!(", {count} {what}"))
            .join("");
        let (cases, apis, passed, found) = (
            self.cases,
            self.apis.len(),
            self.passed,
            self.findings.len(),
        );
        let faults = if found == 1 { "fault" } else { "faults" };
        format!("{found} {faults} in {cases} programs of {apis} operators: {passed} passed{rest}")
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let input =
            |(slot, (dtype, shape)): (usize, &(String, _))| format!("x{slot}: {dtype}{shape:?}");
        let inputs = self.inputs.iter().enumerate().map(input).join(", ");
        let script = self.reproducer.as_ref().map(|it| it.display().to_string());
        let notes = chain!(
            [script.unwrap_or_else(|| self.name.clone())],
            (!self.duplicates.is_empty()).then(|| format!("{} duplicates", self.duplicates.len())),
            (!self.is_new).then(|| "from an earlier run".to_owned()),
        );
        let cause = format!("{}: {}: {}", self.leg, self.reason, self.message);
        writeln!(f, "{}", printable(&self.program))?;
        let lines = [inputs, cause, notes.format(", ").to_string()];
        lines
            .iter()
            .try_for_each(|line| writeln!(f, "  {}", printable(line)))
    }
}

impl Display for HuntReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in &self.findings {
            write!(f, "FAULT {finding}")?;
        }
        for finding in &self.unrepeated {
            write!(f, "FAILED ONCE, and not in a new process: {finding}")?;
        }
        writeln!(f, "{}", self.tally())?;
        let (subject, seed, seconds) = (printable(&self.subject), self.seed, self.seconds);
        write!(f, "{subject}; seed {seed}, {seconds:.0} s")?;
        match self.findings.is_empty() {
            true => writeln!(f),
            false => writeln!(f, "; rows in {}", printable(self.table.display())),
        }
    }
}

/// What a hunt tests. A folder holds the findings of one.
pub(super) fn subject(settings: &Settings, environment: &Environment) -> String {
    let legs = settings.execution.leg_settings().into_iter().map(|leg| {
        let runtime = environment
            .runtime
            .as_ref()
            .filter(|_| leg.runtime.is_some());
        let runtime = runtime.map(|it| format!("{} {} on {}", it.name, it.version, it.device));
        let compiler = leg
            .compile
            .map(|it| format!("{} ({})", it.backend, leg.leg));
        compiler.or(runtime).unwrap_or_else(|| leg.leg.to_string())
    });
    let (name, version, device) = (&environment.name, &environment.version, &environment.device);
    format!("{name} {version} on {device}: {}", legs.format(", "))
}
