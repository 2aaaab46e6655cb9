//! A graph on the models that know only layers.

use conv_cost::ipu::{Chip, Ipu};
use conv_cost::nn_graph::{Binary, Builder, Element, Graph, Node, NodeId, Op, Tensor, Window};
use conv_cost::{
    Axis, Bytes, Cache, CostModel, Cycles, DataType, ErrorKind, Layer, Roofline, Target,
};

fn graph(element: Element) -> Graph {
    let mut builder = Builder::new();
    let image = builder
        .tensor(Tensor::input("image", [2, 8, 8, 16], element))
        .unwrap();
    let stem = builder
        .conv("stem", image, 32, Window::same(3).with_stride(2))
        .unwrap();
    let sum = builder
        .add("sum", Op::Binary(Binary::Add), &[stem, stem])
        .unwrap();
    let up = Op::TransposedConv {
        window: Window::same(2).with_stride(2),
        size: [8, 8],
    };
    let up = builder.layer(Node::new("up", up, [sum]), 8).unwrap();
    builder
        .add(
            "product",
            Op::MatMul {
                transposed: [false, true],
            },
            &[up, up],
        )
        .unwrap();
    builder.finish().unwrap()
}

#[test]
fn the_roofline_bounds_each_node() {
    let graph = graph(Element::Int8);
    let found = Roofline::new(64, 4.0)
        .unwrap()
        .estimate_graph(&graph, &mut Cache::default())
        .unwrap();
    let cycles = Vec::from_iter(
        found
            .layers
            .iter()
            .map(|it| it.on_npu.as_ref().unwrap().cycles.0),
    );
    // The first is bound by its MACs, and the others by the bytes of their tensors.
    let expected = [
        1024 * 144 / 64,
        3 * 1024 / 4,
        (3 * 1024 + 32) / 4,
        3 * 1024 / 4,
    ];
    assert_eq!(cycles, expected);
    assert_eq!(
        found.cycles_range,
        [Cycles(expected.iter().sum()), Cycles(u64::MAX)]
    );
    assert_eq!(found.constants, Bytes(32 * 144 + 128 + 1024 + 32));
    let stem = &found.layers[0];
    assert_eq!(
        (stem.name, stem.op, stem.output_shape),
        ("stem", "CONV_2D", Some(&[2, 4, 4, 32][..]))
    );
}

#[test]
fn the_ipu_costs_the_nodes_that_are_layers() {
    let (graph, mut cache) = (graph(Element::Float16), Cache::default());
    let halved = Axis::new(8, 3).with_stride(2).with_padding(0, 1);
    let mut doubled = Axis::new(4, 2).with_padding(1, 1);
    doubled.input_dilation = 2;
    let layers = [
        (
            0,
            Layer::convolution(DataType::Half, 16, 32, &[halved; 2]).batch(2),
        ),
        (
            2,
            Layer::convolution(DataType::Half, 32, 8, &[doubled; 2]).batch(2),
        ),
        (3, Layer::matmul(DataType::Half, 8, 8, 8).groups(16)),
    ];
    // One cache must not give the second chip the results of the first.
    for tiles in [8, 64] {
        let ipu = Ipu::new(Chip::Mk2).with_tiles(tiles).unwrap();
        let found = ipu.estimate_graph(&graph, &mut cache).unwrap();
        for (node, layer) in layers {
            assert_eq!(
                found.layers[node].on_npu,
                Ok(ipu.estimate(&layer.build().unwrap()).unwrap())
            );
        }
        assert_eq!(
            Vec::from_iter(found.on_cpu()),
            [(1, "this target has no model of it")]
        );
    }
}

#[test]
fn a_layer_that_the_hardware_cannot_run_is_named() {
    let error = Ipu::new(Chip::Mk2)
        .estimate_graph(&graph(Element::Int8), &mut Cache::default())
        .map(drop)
        .unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Unsupported(_)));
    assert_eq!(error.node(), Some(NodeId(0)));
    assert!(
        error
            .to_string()
            .starts_with("operator 0 (CONV_2D `stem`): not supported"),
        "{error}"
    );
}

#[test]
fn each_target_is_found_by_its_name_and_all_but_the_roofline_have_defaults() {
    for target in Target::all() {
        assert_eq!(target.name().to_uppercase().parse(), Ok(target));
        assert_eq!(target.model().is_ok(), target != Target::Roofline);
    }
    let error = "tpu".parse::<Target>().unwrap_err().to_string();
    assert!(
        error.ends_with("ipu1, ipu2, ipu21, roofline, found `tpu`"),
        "{error}"
    );
}
