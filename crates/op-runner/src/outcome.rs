//! What came of a case.

use std::fmt::{self, Display};
use std::path::PathBuf;

use e2e_switches::Leg;
use op_cases::Row;
use serde::{Deserialize, Serialize};
use tensor_compare::Report;

/// A verdict. It prints as `PASS`, `SKIP`, `FAIL` or `XFAIL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
#[derive(strum::Display, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Status {
    /// It ran and agrees with the golden.
    Pass,
    /// Nothing went wrong, and nothing was shown to be right.
    Skip,
    /// Something went wrong.
    Fail,
    /// A case failed that its row [marks](Row::known_failure) as failing. No leg has this status.
    #[serde(rename = "XFAIL")]
    #[strum(serialize = "XFAIL")]
    KnownFailure,
}

/// Why a case or a leg failed, or was skipped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// A stable code, such as `API_PARSE_FAIL` or `PROFILE_CRASH`.
    pub reason: String,
    /// The column at fault, if the row is invalid.
    pub column: Option<String>,
    /// The cause, in words.
    pub message: String,
    /// Whose fault a failure of the runtime leg is, if that could be told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub culprit: Option<Culprit>,
}

/// The part of the runtime leg that is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Culprit {
    /// The ONNX graph does not compute what the call does.
    Exporter,
    /// The graph does, and the runtime gets it wrong.
    Runtime,
}

/// What came of a case.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The case's name.
    pub testcase_name: String,
    /// What it calls.
    pub api_name: String,
    /// Its table and line.
    pub place: String,
    /// The worst of its legs' verdicts, or a failure if it has `errors`. An eager leg that is
    /// skipped does not count beside others.
    pub status: Status,
    /// Its row's mark as a known failure.
    pub known_failure: Option<String>,
    /// The `--seed` that gives the same inputs.
    pub seed: i128,
    /// The time that it took, in seconds.
    pub duration_s: f64,
    /// What went wrong outside any leg. With an error here, no leg counts as passed.
    pub errors: Vec<Failure>,
    /// `cpu`, `cpu_promoted`, `golden_api`, `plugin` or `manual_data`.
    pub golden_source: Option<&'static str>,
    /// The legs that ran, in order.
    pub legs: Vec<LegOutcome>,
    /// Whatever else a reader should know.
    pub notes: Vec<String>,
    /// The script that shows the failure, after shrinking.
    pub reproducer: Option<PathBuf>,
    /// The tensors that `--dump-format print` asks for.
    #[serde(skip)]
    pub printed: String,
}

/// What came of one leg.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LegOutcome {
    /// Which leg it is.
    pub name: Leg,
    /// Its verdict.
    pub status: Status,
    /// Why it failed, if it did.
    pub failure: Option<Failure>,
    /// Why it is skipped, if it is.
    pub skip: Option<Failure>,
    /// Its outputs for the table's shapes.
    pub outputs: Vec<Output>,
    /// The shapes of the inputs of each further call that the dynamic leg made.
    pub further_shapes: Vec<Vec<Vec<u64>>>,
    /// Whether all repeats gave the same bytes, if that was checked.
    pub deterministic: Option<bool>,
    /// How long it took, if it ran to its end.
    pub timing: Option<Timing>,
}

/// One output of a leg.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Output {
    /// Its shape.
    pub shape: Vec<u64>,
    /// The name of its dtype.
    pub dtype: &'static str,
    /// How it compares with its golden.
    #[serde(flatten)]
    pub report: Option<Report>,
}

/// Means over the timed calls. A worker starts from the default, and sets what it measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timing {
    /// The time that the host waited for a call, in microseconds.
    pub cpu_us: f64,
    /// The time on the device, if the profiler was on. On the CPU it is that inside operators.
    pub device_us: Option<f64>,
    /// The accelerator's peak memory, in MiB.
    pub memory_mb: Option<f64>,
    /// The outermost operators that the profiler saw.
    pub kernels: Vec<Kernel>,
}

/// An operator's times over all timed calls, in microseconds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kernel {
    /// Its name.
    pub name: String,
    /// Their sum.
    pub total: f64,
    /// Their mean.
    pub avg: f64,
    /// The longest.
    pub max: f64,
    /// The shortest.
    pub min: f64,
    /// Their number.
    pub calls: u64,
}

impl Failure {
    /// The reason when outputs came and are wrong.
    pub(crate) const MISMATCH: &str = "MISMATCH";
    /// The same on other values, through the function that was right on the first.
    pub(crate) const SECOND_DRAW: &str = "SECOND_DRAW_MISMATCH";
    pub(crate) const NOT_DETERMINISTIC: &str = "NOT_DETERMINISTIC";
    /// The reason when a process has died, as `ttk` spells it.
    pub(crate) const CRASH: &str = "PROFILE_CRASH";
    pub(crate) const TIMEOUT: &str = "TIMEOUT";
    pub(crate) const GOLDEN: &str = "GOLDEN_FAILURE";
    pub(crate) const DUMP: &str = "DUMP_FAILURE";
    pub(crate) const REPLAY: &str = "MANUAL_DATA_INVALID";

    /// A failure with the code `reason`.
    pub fn new(reason: impl Display, message: impl Display) -> Self {
        Self {
            reason: reason.to_string(),
            column: None,
            message: message.to_string(),
            culprit: None,
        }
    }

    /// Whether the call could not be put on the runtime or into a graph, which shows no fault.
    pub fn is_not_taken(&self) -> bool {
        matches!(
            self.reason.as_str(),
            "NOT_EXPORTED" | "NOT_IMPORTED" | "NO_GRAPH"
        )
    }

    pub(crate) fn not_deterministic() -> Self {
        Self::new(Self::NOT_DETERMINISTIC, "the repeats gave different bytes")
    }

    /// The failure as it is told if the same function was right on other values of these sizes.
    pub(crate) fn on_second_draw(mut self) -> Self {
        match self.reason.as_str() {
            Self::MISMATCH => self.reason = Self::SECOND_DRAW.to_owned(),
            _ => self.message = format!("on a second draw of values: {}", self.message),
        }
        self
    }
}

impl Outcome {
    /// What can be said of `row` without running it.
    pub fn of_row(row: &Row, seed: i128) -> Self {
        let problems = row.case.as_ref().err().into_iter().flatten();
        let errors = problems.map(|problem| Failure {
            column: Some(problem.column.clone()),
            ..Failure::new(problem.reason, &problem.message)
        });
        Self {
            testcase_name: row.name.clone(),
            api_name: row.api.clone(),
            place: row.place.clone(),
            status: row.case.as_ref().map_or(Status::Fail, |_| Status::Skip),
            known_failure: row.known_failure().map(str::to_owned),
            seed,
            duration_s: 0.0,
            errors: errors.collect(),
            golden_source: None,
            legs: Vec::new(),
            notes: Vec::new(),
            reproducer: None,
            printed: String::new(),
        }
    }

    /// What validation calls the case.
    pub(crate) fn validity(&self) -> &'static str {
        match self.errors.is_empty() {
            true => "VALID",
            false => "INVALID",
        }
    }

    /// One line for each thing that went wrong.
    pub fn failures(&self) -> Vec<String> {
        let of_leg = |leg: &LegOutcome| Some(format!("{}: {}", leg.name, leg.failure.as_ref()?));
        let errors = self.errors.iter().map(Failure::to_string);
        errors.chain(self.legs.iter().filter_map(of_leg)).collect()
    }

    /// One line for each leg that keeps the case from passing, if the case is skipped.
    pub fn skips(&self) -> Vec<String> {
        let of_leg = |leg: &LegOutcome| Some(format!("{}: {}", leg.name, leg.skip.as_ref()?));
        let legs = self.deciding_legs().filter(|_| self.status == Status::Skip);
        legs.filter_map(of_leg).collect()
    }

    /// On the CPU, the eager leg is often the reference that the others are judged by.
    pub(crate) fn deciding_legs(&self) -> impl Iterator<Item = &LegOutcome> {
        let is_idle = |leg: &LegOutcome| leg.name == Leg::Eager && leg.status == Status::Skip;
        self.legs
            .iter()
            .filter(move |leg| self.legs.len() == 1 || !is_idle(leg))
    }
}

impl LegOutcome {
    pub(crate) fn new(name: Leg) -> Self {
        Self {
            name,
            status: Status::Skip,
            failure: None,
            skip: None,
            outputs: Vec::new(),
            further_shapes: Vec::new(),
            deterministic: None,
            timing: None,
        }
    }
}

/// What a leg is called in the result file and in dumps.
pub(crate) fn prefix(leg: Leg) -> String {
    match leg {
        Leg::Eager | Leg::Runtime => leg.to_string(),
        Leg::Const => "graph_cst".to_owned(),
        Leg::Dynamic => "graph_dyn".to_owned(),
        other => format!("graph_{other}"),
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.reason)?;
        if let Some(column) = &self.column {
            write!(f, "{column}: ")?;
        }
        f.write_str(&self.message)
    }
}
