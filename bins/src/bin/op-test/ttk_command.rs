//! The command line of `e2e` and `shrink`, which `e2e-switches` reads as `ttk e2e` would.

use std::fmt::Display;
use std::sync::LazyLock;

use anyhow::anyhow;
use clap::{Arg, ArgAction, Command, ValueHint};
use e2e_switches::{OptionHelp, Request};
use itertools::Itertools;
use op_runner::Mode;

const EXIT_CODES: &str = "Exit codes: 0 nothing failed; 1 a case failed or is invalid; 2 the run could not start or finish.";

/// One of the two commands that take that command line.
pub(crate) struct TtkCommand {
    pub(crate) mode: Mode,
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    examples: &'static str,
}

pub(crate) const E2E: TtkCommand = TtkCommand {
    mode: Mode::Test,
    name: "e2e",
    about: "Run a table of operator tests, eager and compiled",
    examples: "\
Examples:
  op-test e2e -i cases.csv --validate
  op-test e2e -i cases.csv -c -d --backend cpu --junit results.xml
  op-test e2e -i cases.csv -c -d --backend cpu --rerun fail
  op-test e2e -i cases.csv --runtime iree-vulkan
  op-test e2e -i cases.csv --no-prof --dump in,golden --manual-data-dirs saved",
};
pub(crate) const SHRINK: TtkCommand = TtkCommand {
    mode: Mode::Shrink,
    name: "shrink",
    about: "Run a table of operator tests, and cut each that fails down to a small Python script",
    examples: "\
Examples:
  op-test shrink -i cases.csv -c --backend cpu
  op-test shrink -i cases.csv --ti 0-9 --seed 7 --backend cpu --reproducers bugs",
};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct RawArgs {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub(crate) args: Vec<String>,
}

/// Makes each line of a refusal an error of its own.
pub(crate) fn one_error_a_line(refusal: impl Display) -> anyhow::Error {
    anyhow!(refusal.to_string().replace('\n', "\nerror: "))
}

impl TtkCommand {
    fn closing(&self) -> String {
        format!("{EXIT_CODES}\n\n{}", self.examples)
    }

    fn usage(&self) -> String {
        format!("op-test {} -i FILE [OPTIONS]", self.name)
    }

    /// The options as `e2e-switches` describes them, between this command's own opening and examples.
    pub(crate) fn help(&self) -> String {
        let Ok(Request::Help(help)) = e2e_switches::parse(["--help"]) else {
            unreachable!("--help asks for the help")
        };
        let lines = help
            .lines()
            .skip_while(|line| !line.starts_with("Usage:"))
            .skip(1);
        let options = lines.take_while(|&line| line != "Examples:").join("\n");
        let (about, usage, closing) = (self.about, self.usage(), self.closing());
        format!("{about}\n\nUsage: {usage}\n{options}\n{closing}\n")
    }

    /// The command as manuals and completions need it. It parses nothing.
    pub(crate) fn described(&self) -> Command {
        static OPTIONS: LazyLock<Vec<OptionHelp>> = LazyLock::new(e2e_switches::options);
        Command::new(self.name)
            .about(self.about)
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
