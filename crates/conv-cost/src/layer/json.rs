//! PopLibs' layer JSON.

use plain_text::excerpt;
use serde::Deserialize;

use super::{Axis, Layer};
use crate::prelude::*;
use crate::{Error, json};

impl Layer {
    /// Reads PopLibs' layer JSON, as its `multi_conv_layer --conv` takes it. Keys that have no
    /// bearing on cost, which are `flip` and those that start with `fp8`, are passed over.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        json::parse::<Document>(text, "a layer")?.layer()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Document {
    data_type: Option<String>,
    input_type: Option<String>,
    output_type: Option<String>,
    batch_size: u32,
    num_conv_groups: u32,
    input_channels_per_conv_group: u32,
    output_channels_per_conv_group: u32,
    input_field_shape: Vec<u32>,
    kernel_shape: Vec<u32>,
    #[serde(default)]
    input_transform: Transform,
    #[serde(default)]
    kernel_transform: Transform,
    #[serde(default)]
    output_transform: Transform,
    #[serde(flatten)]
    others: alloc::collections::BTreeMap<String, serde::de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Transform {
    truncation_lower: Option<Vec<u32>>,
    truncation_upper: Option<Vec<u32>>,
    padding_lower: Option<Vec<u32>>,
    padding_upper: Option<Vec<u32>>,
    dilation: Option<Vec<u32>>,
    stride: Option<Vec<u32>>,
    #[serde(rename = "flip")]
    _flip: serde::de::IgnoredAny,
}

impl Document {
    fn layer(&self) -> Result<Layer, Error> {
        // A misspelt `outputTransform` would otherwise give the cost of another layer.
        if let Some(key) = self.others.keys().find(|key| !key.starts_with("fp8")) {
            let key = excerpt(key);
            return Err(Error::expected("the keys of PopLibs' layer JSON", key));
        }
        let input_type = self.input_type.as_ref().or(self.data_type.as_ref());
        let input_type =
            input_type.ok_or_else(|| Error::expected("dataType or inputType", "neither"))?;
        let mut layer = Layer::convolution(
            input_type.parse()?,
            self.input_channels_per_conv_group,
            self.output_channels_per_conv_group,
            &self.axes()?,
        );
        if let Some(output_type) = &self.output_type {
            layer = layer.output_type(output_type.parse()?);
        }
        layer
            .batch(self.batch_size)
            .groups(self.num_conv_groups)
            .build()
    }

    fn axes(&self) -> Result<Vec<Axis>, Error> {
        let (input, kernel) = (&self.input_transform, &self.kernel_transform);
        let output = &self.output_transform;
        if input.stride.is_some() || kernel.stride.is_some() || output.dilation.is_some() {
            let expected = "stride only in outputTransform, and dilation only in the other two";
            return Err(Error::expected(expected, "one of them elsewhere"));
        }
        let rank = self.input_field_shape.len();
        let axis = |(dimension, &field): (usize, &u32)| {
            let entry = |key: &str, list: Option<&[u32]>, default| match list {
                None => Ok(default),
                Some(list) if list.len() == rank => Ok(list[dimension]),
                Some(list) => Err(Error::expected(
                    format_args!("{rank} entries in {key}, as in inputFieldShape"),
                    list.len(),
                )),
            };
            let padding = |of: &Transform| {
                let lower = entry("paddingLower", of.padding_lower.as_deref(), 0)?;
                Ok::<_, Error>([
                    lower,
                    entry("paddingUpper", of.padding_upper.as_deref(), 0)?,
                ])
            };
            let truncation = |of: &Transform| {
                let lower = entry("truncationLower", of.truncation_lower.as_deref(), 0)?;
                let upper = entry("truncationUpper", of.truncation_upper.as_deref(), 0)?;
                Ok::<_, Error>([lower, upper])
            };
            Ok(Axis {
                field,
                kernel: entry("kernelShape", Some(&self.kernel_shape), 1)?,
                stride: entry("stride", output.stride.as_deref(), 1)?,
                kernel_dilation: entry("dilation", kernel.dilation.as_deref(), 1)?,
                input_dilation: entry("dilation", input.dilation.as_deref(), 1)?,
                input_padding: padding(input)?,
                kernel_padding: padding(kernel)?,
                output_padding: padding(output)?,
                input_truncation: truncation(input)?,
                kernel_truncation: truncation(kernel)?,
                output_truncation: truncation(output)?,
            })
        };
        self.input_field_shape
            .iter()
            .enumerate()
            .map(axis)
            .collect()
    }
}
