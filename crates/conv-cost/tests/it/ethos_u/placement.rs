//! Which nodes are on the CPU. Each case is one that Vela 5.2.0 places so.

use conv_cost::ethos_u::Network;
use conv_cost::nn_graph::{
    Builder, Dialect, Element, Graph, Node, NodeId, Op, Opaque, Role, Span, Tensor, TensorId,
    Unary, Window,
};
use conv_cost::{Cache, CostModel};
use npu_config::Accelerator::{self, U55_128, U85_256};

use super::npu;

const MAP: [u32; 4] = [1, 12, 12, 16];

fn graph(build: impl FnOnce(&mut Builder, TensorId)) -> Graph {
    graph_of(
        Dialect::TensorFlowLite,
        Tensor::input("", MAP, Element::Int8),
        build,
    )
}

fn graph_of(dialect: Dialect, input: Tensor, build: impl FnOnce(&mut Builder, TensorId)) -> Graph {
    let mut builder = Builder::of(dialect);
    let input = builder.tensor(input).unwrap();
    build(&mut builder, input);
    builder.finish().unwrap()
}

fn on_cpu(accelerator: Accelerator, graph: &Graph) -> Vec<(usize, &'static str)> {
    npu(accelerator)
        .estimate_graph(graph, &mut Cache::default())
        .unwrap()
        .on_cpu()
        .collect()
}

fn cycles(graph: &Graph) -> u64 {
    npu(U55_128)
        .estimate_graph(graph, &mut Cache::default())
        .unwrap()
        .cycles
        .0
}

#[test]
fn only_the_batch_may_be_dynamic() {
    for (axis, expected) in [(0, vec![]), (2, vec![(0, "its shape is not constant")])] {
        let mut input = Tensor::input("", MAP, Element::Int8);
        input.dynamic_axes.push(axis);
        let graph = graph_of(Dialect::default(), input, |builder, map| {
            builder.conv("", map, 8, Window::same(1)).unwrap();
        });
        assert_eq!(on_cpu(U85_256, &graph), expected);
    }
}

#[test]
fn a_slice_may_skip_rows_and_columns_but_not_channels_and_not_go_back() {
    let sliced = |axis: usize, start, step| {
        graph(|builder, map| {
            let mut spans = MAP.map(|count| Span {
                start: 0,
                count,
                step: 1,
            });
            spans[axis] = Span {
                start,
                count: 4,
                step,
            };
            builder
                .add(
                    "",
                    Op::Slice {
                        spans: spans.into(),
                        reshaped: None,
                    },
                    &[map],
                )
                .unwrap();
        })
    };
    assert_eq!(on_cpu(U55_128, &sliced(1, 0, 2)), []);
    assert_eq!(
        on_cpu(U55_128, &sliced(3, 0, 2)),
        [(0, "it has a stride on an axis other than height or width")]
    );
    assert_eq!(
        on_cpu(U85_256, &sliced(2, 9, -1)),
        [(0, "its stride is negative")]
    );
}

#[test]
fn the_arithmetic_of_a_declared_shape_is_folded_away() {
    let flattened = |is_dynamic: bool| {
        graph(|builder, map| {
            let sizes = builder.add("", Op::Shape, &[map]).unwrap();
            let mut flat = Tensor::new(Role::Computed, "", [1, 2304], Element::Int8);
            flat.dynamic_axes.extend(is_dynamic.then_some(1));
            let mut reshape = Node::new(
                "",
                Op::Reshape {
                    shape: vec![1, 2304],
                },
                [map],
            );
            reshape.parameters.push(sizes);
            let flat = builder.tensor(flat).unwrap();
            builder.push(reshape.with_outputs([flat])).unwrap();
        })
    };
    assert_eq!(on_cpu(U55_128, &flattened(false)), []);
    assert_eq!(
        on_cpu(U55_128, &flattened(true)),
        [(0, "no Ethos-U runs it"), (1, "its shape is not constant")]
    );
}

#[test]
fn a_convolution_between_a_pair_of_batch_moves_is_a_dilated_one() {
    let paired = |clamps: bool| {
        graph(|builder, map| {
            let spread = Op::SpaceToBatch {
                block: vec![2, 2],
                padding: vec![[2, 2]; 2],
            };
            let spread = builder.add("", spread, &[map]).unwrap();
            let conv = Node::new(
                "",
                Op::Conv {
                    window: Window::valid(3),
                    groups: 1,
                },
                [spread],
            );
            let made = builder
                .layer(if clamps { conv.clamped() } else { conv }, 8)
                .unwrap();
            builder
                .add(
                    "",
                    Op::BatchToSpace {
                        block: vec![2, 2],
                        crops: vec![[0, 0]; 2],
                    },
                    &[made],
                )
                .unwrap();
        })
    };
    let dilated = graph(|builder, map| {
        builder
            .conv(
                "",
                map,
                8,
                Window {
                    dilation: [2, 2],
                    ..Window::same(3)
                },
            )
            .unwrap();
    });
    assert_eq!(on_cpu(U55_128, &paired(false)), []);
    assert_eq!(cycles(&paired(false)), cycles(&dilated));
    assert_eq!(on_cpu(U55_128, &paired(true)).len(), 2);
}

#[test]
fn a_variable_is_on_the_npu_only_with_u85() {
    let graph = graph(|builder, map| {
        let handle = builder
            .add("", Op::VariableHandle { name: "v".into() }, &[])
            .unwrap();
        let value = builder.add("", Op::Unary(Unary::Tanh), &[map]).unwrap();
        builder
            .push(Node::new("", Op::AssignVariable, [handle, value]))
            .unwrap();
    });
    assert_eq!(on_cpu(U85_256, &graph), []);
    assert_eq!(
        on_cpu(U55_128, &graph),
        [
            (0, "the CPU uses its variable"),
            (2, "only Ethos-U85 runs it")
        ]
    );
}

fn tosa(build: impl FnOnce(&mut Builder, TensorId)) -> Graph {
    graph_of(Dialect::Tosa, Tensor::input("", MAP, Element::Int8), build)
}

#[test]
fn tosa_rescales_and_clamps_are_part_of_the_convolution() {
    let conv = Op::Conv {
        window: Window::same(3),
        groups: 1,
    };
    let spelt_out = tosa(|builder, map| {
        let weights = builder
            .tensor(Tensor::constant("", [16, 3, 3, 16], Element::Int8))
            .unwrap();
        let sums = builder
            .tensor(Tensor::new(Role::Computed, "", MAP, Element::Int32))
            .unwrap();
        builder
            .push(Node::new("", conv.clone(), [map, weights]).with_outputs([sums]))
            .unwrap();
        let narrow = builder
            .add("", Op::Rescale(Element::Int8), &[sums])
            .unwrap();
        builder.add("", Op::Unary(Unary::Clamp), &[narrow]).unwrap();
    });
    let fused = graph(|builder, map| {
        builder
            .layer(Node::new("", conv.clone(), [map]).clamped(), 16)
            .unwrap();
    });
    assert_eq!(cycles(&spelt_out), cycles(&fused));
}

#[test]
fn tosa_has_no_cpu_to_fall_back_on() {
    let selecting = tosa(|builder, map| {
        builder.add("pick", Op::Select, &[map, map, map]).unwrap();
    });
    let error = npu(U55_128)
        .estimate_graph(&selecting, &mut Cache::default())
        .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("(SELECT_V2 `pick`): not supported: only Ethos-U85 runs it"),
        "{error}"
    );
    let network = Network::new(selecting).unwrap();
    assert_eq!(npu(U55_128).accepts(&network), Err(error));
    assert_eq!(npu(U85_256).accepts(&network), Ok(()));
}

#[test]
fn an_operator_with_no_model_is_an_error_that_names_it() {
    let graph = tosa(|builder, map| {
        let mut node = Node::new("", Op::Opaque(Opaque::Unknown), [map]);
        node.op_name = "CONV3D".into();
        builder.push(node).unwrap();
    });
    let error = Network::new(graph).unwrap_err();
    assert_eq!(error.node(), Some(NodeId(0)));
    assert_eq!(
        error.to_string(),
        "operator 0 (CONV3D): not supported: there is no model of it on Ethos-U"
    );
}

#[test]
fn a_stride_above_3_is_on_the_npu_but_flagged() {
    for (stride, is_flagged) in [(3, false), (4, true)] {
        let graph = graph(|builder, map| {
            builder
                .conv("", map, 8, Window::valid(stride).with_stride(stride))
                .unwrap();
        });
        let found = npu(U85_256)
            .estimate_graph(&graph, &mut Cache::default())
            .unwrap();
        assert_eq!(
            (found.on_cpu().count(), found.unvalidated.is_some()),
            (0, is_flagged)
        );
    }
}
