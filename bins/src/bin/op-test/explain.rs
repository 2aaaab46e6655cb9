//! `op-test explain`.

use accelkit::output::{self, Format};
use anyhow::Result;
use e2e_switches::{Finding, LegSettings, Rejection, Remote, Request, Switches, Typed};
use serde::Serialize;
use serde_json::json;

use crate::e2e::words::{refused, with_timeout};

/// Say what a `ttk e2e` command line would do, or why it is refused
///
/// No file is read, not even one named by --config, so no remote endpoint counts as configured.
#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 the arguments are accepted; 2 they are refused, and each error has a code.

Examples:
  op-test explain -- --help
  op-test explain -- -i cases.csv -c -d --backend cpu
  op-test explain --format json -- -i cases.csv --aclgraph --super-kernel --core-limit 8,16")]
pub(crate) struct Explain {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The arguments of `ttk e2e`, at most 10,000 and 1 MiB; `-- --help` describes them all
    #[arg(last = true)]
    args: Vec<String>,
}

#[derive(Serialize)]
struct Explanation<'a> {
    arguments: &'a [String],
    switches: &'a Switches,
    warnings: &'a [Finding],
    legs: Vec<LegSettings>,
}

pub(crate) fn run(&Explain { format, ref args }: &Explain) -> Result<()> {
    match e2e_switches::parse(args) {
        Ok(Request::Run(typed)) => match typed.resolve(Remote::Absent) {
            Ok(switches) => accept(&typed, &with_timeout(switches)?, format),
            Err(rejection) => refuse(rejection, format),
        },
        Ok(Request::Help(help)) => match format {
            Format::Text => output::print(help),
            Format::Json => output::print_json(&json!({ "help": help })),
        },
        Err(rejection) => refuse(rejection, format),
    }
}

fn accept(typed: &Typed, switches: &Switches, format: Format) -> Result<()> {
    switches.warnings.iter().for_each(output::warn);
    match format {
        Format::Text => output::print(format_args!("Read as\n  {typed}\n\n{switches}")),
        Format::Json => output::print_json(&Explanation {
            arguments: typed.args(),
            switches,
            warnings: &switches.warnings,
            legs: switches.execution.leg_settings(),
        }),
    }
}

fn refuse(rejection: Rejection, format: Format) -> Result<()> {
    if format == Format::Json {
        output::print_json(&json!({ "errors": rejection.errors() }))?;
    }
    Err(refused(rejection))
}
