//! What every tool's command line has besides its own job: `completions` and `man`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, Command, FromArgMatches, Parser, Subcommand, arg, value_parser};
use clap_complete::Shell;

use crate::input::Decoding;
use crate::{Answer, exit_code, output};

/// `--encoding`, for the tools that read tables.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Encoding {
    /// The encoding of files that have no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, global = true, value_name = "NAME")]
    encoding: Option<Decoding>,
}

impl Encoding {
    /// How to read files.
    pub fn decoding(self) -> Decoding {
        self.encoding.unwrap_or_default()
    }
}

#[derive(Subcommand)]
enum Common {
    /// Print the script that completes this tool's commands in a shell
    Completions { shell: Shell },
    /// Print this tool's manual page, or write one for each of its commands
    Man {
        /// The folder to write the pages into
        #[arg(short, long, value_name = "DIR")]
        output: Option<PathBuf>,
    },
}

/// Reads the process's arguments, gives them to `tool`, and turns its outcome into an exit code.
pub fn run<T: Parser>(tool: impl FnOnce(T) -> Result<Answer>) -> ExitCode {
    run_described(T::command(), tool)
}

/// The same for a tool that reads some of its words by itself. Its completions and manual are made
/// from `description`.
pub fn run_described<T: Parser>(
    description: Command,
    tool: impl FnOnce(T) -> Result<Answer>,
) -> ExitCode {
    survive_file_size_limit();
    let matches = or_exit(with_common(T::command()).try_get_matches());
    exit_code(match Common::from_arg_matches(&matches) {
        Ok(common) => common.run(with_common(description)).map(|()| Answer::Yes),
        Err(_) => tool(or_exit(T::from_arg_matches(&matches))),
    })
}

/// Exits as clap does, but keeps the words that its message quotes inert.
pub(crate) fn or_exit<T>(parsed: Result<T, clap::Error>) -> T {
    parsed.unwrap_or_else(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        output::print_aside(error.render());
        std::process::exit(error.exit_code())
    })
}

/// By default, a write past `ulimit -f` kills the process. With a handler the write fails instead,
/// and is reported like any other.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::new(false.into()),
    );
}

fn with_common(tool: Command) -> Command {
    let name = tool.get_name().to_owned();
    let completions = format!(
        "Examples:\n  {name} completions bash > ~/.local/share/bash-completion/completions/{name}\n  \
         {name} completions fish > ~/.config/fish/completions/{name}.fish"
    );
    let man =
        format!("Examples:\n  {name} man | man -l -\n  {name} man -o ~/.local/share/man/man1");
    Common::augment_subcommands(tool)
        .mut_subcommand("completions", |command| command.after_help(completions))
        .mut_subcommand("man", |command| command.after_help(man))
}

impl Common {
    fn run(self, tool: Command) -> Result<()> {
        match self {
            Self::Completions { shell } => print_completions(tool, shell),
            Self::Man { output } => manual(tool, output.as_deref()),
        }
    }
}

/// A tool that has no commands takes `--completions` and `--man`.
pub(crate) fn with_common_flags(tool: Command) -> Command {
    let completions =
        arg!(--completions <SHELL> "Print the script that completes this tool's options");
    tool.arg(completions.value_parser(value_parser!(Shell)))
        .arg(arg!(--man "Print this tool's manual page"))
}

/// Does what one of those flags asks, if one was given.
pub(crate) fn serve_common_flags(matches: &ArgMatches, tool: Command) -> Option<Result<()>> {
    match matches.get_one("completions") {
        Some(&shell) => Some(print_completions(tool, shell)),
        None => matches.get_flag("man").then(|| manual(tool, None)),
    }
}

fn print_completions(mut tool: Command, shell: Shell) -> Result<()> {
    let (name, mut script) = (tool.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut tool, &name, &mut script);
    // clap_complete 4.6 spells a hyphen in the tool's name in two ways for bash, and then completes
    // nothing after a command.
    let [wrong, right] = ["__subcmd__", "__"].map(|hyphen| name.replace('-', hyphen));
    let script = String::from_utf8(script)?;
    output::print_raw(match shell {
        Shell::Bash => script.replace(&wrong, &right),
        _ => script,
    })
}

fn manual(tool: Command, folder: Option<&Path>) -> Result<()> {
    let mut tool = tool.disable_help_subcommand(true);
    tool.build();
    let Some(folder) = folder else {
        return output::print_raw(page(&tool)?);
    };
    output::create_folder(folder)?;
    for command in [&tool].into_iter().chain(tool.get_subcommands()) {
        let name = command.get_display_name().unwrap_or(command.get_name());
        output::write_file(&folder.join(format!("{name}.1")), page(command)?.as_bytes())?;
    }
    Ok(())
}

/// clap_mangen would run the examples together in a section called EXTRA.
fn page(command: &Command) -> Result<String> {
    let closing = command.get_after_long_help().or(command.get_after_help());
    let closing = closing.map(ToString::to_string).unwrap_or_default();
    let (notes, examples) = closing.split_once("Examples:\n").unwrap_or((&closing, ""));

    let mut text = Vec::new();
    clap_mangen::Man::new(command.clone().after_help(None).after_long_help(None))
        .source(concat!("accelkit ", env!("CARGO_PKG_VERSION")))
        .render(&mut text)?;
    let mut roff = clap_mangen::roff::Roff::new();
    for (heading, lines) in [("NOTES", notes), ("EXAMPLES", examples)] {
        if !lines.is_empty() {
            roff.control("SH", [heading]).control("nf", []);
            roff.text([lines.trim_end().into()]).control("fi", []);
        }
    }
    roff.to_writer(&mut text)?;
    Ok(String::from_utf8(text)?)
}
