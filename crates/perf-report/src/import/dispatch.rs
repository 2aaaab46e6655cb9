//! Handing a file to the reader of the tool that wrote it.

use super::tool::{has_key, json_start};
use super::{Reading, Tool, board, criterion, device_report, op_test, vela};
#[cfg(feature = "serde")]
use super::{action, bencher, conv_cost, google_benchmark, timers};
use crate::error::Error;

impl Tool {
    /// Reads `text`, which is this tool's. `file` is its path.
    pub(crate) fn read(self, file: &str, text: &str) -> Reading {
        let reading = match self {
            Self::OpTest => op_test::read(text),
            Self::Vela => vela::read(text),
            Self::Criterion => read_criterion(file, text),
            #[cfg(feature = "serde")]
            Self::ConvCost => conv_cost::read(text),
            #[cfg(feature = "serde")]
            Self::GoogleBenchmark => google_benchmark::read(text),
            Self::BoardLog => board::read(file, text),
            Self::DeviceReport => device_report::read(file, text),
            #[cfg(feature = "serde")]
            Self::PytestBenchmark => timers::pytest(text),
            #[cfg(feature = "serde")]
            Self::Hyperfine => timers::hyperfine(text),
            #[cfg(feature = "serde")]
            Self::Bencher => bencher::read(text),
            #[cfg(feature = "serde")]
            Self::ActionBenchmark => action::results(file, text),
            #[cfg(feature = "serde")]
            Self::ActionHistory => action::runs(text),
            #[cfg(not(feature = "serde"))]
            _ => Err(needs_serde()),
        };
        match reading {
            Ok(results) if results.is_empty() => vec![Err(Error::expected("a result", "none"))],
            Ok(results) => results,
            Err(error) => vec![Err(error)],
        }
    }
}

#[cfg(not(feature = "serde"))]
fn needs_serde() -> Error {
    Error::expected("no JSON without the feature `serde`", "JSON")
}

#[cfg_attr(not(feature = "serde"), expect(unused_variables))]
fn read_criterion(file: &str, text: &str) -> Result<Reading, Error> {
    match json_start(text).filter(|_| has_key(text, "median_abs_dev")) {
        None => criterion::log::read(text),
        #[cfg(feature = "serde")]
        Some(_) if has_key(text, "reason") => criterion::saved::messages(text),
        #[cfg(feature = "serde")]
        Some(_) => criterion::saved::lone_estimates(file, text),
        #[cfg(not(feature = "serde"))]
        Some(_) => Err(needs_serde()),
    }
}
