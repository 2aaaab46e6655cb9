//! A listed layer's operator, with the settings that its shapes suggest.

use nn_graph::{Error, Op, Opaque, Padding, Reduction, Span, Window};
use plain_text::excerpt;

use super::{ListedLayer, batched};
use crate::prelude::*;

const ORDERS: [[usize; 3]; 6] = [
    [1, 0, 2],
    [0, 2, 1],
    [2, 0, 1],
    [1, 2, 0],
    [2, 1, 0],
    [0, 1, 2],
];

pub(super) fn op(layer: &ListedLayer) -> Result<Op, Error> {
    let (name, input, output) = (
        layer.op.as_str(),
        batched(layer.input),
        batched(layer.output),
    );
    let window = Window {
        kernel: layer.kernel,
        stride: layer.stride,
        dilation: layer.dilation,
        padding: if layer.padded {
            Padding::Same
        } else {
            Padding::Valid
        },
    };
    let size = [output[1], output[2]];
    let sizes = || input.into_iter().zip(output);
    let groups = layer.groups;
    let is_depthwise = name == "DEPTHWISE_CONV_2D" && groups == input[3];
    if groups != 1 && !is_depthwise && (name != "CONV_2D" || groups == 0 || input[3] % groups != 0)
    {
        return Err(Error::new(
            "groups that divide the input channels of a CONV_2D, or else 1",
            groups,
        ));
    }
    Ok(match name {
        "CONV_2D" => Op::Conv { window, groups },
        "DEPTHWISE_CONV_2D" => Op::Depthwise { window },
        "TRANSPOSE_CONV" => Op::TransposedConv { window, size },
        "FULLY_CONNECTED" => Op::FullyConnected { keep_dims: false },
        "AVERAGE_POOL_2D" => Op::AveragePool { window },
        "MAX_POOL_2D" => Op::MaxPool { window },
        "BATCH_MATMUL" => Op::MatMul {
            transposed: [false; 2],
        },
        "UNIDIRECTIONAL_SEQUENCE_LSTM" => Op::Lstm { time_major: false },
        "QUANTIZE" => Op::Rescale(layer.element),
        "CAST" => Op::Cast(layer.element),
        "SOFTMAX" => Op::Softmax,
        "ARG_MAX" => Op::ArgMax { axis: 3 },
        "RESIZE_BILINEAR" | "RESIZE_NEAREST_NEIGHBOR" => Op::Resize {
            size,
            bilinear: name == "RESIZE_BILINEAR",
            align_corners: false,
            half_pixel: false,
        },
        "PAD" | "PADV2" | "MIRROR_PAD" => {
            let added = sizes().map(|(from, to)| to.saturating_sub(from));
            Op::Pad {
                amounts: added.map(|all| [all / 2, all.div_ceil(2)]).collect(),
                mirror: name == "MIRROR_PAD",
            }
        }
        "RESHAPE" | "SQUEEZE" | "EXPAND_DIMS" => Op::Reshape {
            shape: output.into(),
        },
        "CONCATENATION" | "PACK" => Op::Concat {
            axis: sizes().position(|(from, to)| from != to).unwrap_or(3),
        },
        "SLICE" | "STRIDED_SLICE" | "SPLIT" | "SPLIT_V" | "UNPACK" => {
            let part = aligned(layer, |from, to| to <= from);
            Op::Slice {
                spans: part.map(|count| Span::run(0, count)).into(),
                reshaped: (part != output).then(|| output.into()),
            }
        }
        "TRANSPOSE" => {
            let gives = |order: &[usize; 3]| order.map(|axis| layer.input[axis]) == layer.output;
            let [a, b, c] = ORDERS.into_iter().find(gives).unwrap_or([0, 1, 2]);
            Op::Transpose {
                order: vec![0, a + 1, b + 1, c + 1],
            }
        }
        "REVERSE_V2" => Op::Reverse { axes: vec![2] },
        "TILE" => Op::Tile {
            multiples: sizes().map(|(from, to)| to / from.max(1)).collect(),
        },
        "GATHER" => Op::Gather {
            axis: 0,
            batch_dims: 0,
        },
        "SCATTER_ND" => Op::Scatter {
            shape: output.into(),
        },
        "READ_VARIABLE" => Op::ReadVariable,
        "ASSIGN_VARIABLE" => Op::AssignVariable,
        _ if !tflite_graph::is_builtin(name) => {
            let expected = "the name of a TensorFlow Lite operator, such as CONV_2D";
            return Err(Error::new(expected, excerpt(name)));
        }
        _ => match name.parse::<Reduction>() {
            Ok(kind) => {
                let kept = aligned(layer, |from, to| to == from || to == 1);
                let axes = (1..4).filter(|&axis| kept[axis] != input[axis]).collect();
                Op::Reduce {
                    kind,
                    axes,
                    keep_dims: true,
                }
            }
            Err(_) => Op::elementwise(name).unwrap_or(Op::Opaque(Opaque::Unknown)),
        },
    })
}

/// The output, with the axes that the layer dropped put back so that each size `suits` the input's.
fn aligned(layer: &ListedLayer, suits: fn(u32, u32) -> bool) -> [u32; 4] {
    let candidates = match layer.output {
        [1, 1, c] => [[1, 1, c], [1, c, 1], [c, 1, 1]],
        [1, b, c] => [[1, b, c], [b, 1, c], [b, c, 1]],
        whole => [whole; 3],
    };
    let fits = |shape: &[u32; 3]| {
        layer
            .input
            .iter()
            .zip(shape)
            .all(|(&from, &to)| suits(from, to))
    };
    batched(candidates.into_iter().find(fits).unwrap_or(layer.output))
}
