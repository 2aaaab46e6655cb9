//! What `perf-report` and the two stand-ins for tt-metal's merge scripts share.

use std::process::ExitCode;

use perf_workflow::{Decoding, Diagnostic, DropIn, Workflow};

use crate::output;

/// The part of `--help` that is the same for both stand-ins.
pub const DROP_IN_HELP: &str = "\
Environment:
  PERF_REPORT_DATE      The date of the shards, as YYYY_MM_DD [default: today]
  TT_METAL_TESTED_SHA   The commit, outside a git repository
  GITHUB_REF_NAME       The branch, failing both
  GITHUB_SHA            The commit, failing both

Exit codes: 0 passed; 1 too slow, too fast or bad input; 2 bad arguments.";

/// A workflow whose diagnostics go to standard error.
pub fn workflow(decoding: Decoding) -> Workflow<'static> {
    Workflow::new(decoding, |diagnostic| match diagnostic {
        Diagnostic::Note(message) => output::note(message),
        Diagnostic::Warning(message) => output::warn(message),
        Diagnostic::Error(message) => output::error(message),
    })
}

/// Merges and checks. As with the scripts, every kind of failure is exit code 1.
pub fn run_drop_in(job: &DropIn) -> ExitCode {
    let result = workflow(Decoding::default())
        .drop_in(job)
        .map_err(Into::into);
    let passed = result.and_then(|it| output::print_raw(it.stdout).map(|()| it.passed));
    let passed = passed.inspect_err(|error| output::error(format_args!("{error:#}")));
    crate::exit_code(Ok(passed.unwrap_or(false).into()))
}
