//! `op-test explain`.

use accelkit::output::{self, Format};
use anyhow::Result;
use e2e_switches::{Explanation, Remote, Request};
use serde_json::json;

use crate::ttk_command::one_error_a_line;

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

pub(crate) fn run(&Explain { format, ref args }: &Explain) -> Result<()> {
    let explained = match (e2e_switches::parse(args), format) {
        (Ok(Request::Help(help)), Format::Text) => return output::print(help),
        (Ok(Request::Help(help)), _) => return output::print_json(&json!({ "help": help })),
        (Ok(Request::Run(typed)), _) => Explanation::new(typed, Remote::Absent),
        (Err(rejection), _) => Err(rejection),
    };
    if let (Err(rejection), Format::Json) = (&explained, format) {
        output::print_json(rejection)?;
    }
    let explanation = explained.map_err(one_error_a_line)?;
    explanation.switches.warnings.iter().for_each(output::warn);
    accelkit::report::print(&explanation, format)
}
