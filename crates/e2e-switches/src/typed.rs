//! What was typed.

use std::error::Error;
use std::fmt;
use std::iter::once;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::parser::ValueSource;
use clap::{ArgMatches, Command, FromArgMatches};
use itertools::Itertools;
use plain_text::shell_word;

use crate::command::{Options, command};
use crate::groups::extras::ExtraOptions;
use crate::words::{self, Line};
use crate::{Code, Finding, Rejection, Remote, Switches, rules};

const MAX_WORDS: usize = 10_000;
const MAX_BYTES: usize = 1 << 20;

/// What a command line asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// `-h`, `--help` or no words at all. This is the text to show.
    Help(String),
    /// A run.
    Run(Typed),
}

/// The options as they were given: sound in syntax, with no default filled in and no rule applied.
///
/// Two are equal if they give the same options the same values, in whatever order and under
/// whatever names. It prints as a line for a POSIX shell, with control characters spelled out.
#[derive(Clone, Debug)]
pub struct Typed {
    options: Box<Options>,
    extras: Box<ExtraOptions>,
    args: Vec<String>,
}

/// Reads the words that follow `ttk e2e`.
///
/// # Errors
/// If the syntax is wrong, or there are more than 10,000 words or 1 MiB of them.
pub fn parse(args: impl IntoIterator<Item: AsRef<str>>) -> Result<Request, Rejection> {
    let args = bounded(args)?;
    let mut command = command();
    let (canonical, stray) = match words::split(&command, &args)? {
        Line::Options { canonical, stray } if !args.is_empty() => (canonical, stray),
        _ => return Ok(Request::Help(command.render_long_help().to_string())),
    };
    let typed = command
        .try_get_matches_from_mut(canonical)
        .and_then(|matches| {
            Ok(Typed {
                options: Box::new(Options::from_arg_matches(&matches)?),
                extras: Box::new(ExtraOptions::from_arg_matches(&matches)?),
                args: given(&command, &matches),
            })
        });
    match (typed, stray) {
        (Ok(typed), None) => Ok(Request::Run(typed)),
        (Ok(_), Some(stray)) => Err(stray.into()),
        (Err(error), stray) => Err(Rejection::new(once(finding(&error)).chain(stray).collect())),
    }
}

impl Typed {
    /// Words that [`parse`] reads back to an equal value: each option once, by its full name, in
    /// the order of the help.
    pub fn args(&self) -> &[String] {
        &self.args
    }

    /// Fills in the defaults and applies every rule.
    ///
    /// # Errors
    /// With every malformed option and every broken rule, in the order in which `ttk e2e` checks.
    pub fn resolve(&self, remote: Remote) -> Result<Switches, Rejection> {
        rules::resolve(&self.options, &self.extras, remote)
    }
}

impl PartialEq for Typed {
    fn eq(&self, other: &Self) -> bool {
        self.options == other.options && self.extras == other.extras
    }
}

impl Eq for Typed {}

impl fmt::Display for Typed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.args.iter().map(|word| shell_word(word));
        words.format(" ").fmt(f)
    }
}

fn bounded(args: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<String>, Finding> {
    let mut words = Vec::new();
    let mut bytes = 0;
    for word in args {
        bytes += word.as_ref().len();
        if words.len() == MAX_WORDS || bytes > MAX_BYTES {
            let limit = format!("at most {MAX_WORDS} arguments and {MAX_BYTES} bytes");
            let message = format!("expected {limit}, found more");
            return Err(Finding::new(Code::OutOfRange, message));
        }
        words.push(word.as_ref().to_owned());
    }
    Ok(words)
}

/// The options that were given, as words.
fn given(command: &Command, matches: &ArgMatches) -> Vec<String> {
    let mut args = Vec::new();
    for option in command.get_arguments() {
        let id = option.get_id().as_str();
        if matches.value_source(id) == Some(ValueSource::CommandLine) {
            let takes_values = option.get_action().takes_values();
            let raw = matches.get_raw(id).filter(|_| takes_values);
            let values = raw.into_iter().flatten().map(|it| it.display().to_string());
            args.extend(words::join(option, values.collect()));
        }
    }
    args
}

/// Gives clap's complaint a code and our wording.
fn finding(error: &clap::Error) -> Finding {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    // clap names an option as `--name <VALUE>`.
    let usage = context(ContextKind::InvalidArg);
    let option = usage.split(' ').next().unwrap_or_default();
    if let Some(ours) = error.source().and_then(|it| it.downcast_ref::<Finding>()) {
        return ours.clone().at(option);
    }
    match (error.kind(), error.get(ContextKind::ValidValue)) {
        (_, Some(ContextValue::Strings(choices))) => {
            Finding::not_among(choices, &context(ContextKind::InvalidValue)).at(option)
        }
        (ErrorKind::MissingRequiredArgument, _) => Finding::new(
            Code::MissingInput,
            "expected a case table, as -i FILE or --input FILE, found none",
        ),
        (ErrorKind::ArgumentConflict, _) => Finding::new(
            Code::OutputAndAppend,
            "expected --output or --append, found both",
        ),
        (kind, _) => Finding::new(Code::UnrecognizedArgument, kind.to_string()).at(option),
    }
}
