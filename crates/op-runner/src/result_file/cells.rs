//! The columns of the result file: those of `ttk e2e`, the table's others, and then our own.

use csv_dialect::shield;
use e2e_switches::Leg;
use itertools::Itertools;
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
const NO_TIME: &str = "----";

pub(super) struct Columns {
    legs: Vec<Leg>,
    is_preparing: bool,
    from_table: Vec<String>,
}

impl Columns {
    pub(super) fn new(settings: &Settings, table_columns: &[String]) -> Self {
        let legs = settings.execution.legs.iter().copied().collect();
        let mut columns = Self {
            legs,
            is_preparing: settings.task == Task::Save,
            from_table: Vec::new(),
        };
        let own = columns.header();
        let others = table_columns
            .iter()
            .filter(|name| !name.is_empty() && !own.contains(name));
        columns.from_table = others.unique().cloned().collect();
        columns
    }

    pub(super) fn header(&self) -> Vec<String> {
        let of_legs = LEGS
            .into_iter()
            .flat_map(|leg| OF_LEG.map(|column| format!("{}_{column}", prefix(leg))));
        let first = FIRST
            .map(String::from)
            .into_iter()
            .chain(of_legs)
            .chain(AFTER_LEGS.map(String::from));
        first
            .chain(self.from_table.iter().map(|name| as_text(name)))
            .chain(LAST.map(String::from))
            .collect()
    }

    pub(super) fn cells(&self, row: &Row, outcome: &Outcome) -> Vec<String> {
        let mut cells = vec![
            row.name.clone(),
            row.api.clone(),
            outcome.status.to_string(),
        ];
        for leg in LEGS {
            cells.extend(match outcome.legs.iter().find(|ran| ran.name == leg) {
                Some(ran) => of_leg(ran),
                None => [self.unrun(leg, outcome).as_str(), "", "", "", ""].map(String::from),
            });
        }
        let agree = outcome
            .legs
            .iter()
            .filter_map(|leg| leg.deterministic)
            .min();
        let memory = outcome
            .legs
            .iter()
            .filter_map(|leg| leg.timing.as_ref()?.memory_mb)
            .reduce(f64::max);
        cells.extend(AFTER_LEGS.map(|column| {
            match column {
                "precision_metrics" => metrics(outcome).to_string(),
                "deterministic_status" => agree
                    .map(|agree| if agree { Status::Pass } else { Status::Fail })
                    .iter()
                    .join(""),
                "npu_memory" => memory
                    .map(|memory| format!("{memory:.3}"))
                    .unwrap_or_default(),
                "golden_source" => outcome.golden_source.unwrap_or_default().to_owned(),
                _ => String::new(),
            }
        }));
        cells.extend(
            self.from_table
                .iter()
                .map(|column| row.cell(column).unwrap_or_default().to_owned()),
        );
        cells.extend([
            outcome.failures().join("; "),
            outcome.seed.to_string(),
            VERSION.to_owned(),
        ]);
        cells.iter().map(|cell| as_text(cell)).collect()
    }

    /// Why a leg did not run.
    fn unrun(&self, leg: Leg, outcome: &Outcome) -> String {
        match outcome.errors.first() {
            _ if !self.legs.contains(&leg) => String::new(),
            Some(error) => error.reason.clone(),
            None if self.is_preparing => "MANUAL_DATA_PREPARED".to_owned(),
            None => String::new(),
        }
    }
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

/// The share of each output that matched, unless that would hide why the leg failed.
fn precision(leg: &LegOutcome) -> String {
    let reports = leg
        .outputs
        .iter()
        .flat_map(|output| &output.report)
        .collect_vec();
    let shows_failure = reports.iter().any(|report| !report.passed());
    match &leg.failure {
        Some(failure) if failure.reason != Failure::MISMATCH || !shows_failure => {
            failure.reason.clone()
        }
        _ if leg.status == Status::Skip => "SUPPRESSED".to_owned(),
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
    let number = |value: f64| {
        if value.is_finite() {
            Literal::Float(value)
        } else {
            text(&Literal::Float(value).to_string())
        }
    };
    let figures = |report: &Report| {
        let mut pairs = vec![
            (text("method"), text(&report.method.to_string())),
            (text("passed"), Literal::Bool(report.passed())),
            (text("mismatches"), Literal::Int(report.mismatches.into())),
        ];
        pairs.extend(
            report
                .figures
                .iter()
                .map(|&(name, value)| (text(name), number(value))),
        );
        Literal::Dict(pairs)
    };
    let legs = outcome.legs.iter().map(|leg| {
        let reports = (0..)
            .map(Literal::Int)
            .zip(leg.outputs.iter().flat_map(|output| &output.report));
        let outputs = reports.map(|(index, report)| (index, figures(report)));
        (text(&prefix(leg.name)), Literal::Dict(outputs.collect()))
    });
    Literal::Dict(legs.collect())
}
