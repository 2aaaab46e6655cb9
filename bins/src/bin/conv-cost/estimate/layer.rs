//! The flags of PopLibs' `single_conv_layer`, and its layer JSON.

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use conv_cost::{DataType, Layer};

use crate::load;

const JSON: &str = "LAYER.json";
const REQUIRED: [&str; 3] = ["input-channels", "output-channels", "field"];

/// Each flag's name, what its value is called, and its help. One without help is hidden.
#[rustfmt::skip]
const FLAGS: [(&str, &str, &str); 28] = [
    ("input-channels", "N", "Input channels in each group"),
    ("output-channels", "N", "Output channels in each group"),
    ("conv-groups", "N", "Groups; with one channel in each, the layer is depthwise [default: 1]"),
    ("batch-size", "N", "Samples [default: 1]"),
    ("data-type", "TYPE", "int8, int16, quarter, half or float [default: the target's usual one]"),
    ("field", "SIZES", "The input's size, such as 56,56 or {56,56}"),
    ("kernel-size", "SIZES", "One number, or one for each dimension [default: 1]"),
    ("stride", "SIZES", "The step between outputs [default: 1]"),
    ("kernel-dilation", "SIZES", "The step between weights [default: 1]"),
    ("in-dilation", "SIZES", "The step between inputs [default: 1]"),
    ("padding", "SIZES", "Zeros round the input, or `same`; this flag and the next five also have -lower and -upper forms"),
    ("kernel-padding", "SIZES", "Zeros round the kernel"),
    ("output-padding", "SIZES", "Zeros round the output"),
    ("truncation", "SIZES", "Positions dropped from the input"),
    ("kernel-truncation", "SIZES", "Positions dropped from the kernel"),
    ("output-truncation", "SIZES", "Positions dropped from the output"),
    ("padding-lower", "SIZES", ""), ("padding-upper", "SIZES", ""),
    ("kernel-padding-lower", "SIZES", ""), ("kernel-padding-upper", "SIZES", ""),
    ("output-padding-lower", "SIZES", ""), ("output-padding-upper", "SIZES", ""),
    ("truncation-lower", "SIZES", ""), ("truncation-upper", "SIZES", ""),
    ("kernel-truncation-lower", "SIZES", ""), ("kernel-truncation-upper", "SIZES", ""),
    ("output-truncation-lower", "SIZES", ""), ("output-truncation-upper", "SIZES", ""),
];

/// The flags that describe a layer.
pub(super) struct LayerFlags(ArgMatches);

impl LayerFlags {
    /// The layer, whose type is `usual` unless one is given.
    pub(super) fn layer(&self, usual: DataType) -> Result<Layer> {
        if let Some(json) = self.0.get_one::<String>(JSON) {
            return load::json(json, Layer::from_json);
        }
        let given = FLAGS.iter().flat_map(|&(name, ..)| {
            let values = self.0.get_many::<String>(name).into_iter().flatten();
            values.map(move |value| (name, value.as_str()))
        });
        Ok(Layer::from_flags(given, usual)?)
    }

    /// Whether the command line has a flag of the struct that is called `group`.
    pub(super) fn comes_with(&self, group: &str) -> bool {
        self.0.value_source(group) == Some(ValueSource::CommandLine)
    }
}

fn flag((name, value, help): (&'static str, &'static str, &'static str)) -> Arg {
    let flag = Arg::new(name).long(name).value_name(value).help(help);
    let mut flag = flag.hide(help.is_empty()).conflicts_with(JSON);
    if value == "SIZES" {
        // A shell turns an unquoted `{3,1}` into two words.
        flag = flag.num_args(1..).action(ArgAction::Append);
    }
    match name.rsplit_once('-') {
        Some((both_ends, "lower" | "upper")) => flag.conflicts_with(both_ends),
        _ if REQUIRED.contains(&name) => flag.required_unless_present(JSON),
        _ => flag,
    }
}

impl Args for LayerFlags {
    fn augment_args(command: Command) -> Command {
        let help = "PopLibs' layer JSON instead of flags: a file of at most 1 MiB, or the text";
        command
            .arg(Arg::new(JSON).help(help))
            .next_help_heading("Layer (PopLibs' flags)")
            .args(FLAGS.map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for LayerFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0 = matches.clone();
        Ok(())
    }
}
