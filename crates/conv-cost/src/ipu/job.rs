//! A row of a table of IPU layers, and PopLibs' convolution options.

use core::str::FromStr;

use plain_text::excerpt;

use super::{Ipu, Workload};
use crate::prelude::*;
use crate::{Axis, Error, Layer, Pass};

/// A workload on a layer, for one IPU.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Job {
    /// The hardware and its settings.
    pub ipu: Ipu,
    /// The layer.
    pub layer: Layer,
    /// What is run on it.
    pub workload: Workload,
}

impl Job {
    /// The columns that [`from_row`](Self::from_row) asks for.
    pub const COLUMNS: &[&str] = &[
        "target",
        "tiles",
        "dtype",
        "partials",
        "batch",
        "groups",
        "in_chans",
        "out_chans",
        "field",
        "kernel",
        "stride",
        "pad_lower",
        "pad_upper",
        "dilation",
        "passes",
        "options",
    ];

    /// Reads one row of a table, whose cells `cell` gives by their column's name.
    ///
    /// `target`, `in_chans` and `out_chans` are required. An empty or absent cell of the others
    /// means its default: `tiles` (all), `dtype` (half), `partials` (float), `batch` and `groups`
    /// (1), `field`, `kernel`, `stride` and `dilation` (1), `pad_lower` and `pad_upper` (0),
    /// `passes` (`fwd`) and `options`. Sizes by dimension are written `56x56`. `field` sets the rank,
    /// and in the others one number stands for all. `options` is for [`Ipu::with_options`].
    pub fn from_row<'a>(cell: impl Fn(&str) -> Option<&'a str>) -> Result<Self, Error> {
        let row = Row(&|column| cell(column).map(str::trim).filter(|text| !text.is_empty()));
        let mut ipu = Ipu::new(row.value("target", "ipu1, ipu2 or ipu21", "")?);
        if row.0("tiles").is_some() {
            ipu = ipu.with_tiles(row.count("tiles", "")?)?;
        }
        ipu = ipu.with_partials(row.value("partials", "half or float", "float")?)?;
        ipu = ipu.with_options(row.0("options").unwrap_or_default())?;
        let layer = Layer::convolution(
            row.value("dtype", "half, float or quarter", "half")?,
            row.count("in_chans", "")?,
            row.count("out_chans", "")?,
            &row.axes()?,
        );
        let layer = layer
            .batch(row.count("batch", "1")?)
            .groups(row.count("groups", "1")?);
        Ok(Self {
            ipu,
            layer: layer.build()?,
            workload: row.value("passes", WORKLOADS, "fwd")?,
        })
    }
}

struct Row<'a, 'b>(&'b dyn Fn(&str) -> Option<&'a str>);

impl Row<'_, '_> {
    fn value<T: FromStr>(&self, column: &str, expected: &str, default: &str) -> Result<T, Error> {
        let text = self.0(column).unwrap_or(default);
        text.parse().map_err(|_| {
            Error::expected(format_args!("{expected} in column {column}"), excerpt(text))
        })
    }

    fn count(&self, column: &str, default: &str) -> Result<u32, Error> {
        self.value(column, "a whole number below 2^32", default)
    }

    fn sizes(&self, column: &str, default: &str) -> Result<Vec<u32>, Error> {
        let text = self.0(column).unwrap_or(default);
        let sizes = text.split(['x', 'X']).map(|size| size.trim().parse());
        sizes.collect::<Result<_, _>>().map_err(|_| {
            Error::expected(
                format_args!("sizes such as 3x3 in column {column}"),
                excerpt(text),
            )
        })
    }

    fn axes(&self) -> Result<Vec<Axis>, Error> {
        let field = self.sizes("field", "1")?;
        let sizes = |column, default| match self.sizes(column, default)? {
            sizes if sizes.len() == field.len() => Ok(sizes),
            sizes if sizes.len() == 1 => Ok(sizes.repeat(field.len())),
            sizes => {
                let expected = format_args!("as many sizes in column {column} as in field");
                Err(Error::expected(expected, sizes.len()))
            }
        };
        let (kernel, stride, dilation) = (
            sizes("kernel", "1")?,
            sizes("stride", "1")?,
            sizes("dilation", "1")?,
        );
        let (lower, upper) = (sizes("pad_lower", "0")?, sizes("pad_upper", "0")?);
        let axis = |index: usize| {
            Axis::new(field[index], kernel[index])
                .with_stride(stride[index])
                .with_dilation(dilation[index])
                .with_padding(lower[index], upper[index])
        };
        Ok((0..field.len()).map(axis).collect())
    }
}

const WORKLOADS: &str = "fwd, bwd, wu, fwd+bwd+wu or fwd+axpby";

/// Reads `fwd`, `bwd`, `wu`, `fwd+bwd+wu` or `fwd+axpby`.
impl FromStr for Workload {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_ascii_lowercase().as_str() {
            "fwd+bwd+wu" => Ok(Self::TrainingStep),
            "fwd+axpby" => Ok(Self::Accumulate),
            pass => pass
                .parse::<Pass>()
                .map(Self::Pass)
                .map_err(|_| Error::expected(WORKLOADS, excerpt(text))),
        }
    }
}

impl Ipu {
    /// Applies each [option](Self::with_option) of a list, written `key=value;key=value`.
    pub fn with_options(self, options: &str) -> Result<Self, Error> {
        options.split_terminator(';').try_fold(self, |ipu, option| {
            let (key, value) = option.split_once('=').unwrap_or((option, ""));
            ipu.with_option(key.trim(), value.trim())
        })
    }

    /// Applies one of PopLibs' convolution options: `availableMemoryProportion`, `partialsType`, or
    /// `remapOutputTensor`, which can only be `false`. Any other is refused, since it would change
    /// the cost in a way that is not modelled.
    pub fn with_option(self, key: &str, value: &str) -> Result<Self, Error> {
        let is = |name: &str| name.eq_ignore_ascii_case(key);
        if is("availableMemoryProportion") {
            let expected =
                |_| Error::expected("a number as availableMemoryProportion", excerpt(value));
            self.with_memory_proportion(value.parse().map_err(expected)?)
        } else if is("partialsType") {
            self.with_partials(value.parse()?)
        } else if is("remapOutputTensor") && value.eq_ignore_ascii_case("false") {
            Ok(self)
        } else {
            let expected =
                "the option availableMemoryProportion, partialsType or remapOutputTensor=false";
            Err(Error::expected(expected, excerpt(key)))
        }
    }
}
