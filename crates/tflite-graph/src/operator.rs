//! Operators and their options.

use crate::Error;
use crate::names::BUILTIN;
use crate::prelude::*;
use flat_tables::{Reader, Table};

/// A step of a graph.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operator<'a> {
    code: Code<'a>,
    /// Tensor indices. An optional input that was left out is `None`.
    pub inputs: Vec<Option<usize>>,
    /// Tensor indices.
    pub outputs: Vec<usize>,
    /// The options of a built-in operator.
    pub options: Options,
    /// The options of a custom operator, in a format of its own.
    pub custom_options: &'a [u8],
    /// The first fields of its table of options, for the kinds that [`field_sizes`] knows.
    pub(crate) fields: [i32; 6],
    /// The name of the variable that a `VAR_HANDLE` stands for.
    pub(crate) variable: &'a str,
}

/// The options that decide how much work an operator is. Those that it lacks are neutral.
/// Pairs are height, then width, and are as the file has them: they may be zero or negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The padding of a convolution or a pool.
    pub padding: Padding,
    /// The stride of a convolution or a pool.
    pub stride: [i32; 2],
    /// The dilation of a convolution.
    pub dilation: [i32; 2],
    /// The kernel size of a pool.
    pub window: [i32; 2],
    /// The activation that is fused into the operator.
    pub activation: Activation,
    /// Whether a resize aligns the corner pixels of its input and output.
    pub align_corners: bool,
    /// Whether a resize takes pixels to be centred at half positions.
    pub half_pixel_centers: bool,
}

/// How a window treats the edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Padding {
    /// With a stride of 1, the output is as large as the input.
    Same,
    /// The window stays inside the input.
    Valid,
}

/// A function applied to an operator's results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the schema's")]
pub enum Activation {
    None,
    Relu,
    ReluN1To1,
    Relu6,
    /// Any other function, by its number in the schema.
    Other(u8),
}

/// An entry of the model's list of operator kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code<'a> {
    builtin: i32,
    custom: &'a str,
}

impl<'a> Code<'a> {
    pub(crate) fn read(reader: &mut Reader<'_, 'a>, table: &Table) -> Result<Self, Error> {
        // The code outgrew its first field, and files have either or both.
        let narrow = reader.byte(table, 0)?.cast_signed();
        Ok(Self {
            builtin: reader.int(table, 3, 0)?.max(narrow.into()),
            custom: reader.text(table, 1)?,
        })
    }
}

impl<'a> Operator<'a> {
    /// The schema's name for the kind of operator, such as `CONV_2D` or `CUSTOM`. A kind that is
    /// newer than this crate is `UNKNOWN`.
    pub fn name(&self) -> &'static str {
        let code = usize::try_from(self.code.builtin).ok();
        code.and_then(|code| BUILTIN.get(code))
            .unwrap_or(&"UNKNOWN")
    }

    /// The name of a custom operator, such as `ethos-u`.
    pub fn custom_name(&self) -> Option<&'a str> {
        (self.name() == "CUSTOM").then_some(self.code.custom)
    }

    /// The tensor index of the input at `position`, if it is given.
    pub fn input(&self, position: usize) -> Option<usize> {
        *self.inputs.get(position)?
    }

    /// The subgraphs that control flow runs, as the file has them: they may be out of range.
    pub fn subgraphs(&self) -> &[i32] {
        match self.name() {
            "CALL_ONCE" => &self.fields[..1],
            "IF" | "WHILE" => &self.fields[..2],
            _ => &[],
        }
    }

    /// The name of the resource variable that a `VAR_HANDLE` stands for.
    pub fn variable(&self) -> Option<&'a str> {
        (self.name() == "VAR_HANDLE").then_some(self.variable)
    }

    /// Whether each input of a `BATCH_MATMUL` is stored transposed.
    pub fn transposed(&self) -> [bool; 2] {
        [0, 1].map(|input| self.name() == "BATCH_MATMUL" && self.fields[input] != 0)
    }

    pub(crate) fn read(
        reader: &mut Reader<'_, 'a>,
        table: &Table,
        codes: &[Code<'a>],
        tensors: usize,
    ) -> Result<Self, Error> {
        let code = table.index(reader.int(table, 0, 0)?, codes.len(), "operator codes")?;
        let input = |found| match found {
            -1 => Ok(None),
            _ => table.index(found, tensors, "tensors").map(Some),
        };
        let inputs = reader.numbers(table, 1, i32::from_le_bytes)?.into_iter();
        let (tag, options) = (reader.byte(table, 3)?, reader.table(table, 4)?);
        let mut fields = [0; 6];
        for (slot, (field, &size)) in fields.iter_mut().zip(field_sizes(tag)).enumerate() {
            *field = match size {
                1 => reader.byte(&options, slot)?.into(),
                _ => reader.int(&options, slot, 0)?,
            };
        }
        Ok(Self {
            fields,
            variable: match tag {
                VAR_HANDLE => reader.text(&options, 1)?,
                _ => "",
            },
            code: codes[code],
            inputs: inputs.map(input).collect::<Result<_, _>>()?,
            outputs: tensor_indices(reader, table, 2, tensors)?,
            options: Options::read(reader, &options, Slots::of(tag))?,
            custom_options: reader.bytes(table, 5)?,
        })
    }
}

pub(crate) fn tensor_indices(
    reader: &mut Reader<'_, '_>,
    table: &Table,
    slot: usize,
    count: usize,
) -> Result<Vec<usize>, Error> {
    let found = reader.numbers(table, slot, i32::from_le_bytes)?.into_iter();
    found
        .map(|found| table.index(found, count, "tensors"))
        .collect()
}

const VAR_HANDLE: u8 = 111;

/// The bytes of the first fields in a table of options. `tag` is as for [`Slots::of`].
const fn field_sizes(tag: u8) -> &'static [u8] {
    match tag {
        // Concatenation: axis. Leaky ReLU: alpha. Call once: subgraph.
        10 | 75 | 103 => &[4],
        // Gather: axis, batch dimensions. Pack, unpack: count, axis. If, while: two subgraphs.
        23 | 59 | 64 | 92 | 93 => &[4, 4],
        // Strided slice: the masks for begin, end, ellipsis, new axes and shrinking, and offset.
        32 => &[4, 4, 4, 4, 4, 1],
        // Sequence LSTM: activation, two clips, time major.
        71 => &[1, 4, 4, 1],
        // Batch matmul: whether each input is transposed.
        101 => &[1, 1],
        _ => &[],
    }
}

/// Where one kind of options table keeps each option. A pair starts with its width.
#[derive(Clone, Copy, Default)]
struct Slots {
    /// The strides follow it.
    padding: Option<usize>,
    dilation: Option<usize>,
    window: Option<usize>,
    activation: Option<usize>,
    /// `half_pixel_centers` follows it.
    align_corners: Option<usize>,
}

impl Slots {
    /// `tag` is a member of the schema's `BuiltinOptions` union.
    fn of(tag: u8) -> Self {
        const CONV: u8 = 1;
        const DEPTHWISE: u8 = 2;
        const POOL: u8 = 5;
        const FULLY_CONNECTED: u8 = 8;
        const CONCATENATION: u8 = 10;
        const ADD: u8 = 11;
        const BILINEAR: u8 = 15;
        const MUL: u8 = 21;
        const SUB: u8 = 28;
        const DIV: u8 = 29;
        const TRANSPOSE_CONV: u8 = 49;
        const NEAREST: u8 = 74;

        Self {
            padding: matches!(tag, CONV | DEPTHWISE | POOL | TRANSPOSE_CONV).then_some(0),
            window: (tag == POOL).then_some(3),
            dilation: match tag {
                CONV => Some(4),
                DEPTHWISE => Some(5),
                _ => None,
            },
            activation: match tag {
                FULLY_CONNECTED | ADD | MUL | SUB | DIV => Some(0),
                CONCATENATION => Some(1),
                CONV | TRANSPOSE_CONV => Some(3),
                DEPTHWISE => Some(4),
                POOL => Some(5),
                _ => None,
            },
            align_corners: match tag {
                BILINEAR => Some(2),
                NEAREST => Some(0),
                _ => None,
            },
        }
    }
}

impl Options {
    fn read(reader: &mut Reader<'_, '_>, table: &Table, slots: Slots) -> Result<Self, Error> {
        let mut pair = |slot: Option<usize>, default| match slot {
            Some(width) => {
                let height = reader.int(table, width + 1, default)?;
                Ok([height, reader.int(table, width, default)?])
            }
            None => Ok([1, 1]),
        };
        let next = |slot: Option<usize>| slot.map(|slot| slot + 1);
        let stride = pair(next(slots.padding), 0)?;
        let dilation = pair(slots.dilation, 1)?;
        let window = pair(slots.window, 0)?;
        let mut byte = |slot: Option<usize>| slot.map_or(Ok(0), |slot| reader.byte(table, slot));
        Ok(Self {
            stride,
            dilation,
            window,
            padding: match byte(slots.padding)? {
                0 => Padding::Same,
                _ => Padding::Valid,
            },
            activation: match byte(slots.activation)? {
                0 => Activation::None,
                1 => Activation::Relu,
                2 => Activation::ReluN1To1,
                3 => Activation::Relu6,
                other => Activation::Other(other),
            },
            align_corners: byte(slots.align_corners)? != 0,
            half_pixel_centers: byte(next(slots.align_corners))? != 0,
        })
    }
}
