//! PopLibs' plan constraints as JSON. A plan is written as the constraints that pin it.

use alloc::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};

use super::choices::GROUP_FACTORS;
use super::vertex::SLIC_WINDOW;
use super::{Constraints, Ipu, Method, Plan};
use crate::layer::MAX_RANK;
use crate::prelude::*;
use crate::{Error, json};

impl Constraints {
    /// Reads PopLibs' plan constraints.
    ///
    /// Level `"0"` is the chip and level `"1"` a tile. This planner has one transform for both, so
    /// level `"1"` can only narrow `combineConvGroupsFactor`. `useLimitedVersion` has no bearing on
    /// cost and is passed over.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        json::parse::<Document>(text, "plan constraints")?.constraints()
    }
}

impl Ipu {
    /// Applies each [option](Self::with_option) of PopLibs' `--convolution-options`, a JSON object.
    pub fn with_options_json(self, text: &str) -> Result<Self, Error> {
        let options: BTreeMap<String, serde_json::Value> =
            json::parse(text, "an object of convolution options")?;
        options.iter().try_fold(self, |ipu, (key, value)| {
            ipu.with_option(key, value.as_str().unwrap_or(&value.to_string()))
        })
    }
}

/// Writes the PopLibs plan constraints that pin this plan.
impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Document::from(Constraints::from(*self)).serialize(serializer)
    }
}

/// Each part is an object with keys in camel case, of which any may be left out and none added.
macro_rules! objects {
    ($($object:item)+) => {$(
        #[derive(Default, Deserialize, Serialize)]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
        $object
    )+};
}

objects! {
    struct Document {
        method: JsonMethod,
        conv_groups_per_group: Option<u32>,
        in_chans_per_group: Option<u32>,
        partial_chans_per_group: Option<u32>,
        #[serde(rename = "0")]
        chip: Level,
        #[serde(rename = "1", skip_serializing)]
        tile: Level,
    }

    struct JsonMethod {
        r#type: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        conv_units: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        conv_unit_chains_required: Option<u32>,
        #[serde(skip_serializing)]
        window_width: Option<u32>,
        #[serde(skip_serializing, rename = "useLimitedVersion")]
        _use_limited_version: bool,
    }

    struct Level {
        transform: JsonTransform,
        partition: Option<JsonPartition>,
    }

    struct JsonTransform {
        swap_operands: Option<bool>,
        expand_dims: Option<Vec<usize>>,
        out_chan_flatten_dims: Option<Vec<usize>>,
        combine_conv_groups_factor: Option<Vec<u32>>,
    }

    struct JsonPartition {
        field_split: BTreeMap<usize, u32>,
        kernel_split: BTreeMap<usize, u32>,
        batch_split: Option<u32>,
        conv_group_split: Option<u32>,
        in_chan_split: ChannelSplit,
        out_chan_split: ChannelSplit,
    }

    struct ChannelSplit {
        parallel: Option<u32>,
        serial: Option<u32>,
    }
}

impl Document {
    fn constraints(self) -> Result<Constraints, Error> {
        if let Some(width) = self
            .method
            .window_width
            .filter(|&width| width != SLIC_WINDOW)
        {
            return Err(Error::expected("a windowWidth of 4", width));
        }
        let (transform, tile) = (self.chip.transform, self.tile.transform);
        let mut tile_dimensions = tile
            .expand_dims
            .iter()
            .chain(&tile.out_chan_flatten_dims)
            .flatten();
        if self.tile.partition.is_some()
            || tile.swap_operands == Some(true)
            || tile_dimensions.next().is_some()
        {
            return Err(Error::unsupported(
                "a partition, swap, expansion or flattening at level \"1\"; give it at level \"0\"",
            ));
        }
        let combine_groups = match (
            transform.combine_conv_groups_factor,
            tile.combine_conv_groups_factor,
        ) {
            (Some(first), Some(second)) => {
                Some(Vec::from_iter(GROUP_FACTORS.into_iter().filter(|factor| {
                    first.contains(factor) && second.contains(factor)
                })))
            }
            (first, second) => first.or(second),
        };
        let flags = |dimensions: Option<Vec<usize>>| {
            let flags =
                dimensions.map(|all| by_dimension(all.into_iter().map(|index| (index, true))));
            flags.transpose()
        };
        let splits = |all: BTreeMap<usize, u32>| {
            by_dimension(all.into_iter().map(|(index, parts)| (index, Some(parts))))
        };
        let partition = self.chip.partition.unwrap_or_default();
        Ok(Constraints {
            method: self.method.r#type.as_deref().map(method_name).transpose()?,
            engines: self.method.conv_units,
            chains: self.method.conv_unit_chains_required,
            grouping: [
                self.conv_groups_per_group,
                self.in_chans_per_group,
                self.partial_chans_per_group,
            ],
            swap_operands: transform.swap_operands,
            expand: flags(transform.expand_dims)?,
            flatten: flags(transform.out_chan_flatten_dims)?,
            combine_groups,
            groups: partition.conv_group_split,
            in_channels: partition.in_chan_split.parallel,
            kernel: splits(partition.kernel_split)?,
            out_channels: partition.out_chan_split.parallel,
            batch: partition.batch_split,
            field: splits(partition.field_split)?,
            serial_in_channels: partition.in_chan_split.serial,
            serial_out_channels: partition.out_chan_split.serial,
        })
    }
}

fn method_name(text: &str) -> Result<&'static str, Error> {
    let methods = [
        Method::default(),
        Method::Slic { chains: 2 },
        Method::Hmac,
        Method::Vmac,
        Method::OuterProduct,
    ];
    let names = methods.map(Method::name);
    let found = names.into_iter().find(|it| it.eq_ignore_ascii_case(text));
    found.ok_or_else(|| Error::not_among(&names, text))
}

fn by_dimension<T: Copy + Default>(
    entries: impl Iterator<Item = (usize, T)>,
) -> Result<[T; MAX_RANK], Error> {
    let mut all = [T::default(); MAX_RANK];
    for (index, value) in entries {
        *all.get_mut(index)
            .ok_or_else(|| Error::expected("dimension 0, 1 or 2", index))? = value;
    }
    Ok(all)
}

impl From<Constraints> for Document {
    fn from(all: Constraints) -> Self {
        let indices =
            |flags: [bool; MAX_RANK]| (0..MAX_RANK).filter(|&index| flags[index]).collect();
        let splits = |splits: [Option<u32>; MAX_RANK]| {
            (0..MAX_RANK)
                .filter_map(|index| Some((index, splits[index]?)))
                .collect()
        };
        let transform = JsonTransform {
            swap_operands: all.swap_operands,
            expand_dims: all.expand.map(indices),
            out_chan_flatten_dims: all.flatten.map(indices),
            combine_conv_groups_factor: all.combine_groups,
        };
        let partition = Some(JsonPartition {
            field_split: splits(all.field),
            kernel_split: splits(all.kernel),
            batch_split: all.batch,
            conv_group_split: all.groups,
            in_chan_split: ChannelSplit {
                parallel: all.in_channels,
                serial: all.serial_in_channels,
            },
            out_chan_split: ChannelSplit {
                parallel: all.out_channels,
                serial: all.serial_out_channels,
            },
        });
        Self {
            method: JsonMethod {
                r#type: all.method.map(str::to_string),
                conv_units: all.engines,
                conv_unit_chains_required: all.chains,
                ..JsonMethod::default()
            },
            conv_groups_per_group: all.grouping[0],
            in_chans_per_group: all.grouping[1],
            partial_chans_per_group: all.grouping[2],
            chip: Level {
                transform,
                partition,
            },
            tile: Level::default(),
        }
    }
}
