//! `trace`

use accelkit::input;
use accelkit::output::{self, Format};
use anyhow::{Result, anyhow};
use conv_cost::{TraceAnalyzer, TraceOptions};

use crate::args::Trace;

pub(crate) fn run(args: &Trace, format: Format) -> Result<()> {
    let mut options = TraceOptions::default();
    options.scope = args.scope.into();
    options.tile_limit = args.tile_limit;
    options.strict = args.strict;

    let name = input::name(&args.file);
    let report = TraceAnalyzer::new(options).read(input::stream(&args.file)?);
    let report = report.map_err(|error| match error.line() {
        Some(line) => anyhow!("{name}:{line}: {error}"),
        None => anyhow!("{name}: {error}"),
    })?;
    for warning in &report.warnings {
        output::warn(format_args!("{name}: {warning}"));
    }
    accelkit::report::print(&report, format)
}
