//! The flags' names, their help and the syntax of their values.

use clap::{Arg, ArgAction, ArgGroup, Command, value_parser};
use conv_cost::{Axis, DataType};

pub(super) const JSON: &str = "LAYER.json";

/// A flag with a size for each dimension, its help, and what it sets.
type PerAxis = (&'static str, &'static str, fn(&mut Axis) -> &mut u32);
/// A flag for both ends of each dimension, the two for one end, its help, and what they set.
type PerEnd = (
    [&'static str; 3],
    &'static str,
    fn(&mut Axis) -> &mut [u32; 2],
);

pub(super) const PER_AXIS: [PerAxis; 5] = [
    (
        "field",
        "The input's size, such as 56,56 or {56,56}",
        |axis| &mut axis.field,
    ),
    (
        "kernel-size",
        "One number, or one for each dimension [default: 1]",
        |axis| &mut axis.kernel,
    ),
    ("stride", "The step between outputs [default: 1]", |axis| {
        &mut axis.stride
    }),
    (
        "kernel-dilation",
        "The step between weights [default: 1]",
        |axis| &mut axis.kernel_dilation,
    ),
    (
        "in-dilation",
        "The step between inputs [default: 1]",
        |axis| &mut axis.input_dilation,
    ),
];

macro_rules! per_end {
    ($flag:literal, $help:literal, $field:ident) => {
        (
            [$flag, concat!($flag, "-lower"), concat!($flag, "-upper")],
            $help,
            |axis| &mut axis.$field,
        )
    };
}

pub(super) const PER_END: [PerEnd; 6] = [
    per_end!(
        "padding",
        "Zeros round the input, or `same`; this flag and the next five also have -lower and -upper forms",
        input_padding
    ),
    per_end!("kernel-padding", "Zeros round the kernel", kernel_padding),
    per_end!("output-padding", "Zeros round the output", output_padding),
    per_end!(
        "truncation",
        "Positions dropped from the input",
        input_truncation
    ),
    per_end!(
        "kernel-truncation",
        "Positions dropped from the kernel",
        kernel_truncation
    ),
    per_end!(
        "output-truncation",
        "Positions dropped from the output",
        output_truncation
    ),
];

/// The value of a flag that takes sizes.
#[derive(Clone, PartialEq)]
pub(super) enum Sizes {
    Numbers(Vec<u32>),
    /// Padding as TensorFlow's `SAME`.
    Same,
}

pub(super) fn add_to(command: Command) -> Command {
    let flags = flags();
    let group = ArgGroup::new("layer flags")
        .multiple(true)
        .conflicts_with(JSON);
    let json = Arg::new(JSON)
        .help("PopLibs' layer JSON instead of flags: a file of at most 1 MiB, or the text");
    command
        .arg(json)
        .group(group.args(flags.iter().map(Arg::get_id)))
        .next_help_heading("Layer (PopLibs' flags)")
        .args(flags)
}

fn flags() -> Vec<Arg> {
    let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    let count = |name, help| {
        flag(name, help)
            .value_name("N")
            .value_parser(value_parser!(u32))
    };
    // A shell turns an unquoted `{3,1}` into two words.
    let sizes = |name, help| {
        let words = flag(name, help)
            .value_name("SIZES")
            .num_args(1..)
            .action(ArgAction::Append);
        words.value_parser(if name == "padding" {
            parse_padding
        } else {
            parse_numbers
        })
    };
    let mut flags = vec![
        count("input-channels", "Input channels in each group").required_unless_present(JSON),
        count("output-channels", "Output channels in each group").required_unless_present(JSON),
        count(
            "conv-groups",
            "Groups; with one channel in each, the layer is depthwise [default: 1]",
        ),
        count("batch-size", "Samples [default: 1]"),
        flag(
            "data-type",
            "int8, int16, quarter, half or float [default: the target's usual one]",
        )
        .value_name("TYPE")
        .value_parser(str::parse::<DataType>),
    ];
    for (name, help, _) in PER_AXIS {
        let arg = sizes(name, help);
        flags.push(if name == "field" {
            arg.required_unless_present(JSON)
        } else {
            arg
        });
    }
    for ([both, lower, upper], help, _) in PER_END {
        flags.push(sizes(both, help));
        flags.extend([lower, upper].map(|end| sizes(end, help).hide(true).conflicts_with(both)));
    }
    flags
}

fn parse_numbers(text: &str) -> Result<Sizes, &'static str> {
    let list = text
        .trim()
        .trim_start_matches(['{', '['])
        .trim_end_matches(['}', ']']);
    let numbers = list
        .split([',', 'x', 'X'])
        .map(|number| number.trim().parse());
    let numbers = numbers.collect::<Result<_, _>>().map(Sizes::Numbers);
    numbers.map_err(|_| "expected whole numbers below 2^32, such as 3 or 3,1")
}

fn parse_padding(text: &str) -> Result<Sizes, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "same" => Ok(Sizes::Same),
        "valid" => Ok(Sizes::Numbers(vec![0])),
        _ => parse_numbers(text),
    }
}
