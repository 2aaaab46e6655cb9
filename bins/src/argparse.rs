//! Reading a command line as Python's argparse does.
//!
//! clap and argparse differ on which words are options, and on whether `--help` outranks a mistake
//! before it. So the words are sorted by argparse's rules, and handed to clap in a form that has one
//! reading: `--option=value`s, then `--`, then the rest.

use std::ffi::{OsStr, OsString};
use std::{env, process};

use clap::{Arg, ArgAction, Command, Parser};

use crate::{cli, output};

/// Reads the process's arguments, or exits: with 0 after help or a manual, with 2 after a mistake.
pub fn parse<T: Parser>() -> T {
    cli::survive_file_size_limit();
    let version = Arg::new("version").long("version").help("Print version");
    let mut command = cli::with_common_flags(T::command())
        .version(env!("CARGO_PKG_VERSION"))
        .disable_version_flag(true)
        .arg(version.action(ArgAction::Version))
        .args_override_self(true)
        .no_binary_name(true)
        // Scripts look for argparse's lower-case `usage:`.
        .help_template("usage: {usage}\n\n{about}\n\n{all-args}{after-help}");
    command.build();
    let words = sort(&command, env::args_os().skip(1));
    let matches = cli::or_exit(command.clone().try_get_matches_from(words));
    if let Some(served) = cli::serve_common_flags(&matches, command) {
        process::exit(
            served
                .inspect_err(|error| output::error(format_args!("{error:#}")))
                .map_or(2, |()| 0),
        );
    }
    cli::or_exit(T::from_arg_matches(&matches))
}

enum Word<'a> {
    Positional,
    /// An option's full name, and any `=value`.
    Option(String, &'a Arg),
    /// A mistake, unless help is asked for later.
    Unknown,
    /// `-h` with more after it, which is a mistake at once.
    HelpWith(String),
}

fn sort(command: &Command, words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_value =
        |word: &OsString| word != "--" && matches!(classify(command, word), Word::Positional);
    let (mut options, mut unknown, mut positionals) = (Vec::new(), Vec::new(), Vec::new());
    let mut words = words.peekable();
    while let Some(word) = words.next().filter(|word| word != "--") {
        match classify(command, &word) {
            Word::Positional => positionals.push(word),
            Word::Unknown => unknown.push(word),
            Word::HelpWith(more) => options.push(format!("--help={more}").into()),
            Word::Option(name, option) => {
                let needs_value = option.get_action().takes_values() && !name.contains('=');
                let mut word = OsString::from(name);
                if needs_value {
                    let Some(value) = words.next_if(is_value) else {
                        options.push(word);
                        return options;
                    };
                    word.extend([OsStr::new("="), &value]);
                }
                options.push(word);
            }
        }
    }
    positionals.extend(words);
    [options, unknown, vec!["--".into()], positionals].concat()
}

fn classify<'a>(command: &'a Command, word: &OsStr) -> Word<'a> {
    let word = word.to_string_lossy();
    let Some(rest) = word.strip_prefix('-').filter(|rest| !rest.is_empty()) else {
        return Word::Positional;
    };
    let long = match rest.strip_prefix('-') {
        None if rest.bytes().all(|flag| flag == b'h') => Some("help"),
        None if rest.starts_with('h') => return Word::HelpWith(rest[1..].to_owned()),
        long => long,
    };
    if let Some(long) = long {
        let (start, value) = long.split_at(long.find('=').unwrap_or(long.len()));
        let named = command
            .get_arguments()
            .filter_map(|arg| Some((arg.get_long()?, arg)));
        let mut fits = named.filter(|(name, _)| name.starts_with(start));
        match (fits.next(), fits.next()) {
            (Some((name, option)), None) => {
                return Word::Option(format!("--{name}{value}"), option);
            }
            (Some(_), Some(_)) => return Word::Unknown,
            (None, _) => {}
        }
    }
    if is_decimal(rest) || rest.contains(' ') {
        Word::Positional
    } else {
        Word::Unknown
    }
}

/// Whether argparse takes `text`, after a minus sign, for a number: `1`, `1.5` or `.5`.
fn is_decimal(text: &str) -> bool {
    let (whole, last) = text.split_once('.').unwrap_or(("", text));
    !last.is_empty()
        && whole
            .chars()
            .chain(last.chars())
            .all(|c| c.is_ascii_digit())
}
