//! Knowing a tool by what it wrote.

use csv_dialect::{Header, same_name};
use itertools::Itertools;
use memchr::memmem;
use strum::VariantArray;

use super::figures::{OP_TEST, VELA};
use super::{board, criterion, op_test};
use crate::error::Error;
use crate::ops::{OpsQuery, is_device_report};

/// What stands before the JSON in a `data.js`.
pub(super) const SCRIPT: &str = "window.BENCHMARK_DATA";

/// A tool whose output an [`Intake`](crate::Intake) reads. It prints as the name of that output.
/// JSON is read only with the feature `serde`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::VariantArray,
)]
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
    #[strum(to_string = "the output of criterion or cargo bench")]
    Criterion,
    /// What pytest-benchmark saves.
    #[strum(to_string = "pytest-benchmark's JSON")]
    PytestBenchmark,
    /// What `hyperfine --export-json` writes.
    #[strum(to_string = "hyperfine's JSON")]
    Hyperfine,
    /// Bencher Metric Format.
    #[strum(to_string = "Bencher's JSON")]
    Bencher,
    /// The array of results that github-action-benchmark takes.
    #[strum(to_string = "github-action-benchmark's JSON")]
    ActionBenchmark,
    /// The whole history that it keeps.
    #[strum(to_string = "github-action-benchmark's data.js")]
    ActionHistory,
    /// What tt-metal's profiler writes on its own, without Python.
    #[strum(to_string = "tt-metal's cpp_device_perf_report.csv")]
    DeviceReport,
    /// What Arm's ML evaluation kit or ExecuTorch's runner prints.
    #[strum(to_string = "the serial log of an Ethos-U board")]
    BoardLog,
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
        let of_report = || {
            let header = Header::find(text, |cell| same_name(cell, "OP NAME"));
            header.filter(is_device_report).map(|_| Self::DeviceReport)
        };
        let of_log = || criterion::log::is_one(text, true).then_some(Self::Criterion);
        let of_script = text
            .trim_start_matches('\u{feff}')
            .trim_start()
            .starts_with(SCRIPT);
        (of_script.then_some(Self::ActionHistory))
            .or_else(|| Self::of_json(&text[json_start(text)?..]))
            .or_else(of_table)
            .or_else(of_report)
            .or_else(of_log)
            .or_else(|| board::is_one(text).then_some(Self::BoardLog))
    }

    /// Whether `text`, which [`Tool::of`] takes for this tool's, has what no other program would write.
    /// A search should ask this of the files that it finds, as a few names may agree by chance.
    pub fn surely_wrote(self, text: &str) -> bool {
        let has_any = |keys: &[&str]| keys.iter().any(|key| has_key(text, key));
        match self {
            Self::OpTest => OP_TEST.iter().any(|it| has_columns(text, &[it.name])),
            Self::Vela => has_columns(text, &[VELA[0].name]),
            Self::ConvCost | Self::PytestBenchmark | Self::ActionHistory | Self::DeviceReport => {
                true
            }
            Self::Hyperfine => has_any(&["times"]) && has_any(&["median"]),
            Self::Bencher | Self::ActionBenchmark => {
                values_of(text, "value").all(|it| !it.starts_with(['"', '{', '[', 't', 'f']))
            }
            Self::BoardLog => board::has_counters(text),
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
        if text.starts_with('[') {
            (has("name") && has("unit") && has("value")).then_some(Self::ActionBenchmark)
        } else if is_bencher(text) {
            Some(Self::Bencher)
        } else if has("machine_info") && has("benchmarks") {
            Some(Self::PytestBenchmark)
        } else if has("entries") && has("benches") {
            Some(Self::ActionHistory)
        } else if has("results") && has("command") && has("mean") {
            Some(Self::Hyperfine)
        } else if has_context || (has("benchmarks") && has_results) {
            Some(Self::GoogleBenchmark)
        } else if has("total_cycles") && has("peak_layer") {
            Some(Self::ConvCost)
        } else {
            has("median_abs_dev").then_some(Self::Criterion)
        }
    }
}

/// Whether the first key that is three objects deep, with nothing before it, is one of a measure.
fn is_bencher(json: &str) -> bool {
    fn first_member(json: &str) -> Option<(&str, &str)> {
        let rest = json
            .trim_start()
            .strip_prefix('{')?
            .trim_start()
            .strip_prefix('"')?;
        let mut is_escaped = false;
        let end = rest.find(|c| {
            let is_end = c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_end
        })?;
        Some((
            &rest[..end],
            rest[end + 1..].trim_start().strip_prefix(':')?,
        ))
    }
    let third = (0..3).try_fold(("", json), |(_, json), _| first_member(json));
    matches!(third, Some(("value" | "lower_value" | "upper_value", _)))
}

/// What a message says of the kinds of file that are read.
pub(crate) fn kinds() -> String {
    let tools = Tool::VARIANTS.iter().join(", ");
    format!("the kinds that are read: tt-metal's shards and reports, {tools}")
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
        return Some(Error::expected(
            "results",
            format_args!("other JSON; {}", kinds()),
        ));
    } else if text.lines().take(100).any(is_console_header) {
        let found = "its table; run it with --benchmark_format=json";
        ("Google Benchmark's JSON", found)
    } else if is_velas_layers(text) {
        ("Vela's summary", "its file of layers")
    } else if has_columns(text, &["testcase_name", "api_name"]) {
        ("op-test's results", "a table of cases")
    } else if OpsQuery::recognises(text.as_bytes()) {
        ("results", "a profiler file, of which `shard` makes them")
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

/// Where the first line starts that opens a JSON object, or an array of them. A tool's remarks may stand above it.
pub(super) fn json_start(text: &str) -> Option<usize> {
    let opens = |&at: &usize| {
        let rest = &text[at..];
        let object = rest.strip_prefix('[').map_or(rest, str::trim_start);
        object
            .strip_prefix('{')
            .is_some_and(|it| it.trim_start().starts_with('"'))
    };
    let first = text.len() - text.trim_start_matches(['\u{feff}', ' ', '\t']).len();
    let later = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).map(|end| end + 1);
    [first].into_iter().chain(later).find(opens)
}

pub(super) fn has_key(json: &str, key: &str) -> bool {
    values_of(json, key).next().is_some()
}

/// The text from each value that has this `key`.
fn values_of<'a>(json: &'a str, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let quoted = format!("\"{key}\"");
    let places = memmem::find_iter(json.as_bytes(), &quoted).into_owned();
    places.filter_map(move |at| {
        Some(
            json[at + quoted.len()..]
                .trim_start()
                .strip_prefix(':')?
                .trim_start(),
        )
    })
}

fn has_columns(text: &str, names: &[&str]) -> bool {
    let header = Header::find(text, |cell| same_name(cell, names[0]));
    header.is_some_and(|header| {
        let has = |name: &&str| header.names.iter().any(|cell| same_name(cell, name));
        names.iter().all(has)
    })
}
