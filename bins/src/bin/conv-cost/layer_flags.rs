//! A layer from the flags of PopLibs' `single_conv_layer`, or from its layer JSON.

use std::path::Path;

use accelkit::input::Source;
use anyhow::{Result, bail, ensure};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, FromArgMatches, value_parser};
use conv_cost::{Axis, DataType, Error, Layer};

const MAX_JSON_BYTES: u64 = 1 << 20;
const JSON: &str = "LAYER.json";

/// A flag with a size for each dimension, its help, and what it sets.
type PerAxis = (&'static str, &'static str, fn(&mut Axis) -> &mut u32);
/// A flag for both ends of each dimension, the two for one end, its help, and what they set.
type PerEnd = (
    [&'static str; 3],
    &'static str,
    fn(&mut Axis) -> &mut [u32; 2],
);

const PER_AXIS: [PerAxis; 5] = [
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

const PER_END: [PerEnd; 6] = [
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

/// The flags that describe a layer.
pub(crate) struct LayerFlags(ArgMatches);

/// The value of a flag that takes sizes.
#[derive(Clone, PartialEq)]
enum Sizes {
    Numbers(Vec<u32>),
    /// Padding as TensorFlow's `SAME`.
    Same,
}

impl LayerFlags {
    /// The layer, whose type is `usual` unless one is given.
    pub(crate) fn layer(&self, usual: DataType) -> Result<Layer> {
        if let Some(json) = self.0.get_one::<String>(JSON) {
            return read_json(json, Layer::from_json);
        }
        let count = |flag| self.0.get_one(flag).copied().unwrap_or(1);
        let data_type = self.0.get_one("data-type").copied().unwrap_or(usual);
        let (inputs, outputs) = (count("input-channels"), count("output-channels"));
        let layer = Layer::convolution(data_type, inputs, outputs, &self.axes()?);
        Ok(layer
            .batch(count("batch-size"))
            .groups(count("conv-groups"))
            .build()?)
    }

    /// Whether the command line has a flag of the struct that is called `group`.
    pub(crate) fn comes_with(&self, group: &str) -> bool {
        self.0.value_source(group) == Some(ValueSource::CommandLine)
    }

    fn axes(&self) -> Result<Vec<Axis>> {
        let rank = self.numbers("field").len();
        let mut axes = vec![Axis::new(1, 1); rank];
        for (flag, _, size) in PER_AXIS {
            for (axis, value) in axes.iter_mut().zip(self.per_dimension(flag, rank)?) {
                *size(axis) = value;
            }
        }
        for ([both, lower, upper], _, ends) in PER_END {
            for (flag, end) in [(both, 0), (both, 1), (lower, 0), (upper, 1)] {
                for (axis, value) in axes.iter_mut().zip(self.per_dimension(flag, rank)?) {
                    ends(axis)[end] = value;
                }
            }
        }
        if self.values("padding").any(|sizes| *sizes == Sizes::Same) {
            ensure!(
                self.numbers("padding").is_empty(),
                "expected `same` or numbers for --padding, found both"
            );
            axes = axes.into_iter().map(Axis::with_same_padding).collect();
        }
        Ok(axes)
    }

    /// The flag's value for each dimension, or none if it is not given.
    fn per_dimension(&self, flag: &str, rank: usize) -> Result<Vec<u32>> {
        match self.numbers(flag) {
            one if one.len() == 1 => Ok(vec![one[0]; rank]),
            each if each.is_empty() || each.len() == rank => Ok(each),
            other => bail!(
                "expected one number for --{flag}, or {rank} as for --field, found {}",
                other.len()
            ),
        }
    }

    fn numbers(&self, flag: &str) -> Vec<u32> {
        let lists = self.values(flag).map(|sizes| match sizes {
            Sizes::Numbers(numbers) => numbers.as_slice(),
            Sizes::Same => &[],
        });
        lists.flatten().copied().collect()
    }

    fn values(&self, flag: &str) -> impl Iterator<Item = &Sizes> {
        self.0.get_many(flag).into_iter().flatten()
    }
}

/// `argument` is a path, or the JSON itself.
pub(crate) fn read_json<T>(argument: &str, parse: fn(&str) -> Result<T, Error>) -> Result<T> {
    let source = match argument.trim_start().starts_with('{') {
        true => Source {
            name: "<argument>".into(),
            text: argument.into(),
        },
        false => Source::read(Path::new(argument), MAX_JSON_BYTES)?,
    };
    parse(&source.text).map_err(|error| source.error(&error, error.span()))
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

impl Args for LayerFlags {
    fn augment_args(command: Command) -> Command {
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
