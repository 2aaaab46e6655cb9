//! The options as plain data, for manuals and shell completions.

use clap::Arg;

use crate::command::command;

/// One option, as the help describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OptionHelp {
    /// Its full name, without the dashes.
    pub long: String,
    /// Its other long names.
    pub aliases: Vec<String>,
    /// Its letter, if it has one.
    pub short: Option<char>,
    /// What its value is called, unless it takes none.
    pub value_name: Option<String>,
    /// Whether the value may be left out.
    pub is_value_optional: bool,
    /// The values that it takes, if they are few.
    pub choices: Vec<String>,
    /// The heading that it stands under.
    pub heading: Option<String>,
    /// What it does.
    pub help: String,
}

/// Every option that [`parse`](crate::parse) accepts, in the order of the help.
pub fn options() -> Vec<OptionHelp> {
    command().get_arguments().map(describe).collect()
}

fn describe(option: &Arg) -> OptionHelp {
    let count = option.get_num_args().unwrap_or_default();
    let value_names = option.get_value_names().filter(|_| count.takes_values());
    let aliases = option.get_visible_aliases().unwrap_or_default();
    let choices = option.get_possible_values();
    OptionHelp {
        long: option.get_long().unwrap_or_default().to_owned(),
        aliases: aliases.into_iter().map(str::to_owned).collect(),
        short: option.get_short(),
        value_name: value_names.and_then(<[_]>::first).map(ToString::to_string),
        is_value_optional: count.takes_values() && count.min_values() == 0,
        choices: choices.iter().map(|it| it.get_name().to_owned()).collect(),
        heading: option.get_help_heading().map(str::to_owned),
        help: option.get_help().map_or(String::new(), ToString::to_string),
    }
}
