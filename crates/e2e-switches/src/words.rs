//! Finds which option each word belongs to, the way Python's argparse does.
//!
//! clap differs in what counts as a value (`-1`, `-a b`, `--`), in how a list of words repeats, and
//! in letting every new option change what an abbreviation means. So the words are sorted out here,
//! from clap's own definitions, and handed to it in a form that has one reading.

use clap::{Arg, ArgAction, Command};
use itertools::Itertools;
use plain_text::excerpt;

use crate::command::upstream;
use crate::{Code, Finding};

/// What the words of a command line come to.
pub(crate) enum Line {
    Help,
    Options {
        /// Each is `--name` or `--name=value`, with the option's full name.
        canonical: Vec<String>,
        /// The first word that no option takes.
        stray: Option<Finding>,
    },
}

enum Word<'a> {
    /// An option, and any value attached to it.
    Known(&'a Arg, Option<&'a str>),
    /// Looks like an option, but is none.
    Unknown(&'a str),
    Value(&'a str),
}

/// Sorts out `words` for `command`, which has been built.
pub(crate) fn split(command: &Command, words: &[String]) -> Result<Line, Finding> {
    let spellings = Spellings::new(command);
    // Only positional arguments could follow `--`, and there are none.
    let end = words.iter().position(|word| word == "--");
    let (words, rest) = words.split_at(end.unwrap_or(words.len()));
    let words: Vec<_> = words
        .iter()
        .map(|word| spellings.read(word))
        .try_collect()?;

    let mut uses: Vec<(&Arg, Vec<&str>)> = Vec::new();
    let mut stray = None;
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next() {
        match word {
            Word::Known(option, attached) => {
                let following = std::iter::from_fn(|| {
                    words.next_if_map(|word| match word {
                        Word::Value(value) => Ok(value),
                        other => Err(other),
                    })
                });
                let values = values(option, attached, following)?;
                match option.get_action() {
                    ArgAction::Help => return Ok(Line::Help),
                    // A repeat replaces the earlier list, where clap would add to it.
                    ArgAction::Append => uses.retain(|(used, _)| used.get_id() != option.get_id()),
                    _ => {}
                }
                uses.push((option, values));
            }
            Word::Unknown(word) => stray = stray.or_else(|| Some(spellings.unknown(word))),
            Word::Value(word) => stray = stray.or_else(|| Some(unexpected(word))),
        }
    }
    Ok(Line::Options {
        canonical: uses.into_iter().flat_map(canonical).collect(),
        stray: stray.or_else(|| rest.first().map(|word| unexpected(word))),
    })
}

/// The values that one use of `option` takes.
fn values<'a>(
    option: &Arg,
    attached: Option<&'a str>,
    following: impl Iterator<Item = &'a str>,
) -> Result<Vec<&'a str>, Finding> {
    let count = option.get_num_args().unwrap_or_default();
    let values = match attached {
        Some(value) => vec![value],
        None => following.take(count.max_values()).collect(),
    };
    let error = if values.len() > count.max_values() {
        Finding::expected(Code::UnexpectedValue, "no value", values[0])
    } else if values.len() < count.min_values() {
        Finding::expected(Code::MissingValue, "a value", "")
            .advise("join one that starts with `-` to the option with `=`")
    } else {
        return Ok(values);
    };
    Err(error.at(&full_name(option)))
}

fn canonical((option, values): (&Arg, Vec<&str>)) -> Vec<String> {
    let name = full_name(option);
    if values.is_empty() {
        return vec![name];
    }
    values
        .iter()
        .map(|value| format!("{name}={value}"))
        .collect()
}

/// Words that [`split`] reads as one use of `option` with `values`.
pub(crate) fn join(option: &Arg, values: Vec<String>) -> Vec<String> {
    match values.as_slice() {
        [value] if value.starts_with('-') => canonical((option, vec![value])),
        // Several values can only have been typed as separate words, so they are safe as such.
        _ => std::iter::once(full_name(option)).chain(values).collect(),
    }
}

fn full_name(option: &Arg) -> String {
    format!("--{}", option.get_long().unwrap_or_default())
}

fn unexpected(word: &str) -> Finding {
    Finding::expected(Code::UnrecognizedArgument, "an option", word)
}

/// Every long name of `command`'s options, aliases included.
fn long_names(command: &Command) -> impl Iterator<Item = (&str, &Arg)> {
    command.get_arguments().flat_map(|option| {
        let names = option.get_long_and_visible_aliases().unwrap_or_default();
        names.into_iter().map(move |name| (name, option))
    })
}

/// The ways to write each option.
struct Spellings<'a> {
    command: &'a Command,
    /// The long names that `ttk e2e` knows, which may be abbreviated.
    inherited: Vec<(&'a str, &'a Arg)>,
}

impl<'a> Spellings<'a> {
    fn new(command: &'a Command) -> Self {
        let mut upstream = upstream();
        upstream.build();
        let known = long_names(&upstream).map(|(name, _)| name).collect_vec();
        let inherited = long_names(command).filter(|(name, _)| known.contains(name));
        let inherited = inherited.collect();
        Self { command, inherited }
    }

    fn read(&self, word: &'a str) -> Result<Word<'a>, Finding> {
        let Some(body) = word.strip_prefix('-').filter(|body| !body.is_empty()) else {
            return Ok(Word::Value(word));
        };
        let known = match body.strip_prefix('-') {
            Some(long) => {
                let split = long.split_once('=');
                let (name, value) = split.map_or((long, None), |(name, value)| (name, Some(value)));
                self.long(name)?.map(|option| Word::Known(option, value))
            }
            None => self.short(body),
        };
        let digits = body.strip_prefix('.').unwrap_or(body);
        let is_number = digits.starts_with(|first: char| first.is_ascii_digit());
        Ok(match known {
            Some(known) => known,
            None if is_number || word.contains(' ') => Word::Value(word),
            None => Word::Unknown(word),
        })
    }

    /// Whatever `ttk e2e` makes of a name comes first. Any other option is written in full.
    fn long(&self, typed: &str) -> Result<Option<&'a Arg>, Finding> {
        let exact = |(name, option): (&str, &'a Arg)| (name == typed).then_some(option);
        let fits = self.inherited.iter().copied();
        let fits = fits
            .filter(|(name, _)| name.starts_with(typed))
            .collect_vec();
        let options = fits.iter().map(|&(_, option)| option);
        let found = (fits.iter().copied().find_map(exact))
            .or_else(|| options.dedup().exactly_one().ok())
            .or_else(|| long_names(self.command).find_map(exact));
        if found.is_some() || fits.is_empty() {
            return Ok(found);
        }
        let names = fits.iter().map(|(name, _)| name).format(", --");
        let typed = excerpt(format_args!("--{typed}"));
        let message = format!("{typed} fits several options: --{names}");
        Err(Finding::new(Code::AmbiguousOption, message))
    }

    /// Reads `c`, `cVALUE` or `c=VALUE`.
    fn short(&self, body: &'a str) -> Option<Word<'a>> {
        self.command.get_arguments().find_map(|option| {
            let rest = body.strip_prefix(option.get_short()?)?;
            let glued = (!rest.is_empty() && option.get_action().takes_values()).then_some(rest);
            Some(Word::Known(option, rest.strip_prefix('=').or(glued)))
        })
    }

    fn unknown(&self, word: &str) -> Finding {
        const ALIKE: f64 = 0.8;
        let typed = word.trim_start_matches('-').split('=').next();
        let nearest = long_names(self.command)
            .map(|(name, _)| (strsim::jaro(typed.unwrap_or_default(), name), name))
            .filter(|&(likeness, _)| likeness > ALIKE)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let error = Finding::expected(Code::UnrecognizedArgument, "a known option", word);
        match nearest {
            Some((_, name)) => error.advise(format_args!("did you mean --{name}?")),
            None => error.advise("--help lists them"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The command with more options, each of which begins like one of `ttk e2e`'s. `--dyn` is
    /// even one of its abbreviations.
    fn extended() -> Command {
        let names = ["python", "shard", "compile-backend", "torch-device", "dyn"];
        let mut command = upstream().args(names.map(|name| Arg::new(name).long(name)));
        command.build();
        command
    }

    fn meaning(spellings: &Spellings, name: &str) -> Option<String> {
        spellings.long(name).ok().flatten().map(full_name)
    }

    #[test]
    fn added_options_change_no_abbreviation() {
        let (mut plain, extended) = (upstream(), extended());
        plain.build();
        let (before, after) = (Spellings::new(&plain), Spellings::new(&extended));
        for (name, _) in long_names(&plain) {
            for prefix in (1..=name.len()).map(|end| &name[..end]) {
                assert_eq!(
                    meaning(&after, prefix),
                    meaning(&before, prefix),
                    "{prefix}"
                );
            }
        }
        for (prefix, name) in [
            ("sh", "--sheet"),
            ("com", "--compare"),
            ("dyn", "--dynamic"),
        ] {
            assert_eq!(meaning(&after, prefix).unwrap(), name);
        }
    }

    #[test]
    fn an_added_option_is_written_in_full() {
        let extended = extended();
        let spellings = Spellings::new(&extended);
        assert_eq!(meaning(&spellings, "shard").unwrap(), "--shard");
        assert_eq!(meaning(&spellings, "shar"), None);
    }

    #[test]
    fn upstream_has_54_options_and_each_has_help() {
        let upstream = upstream();
        let helped = upstream.get_arguments().filter_map(Arg::get_help);
        assert_eq!((upstream.get_arguments().count(), helped.count()), (54, 54));
    }
}
