//! Each operator as TensorFlow Lite's schema has it.

use anyhow::{Result, bail};
use nn_graph::{Binary, Graph, Node, Op, Padding, Reduction, TensorId, Unary, Window};

use super::table::Field::{self, Byte, Word};

pub(super) enum Operand {
    Tensor(TensorId),
    /// A setting that the schema has as an input.
    Numbers {
        shape: Vec<u32>,
        values: Vec<u32>,
    },
}

pub(super) struct Operator {
    pub(super) code: u8,
    pub(super) inputs: Vec<Operand>,
    /// Which table `options` are the fields of, or 0 for none.
    pub(super) options_tag: u8,
    pub(super) options: Vec<Field>,
}

impl Operator {
    /// `node` has one of the operators that `accelkit.Graph` adds.
    pub(super) fn of(graph: &Graph, node: &Node) -> Result<Self> {
        let relu = Byte(node.activation.is_some().into());
        let flag = |on: bool| Byte(on.into());
        let (code, options_tag, options) = match &node.op {
            Op::Conv { window, .. } => (3, 1, filter(window, &[relu])),
            Op::Depthwise { window } => {
                let [inputs, outputs] = [0, 1].map(|at| graph[node.inputs[at]].shape[3]);
                (4, 2, filter(window, &[Word(outputs / inputs), relu]))
            }
            Op::TransposedConv { window, .. } => (67, 49, [&steps(window)[..], &[relu]].concat()),
            Op::FullyConnected { keep_dims } => (9, 8, vec![relu, Byte(0), flag(*keep_dims)]),
            Op::MatMul { transposed } => (126, 101, transposed.map(flag).into()),
            Op::AveragePool { window } => (1, 5, pool(window, relu)),
            Op::MaxPool { window } => (17, 5, pool(window, relu)),
            Op::Unary(Unary::Clamp) => (19, 0, vec![]),
            Op::Unary(Unary::Logistic) => (14, 0, vec![]),
            Op::Unary(Unary::Tanh) => (28, 0, vec![]),
            Op::Unary(Unary::HardSwish) => (117, 0, vec![]),
            Op::Unary(Unary::LeakyRelu { alpha }) => (98, 75, vec![Word(alpha.to_bits())]),
            Op::Binary(Binary::Add) => (0, 11, vec![relu]),
            Op::Binary(Binary::Sub) => (41, 28, vec![relu]),
            Op::Binary(Binary::Mul) => (18, 21, vec![relu]),
            Op::Softmax => (25, 9, vec![Word(1_f32.to_bits())]),
            Op::Reduce {
                kind: Reduction::Mean,
                keep_dims,
                ..
            } => (40, 27, vec![flag(*keep_dims)]),
            Op::Resize {
                bilinear,
                align_corners,
                half_pixel,
                ..
            } => {
                let flags = [flag(*align_corners), flag(*half_pixel)];
                match bilinear {
                    true => (23, 15, [[Word(0); 2], flags].concat()),
                    false => (97, 74, flags.into()),
                }
            }
            Op::Pad { mirror: false, .. } => (34, 22, vec![]),
            Op::Reshape { .. } => (22, 0, vec![]),
            Op::Concat { axis } => (2, 10, vec![Word(*axis as u32)]),
            Op::Transpose { .. } => (39, 26, vec![]),
            other => bail!("expected an operator of Graph, found {}", other.name()),
        };
        Ok(Self {
            code,
            inputs: inputs(graph, node),
            options_tag,
            options,
        })
    }
}

fn inputs(graph: &Graph, node: &Node) -> Vec<Operand> {
    let list = |values: &[u32]| Operand::Numbers {
        shape: vec![values.len() as u32],
        values: values.into(),
    };
    let mut inputs = Vec::from_iter(node.inputs.iter().copied().map(Operand::Tensor));
    match &node.op {
        Op::TransposedConv { .. } => {
            inputs.swap(0, 1);
            inputs.insert(0, list(&graph[node.outputs[0]].shape));
        }
        Op::Reduce { axes, .. } | Op::Transpose { order: axes } => {
            inputs.push(list(&Vec::from_iter(axes.iter().map(|&it| it as u32))));
        }
        Op::Resize { size, .. } => inputs.push(list(size)),
        Op::Reshape { shape } => inputs.push(list(shape)),
        Op::Pad { amounts, .. } => inputs.push(Operand::Numbers {
            shape: vec![amounts.len() as u32, 2],
            values: amounts.concat(),
        }),
        _ => {}
    }
    inputs
}

/// The schema has width before height.
fn pair([height, width]: [u32; 2]) -> [Field; 2] {
    [Word(width), Word(height)]
}

fn steps(window: &Window) -> [Field; 3] {
    let [width, height] = pair(window.stride);
    let padding = Byte((window.padding == Padding::Valid).into());
    [padding, width, height]
}

fn filter(window: &Window, between: &[Field]) -> Vec<Field> {
    [&steps(window), between, &pair(window.dilation)].concat()
}

fn pool(window: &Window, relu: Field) -> Vec<Field> {
    [&steps(window)[..], &pair(window.kernel), &[relu]].concat()
}
