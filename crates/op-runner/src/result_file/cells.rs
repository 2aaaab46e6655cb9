//! The columns of the result file: those of `ttk e2e`, the table's others, and then our own.

use csv_dialect::shield;
use e2e_switches::{Leg, Runtime};
use itertools::{Itertools, chain};
use op_cases::{Literal, Row};
use tensor_compare::{Method, Report};

use crate::outcome::prefix;
use crate::{Failure, LegOutcome, Outcome, Settings, Status, Task};

pub(super) const VERSION: &str = "1";
pub(super) const LEGS: [Leg; 4] = [Leg::Eager, Leg::Const, Leg::Dynamic, Leg::Aclgraph];
const FIRST: [&str; 3] = ["testcase_name", "api_name", "precision_status"];
const OF_LEG: [&str; 5] = [
    "precision",
    "device_perf_us",
    "cpu_perf_us",
    "kernel_count",
    "kernel_details",
];
const AFTER_LEGS: [&str; 9] = [
    "precision_metrics",
    "batch_consistency_id",
    "deterministic_status",
    "xpu_metrics",
    "npu_memory",
    "golden_device_perf_us",
    "golden_kernel_count",
    "golden_kernel_details",
    "golden_source",
];
const LAST: [&str; 3] = ["fail_reason", "seed", "result_version"];
/// A file has these, at its end, only once a run with a runtime has written to it.
pub(super) const OF_RUNTIME: [&str; 3] =
    ["runtime_name", "runtime_precision", "runtime_cpu_perf_us"];
const NO_TIME: &str = "----";

#[derive(Clone)]
pub(super) struct Columns {
    legs: Vec<Leg>,
    runtime: Option<Runtime>,
    pub(super) has_runtime_columns: bool,
    is_preparing: bool,
    from_table: Vec<String>,
}

impl Columns {
    pub(super) fn new(settings: &Settings, table_columns: &[String]) -> Self {
        let legs = settings.execution.legs.iter().copied().collect();
        let mut columns = Self {
            legs,
            runtime: settings.execution.runtime,
            has_runtime_columns: settings.execution.runtime.is_some(),
            is_preparing: settings.task == Task::Save,
            from_table: Vec::new(),
        };
        let own = columns.header();
        let others = table_columns.iter().filter(|name| {
            !name.is_empty() && !own.contains(name) && !OF_RUNTIME.contains(&name.as_str())
        });
        columns.from_table = others.unique().cloned().collect();
        columns
    }

    pub(super) fn header(&self) -> Vec<String> {
        let of_legs = LEGS.map(|leg| OF_LEG.map(|column| format!("{}_{column}", prefix(leg))));
        let header = chain!(
            FIRST.map(String::from),
            of_legs.concat(),
            AFTER_LEGS.map(String::from),
            self.from_table.iter().map(|name| as_text(name)),
            LAST.map(String::from),
            self.has_runtime_columns
                .then_some(OF_RUNTIME.map(String::from))
                .into_iter()
                .flatten(),
        );
        header.collect()
    }

    pub(super) fn cells(&self, row: &Row, outcome: &Outcome) -> Vec<String> {
        let cells_of = |leg| match outcome.legs.iter().find(|it| it.name == leg) {
            Some(ran) => of_leg(ran),
            None => [self.unrun(leg, outcome), "", "", "", ""].map(String::from),
        };
        let of_legs = LEGS.map(cells_of);
        let [precision, _, time, ..] = cells_of(Leg::Runtime);
        let of_runtime = [self.runtime.iter().join(""), precision, time];
        let copied = |column: &String| row.cell(column).unwrap_or_default().to_owned();
        let (status, seed) = (outcome.status.to_string(), outcome.seed.to_string());
        let cells = chain!(
            [row.name.clone(), row.api.clone(), status],
            of_legs.concat(),
            AFTER_LEGS.map(|column| after_legs(column, outcome).unwrap_or_default()),
            self.from_table.iter().map(copied),
            [
                [outcome.failures(), outcome.skips()].concat().join("; "),
                seed,
                VERSION.to_owned()
            ],
            of_runtime.into_iter().filter(|_| self.has_runtime_columns),
        );
        cells.map(|cell| as_text(&cell)).collect()
    }

    /// Why a leg did not run.
    fn unrun<'a>(&self, leg: Leg, outcome: &'a Outcome) -> &'a str {
        match outcome.errors.first() {
            _ if !self.legs.contains(&leg) => "",
            Some(error) => &error.reason,
            None if self.is_preparing => "MANUAL_DATA_PREPARED",
            None => "",
        }
    }
}

/// The cell in one of [`AFTER_LEGS`]. Only `ttk` fills the others.
fn after_legs(column: &str, outcome: &Outcome) -> Option<String> {
    let legs = outcome.legs.iter();
    Some(match column {
        "precision_metrics" => metrics(outcome).to_string(),
        "deterministic_status" => match legs.filter_map(|leg| leg.deterministic).min()? {
            true => Status::Pass.to_string(),
            false => Status::Fail.to_string(),
        },
        "npu_memory" => {
            let peaks = legs.filter_map(|leg| leg.timing.as_ref()?.memory_mb);
            format!("{:.3}", peaks.reduce(f64::max)?)
        }
        "golden_source" => outcome.golden_source?.to_owned(),
        _ => return None,
    })
}

/// Keeps a spreadsheet from taking a cell for a formula.
pub(super) fn as_text(cell: &str) -> String {
    match cell {
        NO_TIME => cell.to_owned(),
        _ => shield(cell).into_owned(),
    }
}

fn of_leg(leg: &LegOutcome) -> [String; 5] {
    let timing = leg.timing.as_ref();
    let time = |time: Option<f64>| time.map_or(NO_TIME.to_owned(), |time| format!("{time:.3}"));
    let kernels = timing
        .map(|timing| &timing.kernels)
        .filter(|kernels| !kernels.is_empty());
    [
        precision(leg),
        time(timing.and_then(|timing| timing.device_us)),
        time(timing.map(|timing| timing.cpu_us)),
        kernels.map(Vec::len).iter().join(""),
        kernels
            .and_then(|kernels| serde_json::to_string(kernels).ok())
            .unwrap_or_default(),
    ]
}

fn reports(leg: &LegOutcome) -> impl Iterator<Item = &Report> {
    leg.outputs.iter().flat_map(|output| &output.report)
}

/// The share of each output that matched, unless that would hide why the leg failed.
fn precision(leg: &LegOutcome) -> String {
    let reports = reports(leg).collect_vec();
    let shows_failure = reports.iter().any(|report| !report.passed());
    match &leg.failure {
        Some(failure) if failure.reason != Failure::MISMATCH || !shows_failure => {
            failure.reason.clone()
        }
        _ if leg.status == Status::Skip => leg
            .skip
            .as_ref()
            .map_or("SUPPRESSED", |skip| &skip.reason)
            .to_owned(),
        _ if reports.is_empty() => leg.status.to_string(),
        _ => reports.into_iter().map(percentage).join(","),
    }
}

fn percentage(report: &Report) -> String {
    // Rounded down, so that only a whole match is 100.
    match (report.matched_ratio() * 1e6).floor() / 1e4 {
        100.0 if report.method == Method::Binary => "100%".to_owned(),
        share => format!("{share:?}%"),
    }
}

/// Leg, then output index, then figures.
fn metrics(outcome: &Outcome) -> Literal {
    let text = |text: &str| Literal::Str(text.to_owned());
    // `ast.literal_eval` knows no `inf` or `nan`.
    let number = |value: f64| match value.is_finite() {
        true => Literal::Float(value),
        false => text(&Literal::Float(value).to_string()),
    };
    let figures = |report: &Report| {
        let common = [
            (text("method"), text(&report.method.to_string())),
            (text("passed"), Literal::Bool(report.passed())),
            (text("mismatches"), Literal::Int(report.mismatches.into())),
        ];
        let own = report.figures.iter();
        let own = own.map(|&(name, value)| (text(name), number(value)));
        Literal::Dict(chain!(common, own).collect())
    };
    let legs = outcome.legs.iter().map(|leg| {
        let outputs = (0..).map(Literal::Int).zip(reports(leg).map(figures));
        (text(&prefix(leg.name)), Literal::Dict(outputs.collect()))
    });
    Literal::Dict(legs.collect())
}
