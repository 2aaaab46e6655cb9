//! The command line of `e2e` and `shrink`, which `e2e-switches` reads as `ttk e2e` would.

use std::sync::LazyLock;

use accelkit::units::parse_time_limit;
use anyhow::{Result, anyhow};
use clap::{Arg, ArgAction, Command, ValueHint};
use e2e_switches::{OptionHelp, Rejection, Request, Switches};
use itertools::Itertools;

use super::Mode;

const EXIT_CODES: &str = "Exit codes: 0 nothing failed; 1 a case failed or is invalid; 2 the run could not start or finish.";
const OF_TEST: &str = "\
Examples:
  op-test e2e -i cases.csv --validate
  op-test e2e -i cases.csv -c -d --backend cpu --junit results.xml
  op-test e2e -i cases.csv -c -d --backend cpu --rerun fail
  op-test e2e -i cases.csv --no-prof --dump in,golden --manual-data-dirs saved";
const OF_SHRINK: &str = "\
Examples:
  op-test shrink -i cases.csv -c --backend cpu
  op-test shrink -i cases.csv --ti 0-9 --seed 7 --backend cpu --reproducers bugs";

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Words {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub(super) words: Vec<String>,
}

/// An error with a line for each finding.
pub(crate) fn refused(rejection: Rejection) -> anyhow::Error {
    anyhow!(rejection.errors().iter().join("\nerror: "))
}

/// Reads `--timeout`, whose units are those of every tool.
pub(crate) fn with_timeout(mut switches: Switches) -> Result<Switches> {
    if let Some(time) = &switches.extras.timeout {
        switches.machine.timeout = parse_time_limit(time)
            .map_err(|expected| anyhow!("--timeout: {expected}, found {time:?}"))?;
    }
    Ok(switches)
}

impl Mode {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Test => "e2e",
            Self::Shrink => "shrink",
        }
    }

    pub(crate) fn about(self) -> &'static str {
        match self {
            Self::Test => "Run a table of operator tests, eager and compiled",
            Self::Shrink => {
                "Run a table of operator tests, and cut each that fails down to a small Python script"
            }
        }
    }

    fn closing(self) -> String {
        let examples = match self {
            Self::Test => OF_TEST,
            Self::Shrink => OF_SHRINK,
        };
        format!("{EXIT_CODES}\n\n{examples}")
    }

    fn usage(self) -> String {
        format!("op-test {} -i FILE [OPTIONS]", self.name())
    }

    /// The options as `e2e-switches` describes them, between this command's own opening and examples.
    pub(crate) fn help(self) -> String {
        let Ok(Request::Help(help)) = e2e_switches::parse(["--help"]) else {
            unreachable!("--help asks for the help")
        };
        let lines = help
            .lines()
            .skip_while(|line| !line.starts_with("Usage:"))
            .skip(1);
        let options = lines.take_while(|&line| line != "Examples:").join("\n");
        let (about, usage, closing) = (self.about(), self.usage(), self.closing());
        format!("{about}\n\nUsage: {usage}\n{options}\n{closing}\n")
    }

    /// The command as manuals and completions need it. It parses nothing.
    pub(crate) fn described(self) -> Command {
        static OPTIONS: LazyLock<Vec<OptionHelp>> = LazyLock::new(e2e_switches::options);
        Command::new(self.name())
            .about(self.about())
            .override_usage(self.usage())
            .after_help(self.closing())
            .disable_help_flag(true)
            .args(OPTIONS.iter().map(argument))
    }
}

fn argument(option: &'static OptionHelp) -> Arg {
    let argument = Arg::new(option.long.as_str())
        .long(option.long.as_str())
        .visible_aliases(option.aliases.iter().map(String::as_str))
        .short(option.short)
        .help(&option.help)
        .help_heading(option.heading.as_deref());
    let Some(name) = &option.value_name else {
        return argument.action(ArgAction::SetTrue);
    };
    let least = usize::from(!option.is_value_optional);
    let argument = argument.value_name(name.as_str()).num_args(least..=1);
    match option.choices.as_slice() {
        [] if matches!(name.as_str(), "FILE" | "FOLDER" | "PATH") => {
            argument.value_hint(ValueHint::AnyPath)
        }
        [] => argument,
        choices => argument.value_parser(Vec::from_iter(choices.iter().map(String::as_str))),
    }
}
