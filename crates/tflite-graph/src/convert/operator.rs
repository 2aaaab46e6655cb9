//! One operator, with its options and its constant parameters, as an [`Op`].

use nn_graph::{Element, Error, Op, Opaque, Reduction, Unary, Window};

use super::slice::{self, size};
use crate::prelude::*;
use crate::{ElementType, Graph, Operator, Padding, Tensor};

/// No parameter that is read has more: two for each of 16 axes, of 8 bytes each.
const MAX_BYTES: usize = 256;

pub(super) struct Source<'a> {
    pub graph: &'a Graph<'a>,
    pub operator: &'a Operator<'a>,
}

/// An operator, with the tensors that are its inputs and its run-time parameters.
pub(super) struct Typed {
    pub op: Op,
    pub inputs: Vec<usize>,
    pub parameters: Vec<usize>,
}

/// Why an operator gets no type.
pub(super) enum Untyped {
    Opaque(Opaque),
    Impossible(Error),
}

impl From<Error> for Untyped {
    fn from(error: Error) -> Self {
        Self::Impossible(error)
    }
}

impl<'a> Source<'a> {
    pub(super) fn typed(&self) -> Result<Typed, Error> {
        match self.classify() {
            Ok(typed) => Ok(typed),
            Err(Untyped::Opaque(why)) => Ok(self.on_all_inputs(Op::Opaque(why))),
            Err(Untyped::Impossible(error)) => Err(error),
        }
    }

    pub(super) fn on_all_inputs(&self, op: Op) -> Typed {
        Typed {
            op,
            inputs: self.operator.inputs.iter().flatten().copied().collect(),
            parameters: Vec::new(),
        }
    }

    /// Its inputs and outputs.
    pub(super) fn tensors(&self) -> impl Iterator<Item = &'a Tensor<'a>> {
        let inputs = self.operator.inputs.iter().flatten();
        inputs
            .chain(&self.operator.outputs)
            .map(|&index| &self.graph.tensors[index])
    }

    fn classify(&self) -> Result<Typed, Untyped> {
        let (name, fields) = (self.operator.name(), self.operator.fields);
        let subgraphs = |count: usize| {
            let subgraphs = fields[..count]
                .iter()
                .map(|&index| index.cast_unsigned() as usize);
            Op::Call {
                subgraphs: subgraphs.collect(),
            }
        };
        let op = match name {
            "CONV_2D" | "DEPTHWISE_CONV_2D" | "FULLY_CONNECTED" => self.with_weights(name)?,
            "TRANSPOSE_CONV" => return Ok(self.on(self.with_weights(name)?, &[2, 1, 3], &[0])),
            "UNIDIRECTIONAL_SEQUENCE_LSTM" => return self.lstm(),
            "BATCH_MATMUL" => Op::MatMul {
                transposed: [fields[0] != 0, fields[1] != 0],
            },
            "AVERAGE_POOL_2D" => Op::AveragePool {
                window: self.pool_window()?,
            },
            "MAX_POOL_2D" => Op::MaxPool {
                window: self.pool_window()?,
            },
            "LEAKY_RELU" => Op::Unary(Unary::LeakyRelu {
                alpha: f32::from_bits(fields[0].cast_unsigned()),
            }),
            "QUANTIZE" => Op::Rescale(element(self.output()?.element)),
            "CAST" => Op::Cast(element(self.output()?.element)),
            "SOFTMAX" => Op::Softmax,
            "CONCATENATION" => Op::Concat {
                axis: axis(fields[0].into(), self.output()?)?,
            },
            "PACK" => Op::Stack {
                axis: axis(fields[1].into(), self.output()?)?,
            },
            "UNPACK" => Op::Unstack {
                axis: axis(fields[1].into(), self.input(0)?)?,
            },
            "GATHER" => Op::Gather {
                axis: axis(fields[0].into(), self.input(0)?)?,
                batch_dims: match fields[1] {
                    count @ 0.. => count as usize,
                    count => axis(count.into(), self.input(1)?)?,
                },
            },
            "SHAPE" => Op::Shape,
            "VAR_HANDLE" => Op::VariableHandle {
                name: self.operator.variable.into(),
            },
            "READ_VARIABLE" => Op::ReadVariable,
            "ASSIGN_VARIABLE" => Op::AssignVariable,
            "CALL_ONCE" => subgraphs(1),
            "IF" | "WHILE" => subgraphs(2),
            _ => match Op::elementwise(name) {
                Some(op) => op,
                None => return self.with_parameters(name),
            },
        };
        Ok(self.on_all_inputs(op))
    }

    /// The operators that keep settings in tensors.
    fn with_parameters(&self, name: &str) -> Result<Typed, Untyped> {
        let options = self.operator.options;
        let op = match name {
            "RESHAPE" | "SQUEEZE" | "EXPAND_DIMS" => Op::Reshape {
                shape: self.output()?.shape.clone(),
            },
            "RESIZE_BILINEAR" | "RESIZE_NEAREST_NEIGHBOR" => Op::Resize {
                size: self.output_plane()?,
                bilinear: name == "RESIZE_BILINEAR",
                align_corners: options.align_corners,
                half_pixel: options.half_pixel_centers,
            },
            "SCATTER_ND" => {
                let shape = self.output()?.shape.clone();
                return Ok(self.on(Op::Scatter { shape }, &[0, 1], &[2]));
            }
            "SPLIT" => return Ok(self.on(self.split(1, 0)?, &[1], &[])),
            "SPLIT_V" => self.split(0, 2)?,
            "ARG_MAX" => Op::ArgMax {
                axis: self.only_axis(1, self.input(0)?)?,
            },
            "PAD" | "PADV2" | "MIRROR_PAD" => Op::Pad {
                amounts: self.pairs(1)?,
                mirror: name == "MIRROR_PAD",
            },
            "SLICE" => slice::plain(&self.values(1)?, &self.output()?.shape)?,
            "STRIDED_SLICE" => {
                let bounds = [self.values(1)?, self.values(2)?, self.values(3)?];
                slice::strided(&self.input(0)?.shape, &bounds, self.operator.fields)?
            }
            "TRANSPOSE" => Op::Transpose {
                order: self.axes(1)?,
            },
            "REVERSE_V2" => Op::Reverse {
                axes: rising(self.axes(1)?),
            },
            "TILE" => Op::Tile {
                multiples: self.sizes(1)?,
            },
            "SPACE_TO_BATCH_ND" => Op::SpaceToBatch {
                block: self.sizes(1)?,
                padding: self.pairs(2)?,
            },
            "BATCH_TO_SPACE_ND" => Op::BatchToSpace {
                block: self.sizes(1)?,
                crops: self.pairs(2)?,
            },
            _ => Op::Reduce {
                kind: name
                    .parse::<Reduction>()
                    .map_err(|_| Untyped::Opaque(Opaque::Unknown))?,
                axes: rising(self.axes(1)?),
                keep_dims: self.output()?.shape.len() == self.input(0)?.shape.len(),
            },
        };
        Ok(self.on(op, &[0], &[1, 2]))
    }

    /// `op` on the inputs at these positions. Of the `parameters`, it keeps those that vary.
    fn on(&self, op: Op, inputs: &[usize], parameters: &[usize]) -> Typed {
        let at = |&position: &usize| self.operator.input(position);
        let varies = |&index: &usize| !is_constant(&self.graph.tensors[index]);
        Typed {
            op,
            inputs: inputs.iter().filter_map(at).collect(),
            parameters: parameters.iter().filter_map(at).filter(varies).collect(),
        }
    }

    fn with_weights(&self, name: &str) -> Result<Op, Error> {
        let weights = self.input(1).map_err(|_| Error::new("weights", "none"))?;
        let found = weights.data.len();
        if let Some(bytes) = weights
            .bytes()
            .filter(|&bytes| found > 0 && bytes != found as u64)
        {
            return Err(Error::new(format_args!("{bytes} bytes of weights"), found));
        }
        if name == "FULLY_CONNECTED" {
            let rows = |tensor: &'a Tensor<'a>| tensor.shape.split_last().map(|(_, rows)| rows);
            let keep_dims = rows(self.input(0)?) == rows(self.output()?);
            return Ok(Op::FullyConnected { keep_dims });
        }
        let [_, height, width, each] = weights.shape[..] else {
            return Err(Error::new("weights of 4 dimensions", weights.shape.len()));
        };
        let window = self.window([height, width])?;
        Ok(match name {
            "DEPTHWISE_CONV_2D" => Op::Depthwise { window },
            "TRANSPOSE_CONV" => Op::TransposedConv {
                window,
                size: self.output_plane()?,
            },
            // A convolution has groups if its weights span fewer channels than its input.
            _ => match self.input(0)?.shape.last().copied().unwrap_or(1) {
                all if all > 0 && all.is_multiple_of(each) => Op::Conv {
                    window,
                    groups: all / each,
                },
                all => {
                    let expected = format_args!("a multiple of the weights' {each} input channels");
                    return Err(Error::new(expected, all));
                }
            },
        })
    }

    fn pool_window(&self) -> Result<Window, Error> {
        self.window(positive("kernel size", self.operator.options.window)?)
    }

    fn window(&self, kernel: [u32; 2]) -> Result<Window, Error> {
        let options = self.operator.options;
        Ok(Window {
            kernel,
            stride: positive("stride", options.stride)?,
            dilation: positive("dilation", options.dilation)?,
            padding: match options.padding {
                Padding::Same => nn_graph::Padding::Same,
                Padding::Valid => nn_graph::Padding::Valid,
            },
        })
    }

    fn lstm(&self) -> Result<Typed, Untyped> {
        let has = |position: usize| {
            self.input(position)
                .is_ok_and(|tensor| !tensor.shape.contains(&0))
        };
        let variants = [
            (!has(1) || !has(5), "no input gate"),
            ((9..12).any(has), "peepholes"),
            ((16..18).any(has), "a projection"),
            ((20..24).any(has), "normalised gates"),
        ];
        if let Some((_, what)) = variants.into_iter().find(|variant| variant.0) {
            return Err(Untyped::Opaque(Opaque::Variant(what)));
        }
        let time_major = self.operator.fields[3] != 0;
        let inputs = [0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 13, 14, 15, 18, 19];
        Ok(self.on(Op::Lstm { time_major }, &inputs, &[]))
    }

    fn split(&self, data: usize, axis: usize) -> Result<Op, Untyped> {
        let axis = self.only_axis(axis, self.input(data)?)?;
        let size = |&output: &usize| {
            self.graph.tensors[output]
                .shape
                .get(axis)
                .copied()
                .unwrap_or(0)
        };
        let sizes = self.operator.outputs.iter().map(size).collect();
        Ok(Op::Split { axis, sizes })
    }

    fn input(&self, position: usize) -> Result<&'a Tensor<'a>, Error> {
        let missing = || Error::new(format_args!("an input at position {position}"), "none");
        Ok(&self.graph.tensors[self.operator.input(position).ok_or_else(missing)?])
    }

    fn output(&self) -> Result<&'a Tensor<'a>, Error> {
        let first = self.operator.outputs.first();
        Ok(&self.graph.tensors[*first.ok_or_else(|| Error::new("an output", "none"))?])
    }

    fn output_plane(&self) -> Result<[u32; 2], Error> {
        match self.output()?.shape[..] {
            [_, height, width, _] => Ok([height, width]),
            ref other => Err(Error::new("an output of 4 dimensions", other.len())),
        }
    }

    /// The numbers in the parameter at `position`.
    fn values(&self, position: usize) -> Result<Vec<i64>, Untyped> {
        let tensor = self.input(position)?;
        let data = tensor.data;
        Ok(match tensor.element {
            _ if !is_constant(tensor) => return Err(Untyped::Opaque(Opaque::VaryingParameters)),
            _ if data.len() > MAX_BYTES => {
                return Err(
                    Error::new("a small parameter", format_args!("{} bytes", data.len())).into(),
                );
            }
            ElementType::Int32 => data
                .as_chunks()
                .0
                .iter()
                .map(|&it| i32::from_le_bytes(it).into())
                .collect(),
            ElementType::Int64 => data
                .as_chunks()
                .0
                .iter()
                .map(|&it| i64::from_le_bytes(it))
                .collect(),
            _ => {
                return Err(Untyped::Opaque(Opaque::Variant(
                    "parameters of less than 32 bits",
                )));
            }
        })
    }

    fn sizes(&self, position: usize) -> Result<Vec<u32>, Untyped> {
        let values = self.values(position)?.into_iter();
        Ok(values.map(size).collect::<Result<_, _>>()?)
    }

    fn pairs(&self, position: usize) -> Result<Vec<[u32; 2]>, Untyped> {
        Ok(self.sizes(position)?.as_chunks().0.to_vec())
    }

    /// Axes of the first input.
    fn axes(&self, position: usize) -> Result<Vec<usize>, Untyped> {
        let (values, data) = (self.values(position)?.into_iter(), self.input(0)?);
        Ok(values
            .map(|value| axis(value, data))
            .collect::<Result<_, _>>()?)
    }

    fn only_axis(&self, position: usize, of: &Tensor<'_>) -> Result<usize, Untyped> {
        match self.values(position)?[..] {
            [value] => Ok(axis(value, of)?),
            ref values => Err(Error::new("1 axis", values.len()).into()),
        }
    }
}

fn is_constant(tensor: &Tensor<'_>) -> bool {
    !tensor.data.is_empty() || tensor.shape.contains(&0)
}

/// A negative one counts from the end.
fn axis(value: i64, of: &Tensor<'_>) -> Result<usize, Error> {
    let rank = of.shape.len() as i64;
    match (-rank..rank).contains(&value) {
        true => Ok(value.rem_euclid(rank) as usize),
        false => Err(Error::new(format_args!("one of {rank} axes"), value)),
    }
}

fn rising(mut axes: Vec<usize>) -> Vec<usize> {
    axes.sort_unstable();
    axes.dedup();
    axes
}

fn positive(what: &str, [first, second]: [i32; 2]) -> Result<[u32; 2], Error> {
    match first.min(second) {
        1.. => Ok([first, second].map(i32::cast_unsigned)),
        _ => Err(Error::new(
            format_args!("a {what} from 1 to 65536"),
            format_args!("{first}x{second}"),
        )),
    }
}

pub(super) const fn element(element: ElementType) -> Element {
    const RESOURCE: u8 = 13;
    match element {
        ElementType::Bool => Element::Bool,
        ElementType::Int4 => Element::Int4,
        ElementType::Int8 => Element::Int8,
        ElementType::UInt8 => Element::UInt8,
        ElementType::Int16 => Element::Int16,
        ElementType::Int32 => Element::Int32,
        ElementType::Int64 => Element::Int64,
        ElementType::Float16 => Element::Float16,
        ElementType::Float32 => Element::Float32,
        ElementType::Float64 => Element::Float64,
        ElementType::Other(RESOURCE) => Element::Resource,
        ElementType::Other(_) => Element::Other,
    }
}
