//! The layer flags of PopLibs' `single_conv_layer`.

use alloc::collections::BTreeMap;

use plain_text::excerpt;

use super::{Axis, DataType, Layer};
use crate::Error;
use crate::prelude::*;

/// A flag, and the part of an axis that it sets.
type Setter<T> = (&'static str, fn(&mut Axis) -> &mut T);

const PER_AXIS: [Setter<u32>; 4] = [
    ("kernel-size", |axis| &mut axis.kernel),
    ("stride", |axis| &mut axis.stride),
    ("kernel-dilation", |axis| &mut axis.kernel_dilation),
    ("in-dilation", |axis| &mut axis.input_dilation),
];

/// Each of these sets both ends of an axis, and has a `-lower` and an `-upper` form that sets one.
const PER_END: [Setter<[u32; 2]>; 6] = [
    ("padding", |axis| &mut axis.input_padding),
    ("kernel-padding", |axis| &mut axis.kernel_padding),
    ("output-padding", |axis| &mut axis.output_padding),
    ("truncation", |axis| &mut axis.input_truncation),
    ("kernel-truncation", |axis| &mut axis.kernel_truncation),
    ("output-truncation", |axis| &mut axis.output_truncation),
];

impl Layer {
    /// Reads the flags of PopLibs' `single_conv_layer`, each as its name without `--` and a value.
    /// The layer's type is `usual` unless `data-type` gives one.
    ///
    /// `field`, `input-channels` and `output-channels` are required. Sizes are written `3,1`,
    /// `{3,1}` or `3x1`, or by repeating the flag, and one number stands for every dimension of
    /// `field`. `padding` may also be `same` or `valid`.
    ///
    /// ```
    /// use conv_cost::{DataType, Layer};
    ///
    /// let sizes = [("field", "{56,56}"), ("kernel-size", "3"), ("padding", "same")];
    /// let channels = [("input-channels", "32"), ("output-channels", "64")];
    /// let layer = Layer::from_flags(sizes.into_iter().chain(channels), DataType::Int8)?;
    /// assert_eq!(layer.macs(), 56 * 56 * 3 * 3 * 32 * 64);
    /// # Ok::<(), conv_cost::Error>(())
    /// ```
    pub fn from_flags<'a>(
        flags: impl IntoIterator<Item = (&'a str, &'a str)>,
        usual: DataType,
    ) -> Result<Self, Error> {
        let mut unread = Flags::default();
        for (flag, value) in flags {
            unread.0.entry(flag).or_default().push(value);
        }
        let data_type = unread.take("data-type").pop();
        let layer = Self::convolution(
            data_type.map_or(Ok(usual), str::parse)?,
            unread.count("input-channels", "")?,
            unread.count("output-channels", "")?,
            &unread.axes()?,
        );
        let layer = layer
            .batch(unread.count("batch-size", "1")?)
            .groups(unread.count("conv-groups", "1")?);
        match unread.0.keys().next() {
            Some(flag) => Err(Error::expected(
                "one of PopLibs' layer flags",
                excerpt(flag),
            )),
            None => layer.build(),
        }
    }
}

/// The values of each flag. Reading a flag removes it, so what is left at the end is unknown.
#[derive(Default)]
struct Flags<'a>(BTreeMap<&'a str, Vec<&'a str>>);

impl<'a> Flags<'a> {
    fn take(&mut self, flag: &str) -> Vec<&'a str> {
        self.0.remove(flag).unwrap_or_default()
    }

    fn count(&mut self, flag: &str, default: &str) -> Result<u32, Error> {
        let text = self.take(flag).pop().unwrap_or(default);
        let expected = format_args!("a whole number below 2^32 for --{flag}");
        text.parse()
            .map_err(|_| Error::expected(expected, excerpt(text)))
    }

    fn axes(&mut self) -> Result<Vec<Axis>, Error> {
        let fields = numbers("field", &self.take("field"))?;
        let mut axes = Vec::from_iter(fields.into_iter().map(|field| Axis::new(field, 1)));
        let (rank, is_same) = (axes.len(), self.take_same_padding()?);
        for (flag, size) in PER_AXIS {
            for (axis, value) in axes.iter_mut().zip(self.per_dimension(flag, rank)?) {
                *size(axis) = value;
            }
        }
        for (flag, ends) in PER_END {
            for (suffix, range) in [("", 0..2), ("-lower", 0..1), ("-upper", 1..2)] {
                let values = self.per_dimension(&format!("{flag}{suffix}"), rank)?;
                for (axis, value) in axes.iter_mut().zip(values) {
                    ends(axis)[range.clone()].fill(value);
                }
            }
        }
        if is_same {
            axes = axes.into_iter().map(Axis::with_same_padding).collect();
        }
        Ok(axes)
    }

    /// Whether the padding is TensorFlow's `SAME`, which can be worked out only after the rest.
    fn take_same_padding(&mut self) -> Result<bool, Error> {
        let is_same = |value: &&str| value.eq_ignore_ascii_case("same");
        if !self
            .0
            .get("padding")
            .is_some_and(|it| it.iter().any(is_same))
        {
            return Ok(false);
        }
        let values = ["padding", "padding-lower", "padding-upper"].map(|flag| self.take(flag));
        match values.iter().flatten().all(is_same) {
            true => Ok(true),
            false => Err(Error::expected("`same` or numbers for --padding", "both")),
        }
    }

    /// The flag's value for each dimension, or none if it is not given.
    fn per_dimension(&mut self, flag: &str, rank: usize) -> Result<Vec<u32>, Error> {
        match numbers(flag, &self.take(flag))? {
            one if one.len() == 1 => Ok(vec![one[0]; rank]),
            each if each.is_empty() || each.len() == rank => Ok(each),
            other => {
                let expected = format_args!("one number for --{flag}, or {rank} as for --field");
                Err(Error::expected(expected, other.len()))
            }
        }
    }
}

fn numbers(flag: &str, values: &[&str]) -> Result<Vec<u32>, Error> {
    let mut numbers = Vec::new();
    for value in values {
        let list = match value.trim() {
            valid if flag == "padding" && valid.eq_ignore_ascii_case("valid") => "0",
            list => list
                .trim_start_matches(['{', '['])
                .trim_end_matches(['}', ']']),
        };
        for number in list.split([',', 'x', 'X']) {
            let expected = format_args!("whole numbers below 2^32 for --{flag}, such as 3 or 3,1");
            let number = number.trim().parse();
            numbers.push(number.map_err(|_| Error::expected(expected, excerpt(value)))?);
        }
    }
    Ok(numbers)
}
