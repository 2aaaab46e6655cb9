//! A schedule as a value, and its text.

use core::fmt;

use crate::prelude::*;

/// How a network runs on one accelerator: what is left to choose once its operations are fixed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schedule {
    /// One for each operation, in the order in which they run. A node can have none, or several.
    pub steps: Vec<Choice>,
}

/// How one operation runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(deny_unknown_fields, expecting = "an object for a step")
)]
#[non_exhaustive]
pub struct Choice {
    /// The index of the node that it is a part of.
    pub node: usize,
    /// Where its output goes.
    pub output: Destination,
    /// The rows of output that it makes at a time, if it is in a cascade.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub stripe: Option<u64>,
    /// How its weights are copied to SRAM. With `None` they are read where they are stored.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub buffering: Option<Buffering>,
    /// Whether its input is first copied from DRAM to a dedicated cache, for its own use.
    #[cfg_attr(
        feature = "serde",
        serde(default, skip_serializing_if = "core::ops::Not::not")
    )]
    pub copies_input: bool,
}

/// Where an operation's output goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Destination {
    /// The whole output goes to the arena.
    #[default]
    Arena,
    /// The whole output goes to the SRAM cache of a dedicated mode.
    Cache,
    /// It goes to the next operation a few rows at a time, through a rolling buffer in SRAM.
    /// Operations that are joined like this make a cascade.
    Next,
}

/// How the DMA copies an operation's weights to SRAM, in slices of the output channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(deny_unknown_fields, expecting = "an object for a buffer")
)]
#[non_exhaustive]
pub struct Buffering {
    /// The channels of the first slice, which may be all of them.
    pub first: u64,
    /// The channels of each later slice. The last takes what is left.
    pub rest: u64,
    /// Whether the slices alternate between two buffers.
    pub double: bool,
    /// Whether the first buffer is filled during the operation before, and takes SRAM there.
    pub prefetch: bool,
}

impl Buffering {
    /// All weights of an operation with `channels` output channels at once, without a prefetch.
    pub const fn whole(channels: u64) -> Self {
        Self {
            first: channels,
            rest: channels,
            double: false,
            prefetch: false,
        }
    }
}

/// A table with a line for each step.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.steps.iter().enumerate().map(|(step, choice)| {
            let buffer = choice.buffering.map_or("-".into(), |it| it.to_string());
            let copy = if choice.copies_input {
                "; input copied"
            } else {
                ""
            };
            [
                step.to_string(),
                choice.node.to_string(),
                choice.output.to_string(),
                choice.stripe.map_or("-".into(), |rows| rows.to_string()),
                buffer + copy,
            ]
        });
        let header = ["step", "node", "output", "stripe", "weight buffer"];
        plain_text::table(&header, &[0, 1, 3], rows).fmt(f)
    }
}

impl fmt::Display for Buffering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.double { "double" } else { "single" };
        write!(f, "{kind}, {} channels", self.first)?;
        if self.rest != self.first {
            write!(f, " then {}", self.rest)?;
        }
        f.write_str(if self.prefetch { ", prefetched" } else { "" })
    }
}
