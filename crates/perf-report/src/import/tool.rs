//! Knowing a tool by what it wrote.

use csv_dialect::{Header, same_name};
use memchr::memmem;

use super::figures::{OP_TEST, VELA};
use super::{criterion, op_test};
use crate::error::Error;

/// A tool whose output an [`Intake`](crate::Intake) reads. It prints as the name of that output.
/// JSON is read only with the feature `serde`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[non_exhaustive]
pub enum Tool {
    /// The result CSV of `op-test` or `ttk e2e`.
    #[strum(to_string = "op-test's results")]
    OpTest,
    /// Vela's summary CSV.
    #[strum(to_string = "Vela's summary")]
    Vela,
    /// The JSON of `conv-cost model`.
    #[strum(to_string = "the JSON of conv-cost model")]
    ConvCost,
    /// Google Benchmark's JSON, which `iree-benchmark-module` also writes.
    #[strum(to_string = "Google Benchmark's JSON")]
    GoogleBenchmark,
    /// An `estimates.json`, what `cargo bench` prints, or the messages of cargo-criterion.
    #[strum(to_string = "criterion's output")]
    Criterion,
}

impl Tool {
    /// The tool that wrote `text`, which may be only the start of a file. A shard or report has none.
    pub fn of(text: &str) -> Option<Self> {
        if is_plainly_tt_metal(text) {
            return None;
        }
        let of_table = || {
            let tables = [
                (Self::OpTest, op_test::MARKS),
                (Self::Vela, vela_summary::MARKS),
            ];
            let table = tables.iter().find(|(_, marks)| has_columns(text, marks));
            table.map(|&(tool, _)| tool)
        };
        let of_log = || criterion::log::is_one(text, true).then_some(Self::Criterion);
        json_start(text)
            .and_then(|start| Self::of_json(&text[start..]))
            .or_else(of_table)
            .or_else(of_log)
    }

    /// Whether `text`, which [`Tool::of`] takes for this tool's, has what no other program would write.
    /// A search should ask this of the files that it finds, as a few names may agree by chance.
    pub fn surely_wrote(self, text: &str) -> bool {
        let has_any = |keys: &[&str]| keys.iter().any(|key| has_key(text, key));
        match self {
            Self::OpTest => OP_TEST.iter().any(|it| has_columns(text, &[it.name])),
            Self::Vela => has_columns(text, &[VELA[0].name]),
            Self::ConvCost => true,
            Self::GoogleBenchmark => has_any(&["real_time", "error_occurred", "mhz_per_cpu"]),
            Self::Criterion => {
                has_any(&["point_estimate", "typical"]) || criterion::log::is_one(text, false)
            }
        }
    }

    fn of_json(text: &str) -> Option<Self> {
        let has = |key| has_key(text, key);
        let has_results = has("real_time") || has("error_occurred");
        let has_context = has("context") && (has("benchmarks") || has("mhz_per_cpu"));
        if has_context || (has("benchmarks") && has_results) {
            Some(Self::GoogleBenchmark)
        } else if has("total_cycles") && has("peak_layer") {
            Some(Self::ConvCost)
        } else {
            has("median_abs_dev").then_some(Self::Criterion)
        }
    }
}

/// The error for a file that no tool is known by, if it is one that is easily taken for a tool's.
pub(crate) fn near_miss(text: &str) -> Option<Error> {
    if is_plainly_tt_metal(text) {
        return None;
    }
    let is_json = json_start(text) == Some(0);
    let is_console_header = |line: &str| {
        let words = line.split_whitespace().take(4);
        words.eq(["Benchmark", "Time", "CPU", "Iterations"])
    };
    let (expected, found) = if is_json && has_key(text, "point_estimate") {
        ("criterion's new/estimates.json", "its estimate of a change")
    } else if is_json {
        let expected = "the JSON of conv-cost model, Google Benchmark or criterion";
        (expected, "other JSON")
    } else if text.lines().take(100).any(is_console_header) {
        let found = "its table; run it with --benchmark_format=json";
        ("Google Benchmark's JSON", found)
    } else if is_velas_layers(text) {
        ("Vela's summary", "its file of layers")
    } else if has_columns(text, &["testcase_name", "api_name"]) {
        ("op-test's results", "a table of cases")
    } else {
        return None;
    };
    Some(Error::expected(expected, found))
}

/// Whether `text` is the file of layers that Vela leaves beside its summary.
pub(crate) fn is_velas_layers(text: &str) -> bool {
    has_columns(text, &["NNG Operator"])
}

/// This quick test spares thousands of shards the search for the marks of other tools.
fn is_plainly_tt_metal(text: &str) -> bool {
    let starts = ["Model, Setting,", "Model,Setting,", "branch: "];
    starts.iter().any(|start| text.starts_with(start))
}

/// Where the first line starts that opens a JSON object. A tool's remarks may stand above it.
pub(super) fn json_start(text: &str) -> Option<usize> {
    let opens = |at: &usize| text[at + 1..].trim_start().starts_with('"');
    let first = text.len() - text.trim_start_matches(['\u{feff}', ' ', '\t']).len();
    let later = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).map(|end| end + 1);
    let starts = [first].into_iter().chain(later);
    starts.filter(|&at| text[at..].starts_with('{')).find(opens)
}

pub(super) fn has_key(json: &str, key: &str) -> bool {
    let quoted = format!("\"{key}\"");
    memmem::find_iter(json.as_bytes(), &quoted)
        .any(|at| json[at + quoted.len()..].trim_start().starts_with(':'))
}

fn has_columns(text: &str, names: &[&str]) -> bool {
    let header = Header::find(text, |cell| same_name(cell, names[0]));
    header.is_some_and(|header| {
        let has = |name: &&str| header.names.iter().any(|cell| same_name(cell, name));
        names.iter().all(has)
    })
}
