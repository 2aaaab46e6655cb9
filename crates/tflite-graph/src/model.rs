//! A whole file.

use crate::operator::{Code, tensor_indices};
use crate::prelude::*;
use crate::{Error, Operator, Tensor};
use flat_tables::{Format, Reader, Table};

const FORMAT: Format = Format {
    identifier: *b"TFL3",
    description: "a TensorFlow Lite model, with `TFL3` at byte 4",
};

/// Whether `bytes` start as a .tflite file does. The first 8 are enough.
pub fn is_tflite(bytes: &[u8]) -> bool {
    FORMAT.matches(bytes)
}

/// A TensorFlow Lite model.
#[derive(Clone, Debug, PartialEq)]
pub struct Model<'a> {
    description: &'a str,
    graphs: Vec<Graph<'a>>,
    metadata: Vec<Metadata<'a>>,
}

/// A subgraph. Tensors are named by their index in `tensors`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Graph<'a> {
    /// Its name, which may be empty.
    pub name: &'a str,
    /// Feature maps and constants.
    pub tensors: Vec<Tensor<'a>>,
    /// What the caller provides.
    pub inputs: Vec<usize>,
    /// What the caller gets.
    pub outputs: Vec<usize>,
    /// Its operators, in the order in which they run.
    pub operators: Vec<Operator<'a>>,
}

/// Named bytes that a tool attached to the model, such as `OfflineMemoryAllocation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata<'a> {
    /// The name.
    pub name: &'a str,
    /// The content.
    pub data: &'a [u8],
}

impl<'a> Model<'a> {
    /// Reads the bytes of a .tflite file.
    ///
    /// # Errors
    /// If they are another kind of file, or truncated, or damaged, or past a limit.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        FORMAT.read(bytes, Self::read)
    }

    fn read(reader: &mut Reader<'_, 'a>, root: &Table) -> Result<Self, Error> {
        let codes = reader.tables(root, 1, Code::read)?;
        let buffers = reader.tables(root, 4, |reader, table| reader.payload(table, 0, 1))?;
        let graphs = reader.tables(root, 2, |reader, table| {
            Graph::read(reader, table, &codes, &buffers)
        })?;
        if graphs.is_empty() {
            return Err(root.damaged("at least one subgraph"));
        }
        let metadata = reader.tables(root, 6, |reader, table| {
            let buffer = table.index(reader.int(table, 1, 0)?, buffers.len(), "buffers")?;
            Ok(Metadata {
                name: reader.text(table, 0)?,
                data: buffers[buffer],
            })
        })?;
        Ok(Self {
            description: reader.text(root, 3)?,
            graphs,
            metadata,
        })
    }

    /// What the converter or compiler said of the model.
    pub fn description(&self) -> &'a str {
        self.description
    }

    /// The subgraph that an interpreter runs.
    pub fn main(&self) -> &Graph<'a> {
        &self.graphs[0]
    }

    /// The main subgraph, then those that control flow calls.
    pub fn graphs(&self) -> &[Graph<'a>] {
        &self.graphs
    }

    /// The metadata, in the order of the file.
    pub fn metadata(&self) -> &[Metadata<'a>] {
        &self.metadata
    }
}

impl<'a> Graph<'a> {
    fn read(
        reader: &mut Reader<'_, 'a>,
        table: &Table,
        codes: &[Code<'a>],
        buffers: &[&'a [u8]],
    ) -> Result<Self, Error> {
        let tensors = reader.tables(table, 0, |reader, table| {
            Tensor::read(reader, table, buffers)
        })?;
        let count = tensors.len();
        Ok(Self {
            name: reader.text(table, 4)?,
            inputs: tensor_indices(reader, table, 1, count)?,
            outputs: tensor_indices(reader, table, 2, count)?,
            operators: reader.tables(table, 3, |reader, table| {
                Operator::read(reader, table, codes, count)
            })?,
            tensors,
        })
    }
}
