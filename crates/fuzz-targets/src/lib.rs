#![doc = include_str!("../README.md")]

mod cost;
mod npu;
mod op;
mod perf;
mod vulkan;

use std::fmt::Display;
use std::hint::black_box;
use std::ops::Range;

/// Reads the bytes, and uses the result as a tool would. It panics only on a fault.
pub type Parser = fn(&[u8]);

/// Every parser, by the name that `fuzz.sh` and the folder `inputs` use.
pub const PARSERS: &[(&str, Parser)] = &[
    ("shard", |bytes| as_text(bytes, perf::shard)),
    ("drop-in", |bytes| as_text(bytes, perf::drop_in)),
    ("ops", perf::ops),
    ("history", perf::history),
    ("targets", |bytes| as_text(bytes, perf::targets)),
    ("tool-tables", |bytes| as_text(bytes, perf::tool_results)),
    ("benchmarks", |bytes| as_text(bytes, perf::tool_results)),
    ("ini", npu::ini),
    ("lint", npu::lint),
    ("vela-report", |bytes| as_text(bytes, npu::report)),
    ("compiled-model", npu::compiled_model),
    ("pte-model", npu::compiled_model),
    ("model", cost::model),
    ("tosa-model", cost::tosa_model),
    ("schedule", |bytes| as_text(bytes, cost::schedule)),
    ("estimates", |bytes| as_text(bytes, cost::estimates)),
    ("profile", |bytes| as_text(bytes, cost::profile)),
    ("layer", |bytes| as_text(bytes, cost::layer)),
    ("layer-table", |bytes| as_text(bytes, cost::layer_table)),
    ("trace", cost::trace),
    ("vulkan-text", |bytes| as_text(bytes, vulkan::report)),
    ("vulkan-json", |bytes| as_text(bytes, vulkan::report)),
    ("switches", |bytes| as_text(bytes, op::switches)),
    ("cases", |bytes| as_text(bytes, op::cases)),
    ("workbook", op::workbook),
    ("literal", |bytes| as_text(bytes, op::literal)),
    ("op-results", op::results),
    ("npy", op::npy),
];

/// The parser of that name.
pub fn named(name: &str) -> Option<Parser> {
    let found = PARSERS.iter().find(|(known, _)| *known == name);
    found.map(|&(_, parser)| parser)
}

/// The tools refuse what is not text before a parser sees it.
fn as_text(bytes: &[u8], parser: fn(&str)) {
    parser(&String::from_utf8_lossy(bytes));
}

fn show(value: impl Display) {
    black_box(value.to_string());
}

/// The value, or else the error is shown.
fn or_show<T>(result: Result<T, impl Display>) -> Option<T> {
    result.map_err(show).ok()
}

/// Callers index the text with an error's span.
fn check_span(text: &str, span: Option<Range<usize>>) {
    assert!(
        span.clone().is_none_or(|span| text.get(span).is_some()),
        "{span:?}"
    );
}
