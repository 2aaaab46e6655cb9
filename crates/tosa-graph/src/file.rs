//! The tables of a .tosa file, as they are stored.

use flat_tables::{Error, Format, Reader, Table};
use nn_graph::Element;

use crate::prelude::*;

pub(crate) const FORMAT: Format = Format {
    identifier: *b"TOSA",
    description: "a TOSA file, with `TOSA` at byte 4",
};

/// The schema's operators, in its order.
const NAMES: &str = "UNKNOWN ARGMAX AVG_POOL2D CONV2D CONV3D DEPTHWISE_CONV2D FFT2D MATMUL \
    MAX_POOL2D RFFT2D TRANSPOSE_CONV2D CLAMP ERF SIGMOID TANH ADD ARITHMETIC_RIGHT_SHIFT \
    BITWISE_AND BITWISE_OR BITWISE_XOR INTDIV LOGICAL_AND LOGICAL_LEFT_SHIFT LOGICAL_RIGHT_SHIFT \
    LOGICAL_OR LOGICAL_XOR MAXIMUM MINIMUM MUL POW SUB TABLE ABS BITWISE_NOT CEIL CLZ COS EXP FLOOR \
    LOG LOGICAL_NOT NEGATE RECIPROCAL RSQRT SIN SELECT EQUAL GREATER GREATER_EQUAL REDUCE_ALL \
    REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PRODUCT REDUCE_SUM CONCAT PAD RESHAPE REVERSE SLICE TILE \
    TRANSPOSE GATHER SCATTER RESIZE CAST RESCALE CONST IDENTITY CUSTOM COND_IF WHILE_LOOP VARIABLE \
    VARIABLE_WRITE VARIABLE_READ CONST_SHAPE";

/// A function. Its tensors and operators refer to each other by name.
pub(crate) struct Region<'a> {
    pub name: &'a str,
    pub operators: Vec<Operator<'a>>,
    pub tensors: Vec<Tensor<'a>>,
    /// The names and the bytes of constant lists of sizes.
    pub shapes: Vec<(&'a str, &'a [u8])>,
    pub inputs: Vec<&'a str>,
    pub outputs: Vec<&'a str>,
}

pub(crate) struct Tensor<'a> {
    pub name: &'a str,
    /// A size that is not fixed is -1.
    pub shape: Vec<u32>,
    pub element: Element,
    pub data: &'a [u8],
    pub is_variable: bool,
}

pub(crate) struct Operator<'a> {
    pub name: &'static str,
    pub inputs: Vec<&'a str>,
    pub outputs: Vec<&'a str>,
    pub attributes: Attributes<'a>,
}

/// The first fields of an operator's table of attributes, as far as they decide its work.
#[derive(Default)]
pub(crate) struct Attributes<'a> {
    /// An axis, the mode of a resize, or the rounding of a rescale.
    pub number: i32,
    pub lists: Vec<Vec<i32>>,
    /// The regions that control flow runs.
    pub regions: Vec<&'a str>,
}

/// The major and the minor version.
pub(crate) fn version(reader: &mut Reader<'_, '_>, root: &Table) -> Result<[i32; 2], Error> {
    let version = reader.table(root, 0)?;
    match [reader.int(&version, 0, -1)?, reader.int(&version, 1, -1)?] {
        [..0, _] => Err(root.damaged("a version")),
        version => Ok(version),
    }
}

/// The main region comes first.
pub(crate) fn regions<'a>(
    reader: &mut Reader<'_, 'a>,
    root: &Table,
) -> Result<Vec<Region<'a>>, Error> {
    let mut regions = reader.tables(root, 1, |reader, region| {
        let name = reader.text(region, 0)?;
        let mut blocks =
            reader.tables(region, 1, |reader, block| Region::read(reader, block, name))?;
        blocks
            .pop()
            .filter(|_| blocks.is_empty())
            .ok_or_else(|| region.damaged("one block in a region"))
    })?;
    regions.sort_by_key(|region| region.name != "main");
    match regions.is_empty() {
        true => Err(root.damaged("at least one region")),
        false => Ok(regions),
    }
}

impl<'a> Region<'a> {
    fn read(reader: &mut Reader<'_, 'a>, block: &Table, name: &'a str) -> Result<Self, Error> {
        Ok(Self {
            name,
            operators: reader.tables(block, 1, Operator::read)?,
            tensors: reader.tables(block, 2, Tensor::read)?,
            inputs: reader.texts(block, 3)?,
            outputs: reader.texts(block, 4)?,
            shapes: reader.tables(block, 5, |reader, shape| {
                Ok((reader.text(shape, 0)?, reader.bytes(shape, 2)?))
            })?,
        })
    }
}

impl<'a> Tensor<'a> {
    fn read(reader: &mut Reader<'_, 'a>, table: &Table) -> Result<Self, Error> {
        Ok(Self {
            name: reader.text(table, 0)?,
            shape: reader.numbers(table, 1, u32::from_le_bytes)?,
            element: element(reader.int(table, 2, 0)?),
            data: reader.payload(table, 3, 7)?,
            is_variable: reader.byte(table, 4)? != 0,
        })
    }
}

impl<'a> Operator<'a> {
    fn read(reader: &mut Reader<'_, 'a>, table: &Table) -> Result<Self, Error> {
        let code = usize::try_from(reader.int(table, 0, 0)?).ok();
        let name = code
            .and_then(|code| NAMES.split(' ').nth(code))
            .unwrap_or("UNKNOWN");
        let fields = reader.table(table, 2)?;
        let mut attributes = Attributes::default();
        let lists = match name {
            "AVG_POOL2D" | "MAX_POOL2D" | "CONV2D" | "DEPTHWISE_CONV2D" => 3,
            "TRANSPOSE_CONV2D" => 2,
            "TRANSPOSE" => 1,
            _ => 0,
        };
        for slot in 0..lists {
            attributes
                .lists
                .push(reader.numbers(&fields, slot, i32::from_le_bytes)?);
        }
        if matches!(name, "ARGMAX" | "CONCAT" | "REVERSE" | "RESIZE") || name.starts_with("REDUCE")
        {
            attributes.number = reader.int(&fields, 0, 0)?;
        }
        if name == "RESCALE" {
            attributes.number = reader.int(&fields, 1, 0)?;
        }
        if matches!(name, "COND_IF" | "WHILE_LOOP") {
            attributes.regions = [reader.text(&fields, 0)?, reader.text(&fields, 1)?].into();
        }
        Ok(Self {
            name,
            inputs: reader.texts(table, 3)?,
            outputs: reader.texts(table, 4)?,
            attributes,
        })
    }
}

/// The type that the schema's number stands for.
const fn element(code: i32) -> Element {
    match code {
        1 => Element::Bool,
        2 => Element::Int4,
        3 => Element::Int8,
        4 => Element::Int16,
        5 => Element::Int32,
        6 => Element::Int48,
        7 => Element::Float32,
        8 | 9 => Element::Float16,
        17 => Element::Int64,
        _ => Element::Other,
    }
}
