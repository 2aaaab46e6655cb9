//! A layer from the flags of PopLibs' `single_conv_layer`, or from its layer JSON.

mod definition;

use anyhow::{Result, bail, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use conv_cost::{Axis, DataType, Layer};

use crate::load;
use definition::{JSON, PER_AXIS, PER_END, Sizes};

/// The flags that describe a layer.
pub(crate) struct LayerFlags(ArgMatches);

impl LayerFlags {
    /// The layer, whose type is `usual` unless one is given.
    pub(crate) fn layer(&self, usual: DataType) -> Result<Layer> {
        if let Some(json) = self.0.get_one::<String>(JSON) {
            return load::json(json, Layer::from_json);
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

impl Args for LayerFlags {
    fn augment_args(command: Command) -> Command {
        definition::add_to(command)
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
