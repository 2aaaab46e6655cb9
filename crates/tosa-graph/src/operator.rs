//! One operator, with its attributes and its constant lists, as an [`Op`].

use alloc::collections::BTreeMap;

use nn_graph::{Binary, Error, Op, Opaque, Padding, Reduction, Role, Span, Unary, Window};

use crate::file::{Operator, Tensor};
use crate::prelude::*;
use crate::scope::Scope;

/// No list of sizes has more: two for each of 16 axes.
const MAX_SIZES: usize = 32;

pub(crate) struct Source<'s, 'a> {
    pub operator: &'s Operator<'a>,
    pub scope: &'s Scope<'a>,
    pub regions: &'s BTreeMap<&'a str, usize>,
}

impl<'a> Source<'_, 'a> {
    /// The operator, and the names of the inputs that it has as such.
    pub(crate) fn typed(&self) -> Result<(Op, Vec<&'a str>), Error> {
        let (op, inputs) = (self.op()?, &self.operator.inputs);
        // The inputs after these are zero points, shifts, tables and lists of sizes.
        let (first, count) = match op {
            Op::Opaque(_) | Op::Call { .. } | Op::Concat { .. } => (0, inputs.len()),
            Op::Scatter { .. } => (1, 2),
            Op::Select => (0, 3),
            Op::Binary(_) | Op::MatMul { .. } | Op::Gather { .. } => (0, 2),
            _ if op.has_weights() => (0, 3),
            _ => (0, 1),
        };
        let data = inputs.iter().skip(first).take(count).copied();
        Ok((
            op,
            data.filter(|name| {
                self.scope.get(name).is_ok() || !self.scope.shapes.contains_key(name)
            })
            .collect(),
        ))
    }

    fn op(&self) -> Result<Op, Error> {
        let name = self.operator.name;
        Ok(match name {
            "CONV2D" | "DEPTHWISE_CONV2D" | "TRANSPOSE_CONV2D" => self.convolution()?,
            "AVG_POOL2D" => Op::AveragePool {
                window: self.pool_window()?,
            },
            "MAX_POOL2D" => Op::MaxPool {
                window: self.pool_window()?,
            },
            "MATMUL" => Op::MatMul {
                transposed: [false; 2],
            },
            "ARGMAX" => Op::ArgMax { axis: self.axis()? },
            "CLAMP" => Op::Unary(Unary::Clamp),
            "SIGMOID" => Op::Unary(Unary::Logistic),
            "NEGATE" => Op::Unary(Unary::Neg),
            "INTDIV" => Op::Binary(Binary::Div),
            "BITWISE_AND" => Op::Binary(Binary::And),
            "BITWISE_OR" => Op::Binary(Binary::Or),
            "BITWISE_XOR" => Op::Binary(Binary::Xor),
            "LOGICAL_RIGHT_SHIFT" => Op::Binary(Binary::ShiftRight),
            "RESCALE" => Op::Rescale(self.output()?.element),
            "CAST" => Op::Cast(self.output()?.element),
            "REDUCE_SUM" | "REDUCE_MAX" | "REDUCE_MIN" | "REDUCE_ALL" | "REDUCE_ANY" => {
                Op::Reduce {
                    // Only the sum has another name in TensorFlow Lite.
                    kind: name.parse().unwrap_or(Reduction::Sum),
                    axes: vec![self.axis()?],
                    keep_dims: true,
                }
            }
            "CONCAT" => Op::Concat { axis: self.axis()? },
            "RESHAPE" | "IDENTITY" => Op::Reshape {
                shape: self.output()?.shape.clone(),
            },
            "REVERSE" => Op::Reverse {
                axes: vec![self.axis()?],
            },
            "PAD" => Op::Pad {
                amounts: self.sizes(1)?.as_chunks().0.to_vec(),
                mirror: false,
            },
            "TILE" => Op::Tile {
                multiples: self.sizes(1)?,
            },
            "SLICE" => {
                let bounds = self.sizes(1)?.into_iter().zip(self.sizes(2)?);
                let spans = bounds.map(|(start, count)| Span::run(start, count));
                Op::Slice {
                    spans: spans.collect(),
                    reshaped: None,
                }
            }
            "TRANSPOSE" => {
                let axes = self.operator.attributes.lists[0].iter();
                Op::Transpose {
                    order: axes.map(|&axis| axis.cast_unsigned() as usize).collect(),
                }
            }
            "GATHER" => Op::Gather {
                axis: 1,
                batch_dims: 1,
            },
            "SCATTER" => Op::Scatter {
                shape: self.output()?.shape.clone(),
            },
            "RESIZE" => self.resize()?,
            "COND_IF" | "WHILE_LOOP" => {
                let index = |name| {
                    self.regions
                        .get(name)
                        .copied()
                        .ok_or_else(|| Error::new("the name of a region", "another"))
                };
                let regions = self.operator.attributes.regions.iter();
                Op::Call {
                    subgraphs: regions.map(index).collect::<Result<_, _>>()?,
                }
            }
            _ => Op::elementwise(name).unwrap_or(Op::Opaque(Opaque::Unknown)),
        })
    }

    fn convolution(&self) -> Result<Op, Error> {
        let weights = self.scope.get(self.input(1)?)?;
        let Tensor { shape, element, .. } = weights.stored;
        let [first, second, third, _] = shape[..] else {
            return Err(Error::new("weights of 4 dimensions", shape.len()));
        };
        let sizes = shape.iter().map(|&size| u64::from(size));
        let (count, found) = (sizes.fold(1, u64::saturating_mul), weights.values.len());
        let is_int8 = *element == nn_graph::Element::Int8;
        if weights.role == Role::Constant && is_int8 && (found as u64) < count {
            return Err(Error::new(format_args!("{count} bytes of weights"), found));
        }
        let stride = self.list(1, "strides")?;
        if self.operator.name == "TRANSPOSE_CONV2D" {
            let window = Window {
                kernel: [second, third],
                stride,
                ..Window::same(1)
            };
            return Ok(Op::TransposedConv {
                window,
                size: self.output_plane()?,
            });
        }
        let (dilation, padding) = (self.list(2, "dilations")?, self.padding(0)?);
        let window = |kernel| Window {
            kernel,
            stride,
            dilation,
            padding,
        };
        Ok(match self.operator.name {
            "CONV2D" => Op::Conv {
                window: window([second, third]),
                groups: 1,
            },
            _ => Op::Depthwise {
                window: window([first, second]),
            },
        })
    }

    fn pool_window(&self) -> Result<Window, Error> {
        Ok(Window {
            kernel: self.list(0, "kernel sizes")?,
            stride: self.list(1, "strides")?,
            dilation: [1, 1],
            padding: self.padding(2)?,
        })
    }

    fn padding(&self, slot: usize) -> Result<Padding, Error> {
        Ok(match self.list(slot, "amounts of padding")? {
            [0, 0, 0, 0] => Padding::Valid,
            [top, bottom, left, right] => Padding::Explicit([[top, bottom], [left, right]]),
        })
    }

    /// Half-pixel centres start before the first pixel. Aligned corners end at the last.
    fn resize(&self) -> Result<Op, Error> {
        const BILINEAR: i32 = 2;
        let bilinear = self.operator.attributes.number == BILINEAR;
        let (offsets, borders) = (self.numbers(2)?, self.numbers(3)?);
        let starts_early = offsets.iter().any(|&offset| offset < 0);
        Ok(Op::Resize {
            size: self.output_plane()?,
            bilinear,
            align_corners: !starts_early && borders.iter().all(|&border| border == 0),
            half_pixel: starts_early,
        })
    }

    fn input(&self, position: usize) -> Result<&'a str, Error> {
        let missing = || Error::new(format_args!("an input at position {position}"), "none");
        self.operator
            .inputs
            .get(position)
            .copied()
            .ok_or_else(missing)
    }

    fn output(&self) -> Result<&'a Tensor<'a>, Error> {
        let name = self
            .operator
            .outputs
            .first()
            .ok_or_else(|| Error::new("an output", "none"))?;
        Ok(self.scope.get(name)?.stored)
    }

    fn output_plane(&self) -> Result<[u32; 2], Error> {
        match self.output()?.shape[..] {
            [_, height, width, _] => Ok([height, width]),
            ref other => Err(Error::new("an output of 4 dimensions", other.len())),
        }
    }

    fn axis(&self) -> Result<usize, Error> {
        let axis = self.operator.attributes.number;
        usize::try_from(axis).map_err(|_| Error::new("an axis", axis))
    }

    /// The attribute in `slot`.
    fn list<const N: usize>(&self, slot: usize, what: &str) -> Result<[u32; N], Error> {
        let list = &self.operator.attributes.lists[slot];
        let wrong = |found: &dyn core::fmt::Debug| {
            Error::new(
                format_args!("{N} {what} that are not negative"),
                format_args!("{found:?}"),
            )
        };
        let numbers = <[i32; N]>::try_from(&list[..]).map_err(|_| wrong(&list.len()))?;
        match numbers.iter().all(|&number| number >= 0) {
            true => Ok(numbers.map(i32::cast_unsigned)),
            false => Err(wrong(&numbers)),
        }
    }

    /// The constant list that is the input at `position`.
    fn numbers(&self, position: usize) -> Result<Vec<i64>, Error> {
        let list = self.scope.shapes.get(self.input(position)?);
        let numbers = list
            .map(|bytes| bytes.as_chunks().0)
            .filter(|numbers| numbers.len() <= MAX_SIZES);
        let wrong = || {
            Error::new(
                format_args!("a constant list of sizes as input {position}"),
                "another input",
            )
        };
        Ok(numbers
            .ok_or_else(wrong)?
            .iter()
            .copied()
            .map(i64::from_le_bytes)
            .collect())
    }

    fn sizes(&self, position: usize) -> Result<Vec<u32>, Error> {
        let size =
            |number| u32::try_from(number).map_err(|_| Error::new("a size or a position", number));
        self.numbers(position)?.into_iter().map(size).collect()
    }
}
