//! From an operator's name and its list of settings to an [`Op`].

use conv_cost::nn_graph::{Error, Op, Opaque, Padding, Reduction, Span, Window};

use super::types::*;

/// `weights` is the shape of the second input, if there is one.
pub(super) fn op(
    name: &str,
    node: &ConvCostNode,
    settings: &[u32],
    weights: &[u32],
) -> Result<Op, Error> {
    let has = |flag: u32| node.flags & flag != 0;
    let window = |kernel| Window {
        kernel,
        stride: node.stride.map(|step| step.max(1)),
        dilation: node.dilation.map(|step| step.max(1)),
        padding: if has(CONV_COST_PADDED) {
            Padding::Same
        } else {
            Padding::Valid
        },
    };
    let filter = || window([1, 2].map(|axis| weights.get(axis).copied().unwrap_or(1)));
    let axes = |axes: &[u32]| Vec::from_iter(axes.iter().map(|&axis| axis as usize));
    Ok(match (name, settings) {
        ("CONV_2D", [] | [_]) => Op::Conv {
            window: filter(),
            groups: settings.first().copied().unwrap_or(1),
        },
        ("DEPTHWISE_CONV_2D", []) => Op::Depthwise { window: filter() },
        ("TRANSPOSE_CONV", &[height, width]) => Op::TransposedConv {
            window: filter(),
            size: [height, width],
        },
        ("FULLY_CONNECTED", []) => Op::FullyConnected {
            keep_dims: has(CONV_COST_KEEP_DIMS),
        },
        ("BATCH_MATMUL", []) => Op::MatMul {
            transposed: [CONV_COST_TRANSPOSE_FIRST, CONV_COST_TRANSPOSE_SECOND].map(has),
        },
        ("UNIDIRECTIONAL_SEQUENCE_LSTM", []) => Op::Lstm {
            time_major: has(CONV_COST_TRANSPOSE_FIRST),
        },
        ("AVERAGE_POOL_2D", &[height, width]) => Op::AveragePool {
            window: window([height, width]),
        },
        ("MAX_POOL_2D", &[height, width]) => Op::MaxPool {
            window: window([height, width]),
        },
        ("QUANTIZE", &[data_type]) => Op::Rescale(element(data_type)?),
        ("CAST", &[data_type]) => Op::Cast(element(data_type)?),
        ("CUSTOM", _) => Op::Opaque(Opaque::Unknown),
        ("SOFTMAX", []) => Op::Softmax,
        ("ARG_MAX", &[axis]) => Op::ArgMax {
            axis: axis as usize,
        },
        ("RESIZE_BILINEAR" | "RESIZE_NEAREST_NEIGHBOR", &[height, width]) => Op::Resize {
            size: [height, width],
            bilinear: name == "RESIZE_BILINEAR",
            align_corners: has(CONV_COST_ALIGN_CORNERS),
            half_pixel: has(CONV_COST_HALF_PIXEL),
        },
        ("PAD" | "MIRROR_PAD", _) if settings.len().is_multiple_of(2) => Op::Pad {
            amounts: settings.as_chunks().0.into(),
            mirror: name == "MIRROR_PAD",
        },
        ("RESHAPE", _) => Op::Reshape {
            shape: settings.into(),
        },
        ("CONCATENATION", &[axis]) => Op::Concat {
            axis: axis as usize,
        },
        ("PACK", &[axis]) => Op::Stack {
            axis: axis as usize,
        },
        ("UNPACK", &[axis]) => Op::Unstack {
            axis: axis as usize,
        },
        ("SPLIT_V", [axis, sizes @ ..]) => Op::Split {
            axis: *axis as usize,
            sizes: sizes.into(),
        },
        ("STRIDED_SLICE", _) if settings.len().is_multiple_of(3) => {
            let span = |&[start, count, step]: &[u32; 3]| Span {
                start,
                count,
                step: step.cast_signed(),
            };
            Op::Slice {
                spans: settings.as_chunks().0.iter().map(span).collect(),
                reshaped: None,
            }
        }
        ("TRANSPOSE", _) => Op::Transpose {
            order: axes(settings),
        },
        ("REVERSE_V2", _) => Op::Reverse {
            axes: axes(settings),
        },
        ("TILE", _) => Op::Tile {
            multiples: settings.into(),
        },
        ("GATHER", &[axis, batch_dims]) => Op::Gather {
            axis: axis as usize,
            batch_dims: batch_dims as usize,
        },
        ("SCATTER_ND", _) => Op::Scatter {
            shape: settings.into(),
        },
        _ => match (name.parse::<Reduction>().ok(), Op::elementwise(name)) {
            (Some(kind), _) => Op::Reduce {
                kind,
                axes: axes(settings),
                keep_dims: has(CONV_COST_KEEP_DIMS),
            },
            (_, Some(op)) if settings.is_empty() => op,
            _ => {
                let found = format_args!("{name:?} with {} settings", settings.len());
                return Err(Error::new(
                    "an operator and settings that the README lists",
                    found,
                ));
            }
        },
    })
}
