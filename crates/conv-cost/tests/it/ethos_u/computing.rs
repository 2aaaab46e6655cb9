//! The computing operators. Each figure is Vela 5.2.0's for the same model, in `Sram_Only`.

use conv_cost::ethos_u::NetworkEstimate;
use conv_cost::nn_graph::Element::{self, Bool, Int8, Int16, Int32};
use conv_cost::nn_graph::{
    Binary, Builder, Dialect, Graph, Node, Op, Quantization, Reduction, Rescaling, Role, Tensor,
    TensorId, Unary, Window,
};
use conv_cost::{Cache, CostModel};
use npu_config::Accelerator::{self, U55_128, U65_512, U85_256};
use npu_config::ConfigFile;

use super::npu_with;

const MAP: [u32; 4] = [1, 16, 16, 32];
const SETUPS: [(Accelerator, &str); 3] = [
    (U55_128, "Ethos_U55_High_End_Embedded"),
    (U65_512, "Ethos_U65_High_End"),
    (U85_256, "Ethos_U85_SYS_DRAM_Mid"),
];

fn estimate<'a>(
    graph: &'a Graph,
    (accelerator, system): (Accelerator, &str),
) -> NetworkEstimate<'a> {
    let npu = npu_with(accelerator, |options| {
        options.config = vec![ConfigFile::standard()];
        options.system_config = Some(system.into());
        options.memory_mode = Some("Sram_Only".into());
    });
    npu.estimate_graph(graph, &mut Cache::default()).unwrap()
}

/// Vela's `cycles` and `sram` are for the last of the setups, as many as there are figures.
#[track_caller]
fn assert_near<const N: usize>(graph: &Graph, cycles: [u64; N], sram: [u64; N]) {
    for (at, &setup) in SETUPS[SETUPS.len() - N..].iter().enumerate() {
        let found = estimate(graph, setup);
        for (ours, vela) in [(found.cycles.0, cycles[at]), (found.sram.0, sram[at])] {
            assert!(
                ours.abs_diff(vela) <= vela / 10,
                "{}: {ours}, not {vela}",
                setup.0
            );
        }
    }
}

fn map(shape: &[u32], element: Element) -> Tensor {
    Tensor::input("", shape, element)
}

fn quantized(mut tensor: Tensor, scale: f32, zero_point: i64) -> Tensor {
    tensor.quantization = Some(Quantization::new(scale, zero_point));
    tensor
}

fn graph(inputs: &[Tensor], build: impl FnOnce(&mut Builder, &[TensorId])) -> Graph {
    let mut builder = Builder::new();
    let inputs = Vec::from_iter(inputs.iter().map(|it| builder.tensor(it.clone()).unwrap()));
    build(&mut builder, &inputs);
    builder.finish().unwrap()
}

fn single(op: Op, inputs: &[Tensor]) -> Graph {
    graph(inputs, |builder, inputs| {
        _ = builder.add("", op, inputs).unwrap()
    })
}

fn binary(function: Binary, shape: &[u32], element: Element) -> Graph {
    single(
        Op::Binary(function),
        &[map(shape, element), map(shape, element)],
    )
}

fn layer(op: Op, element: Element, channels: u32) -> Graph {
    graph(&[map(&MAP, element)], |builder, inputs| {
        builder.layer(Node::new("", op, inputs), channels).unwrap();
    })
}

fn reduction(kind: Reduction, axes: &[usize], zero_point: i64) -> Graph {
    let (axes, keep_dims) = (axes.to_vec(), true);
    let input = quantized(map(&MAP, Int8), 1.0, zero_point);
    single(
        Op::Reduce {
            kind,
            axes,
            keep_dims,
        },
        &[input],
    )
}

fn sum_along(axis: usize) -> Op {
    Op::Reduce {
        kind: Reduction::Sum,
        axes: vec![axis],
        keep_dims: true,
    }
}

fn convolution(input: Tensor, channels: u32, window: Window) -> Graph {
    graph(&[input], |builder, inputs| {
        builder.conv("", inputs[0], channels, window).unwrap();
    })
}

fn lstm(steps: u32, time_major: bool) -> Graph {
    let shape = if time_major {
        [steps, 2, 40]
    } else {
        [2, steps, 40]
    };
    let mut inputs = vec![map(&shape, Int8)];
    for (shape, element) in [(&[64, 40][..], Int8), (&[64, 64], Int8), (&[64], Int32)] {
        inputs.extend(vec![Tensor::constant("", shape, element); 4]);
    }
    inputs.extend([Int8, Int16].map(|element| Tensor::new(Role::State, "", [2, 64], element)));
    single(Op::Lstm { time_major }, &inputs)
}

#[test]
fn reductions() {
    use Reduction::{Max, Mean, Min, Sum};
    let mean = reduction(Mean, &[1, 2], 0);
    assert_near(&mean, [11_290, 5720, 10_698], [8320, 8320, 8224]);
    assert_near(&reduction(Sum, &[3], 0), [1152, 1184, 688], [8448; 3]);
    assert_near(&reduction(Sum, &[2], -3), [4608, 1752, 5770], [16_384; 3]);
    assert_near(&reduction(Max, &[1, 2], 0), [5092, 2597, 1760], [8704; 3]);
    assert_near(
        &reduction(Min, &[3], 0),
        [45_659, 11_469, 36_203],
        [8448; 3],
    );
    let arg_max = single(Op::ArgMax { axis: 3 }, &[map(&MAP, Int8)]);
    assert_near(&arg_max, [72_826, 19_287, 36_203], [24_576, 24_576, 9216]);
}

#[test]
fn u85_transposes_for_a_sum_in_the_layer_before() {
    let sum = graph(&[map(&[1, 20, 20, 24], Int8)], |builder, inputs| {
        let window = Window::same(3);
        let pooled = builder.add("", Op::MaxPool { window }, inputs).unwrap();
        builder.add("", sum_along(2), &[pooled]).unwrap();
    });
    assert_near(&sum, [28_826, 9874, 20_452], [19_200, 19_200, 24_960]);
}

#[test]
fn the_terms_of_a_32_bit_sum_are_not_in_bricks() {
    let mut builder = Builder::of(Dialect::Tosa);
    let input = builder.tensor(map(&[1, 40, 40, 17], Int8)).unwrap();
    let terms = Tensor::new(Role::Computed, "", [1, 40, 40, 17], Int32);
    let terms = builder.tensor(terms).unwrap();
    let mut rescale = Node::new("", Op::Rescale(Int32), [input]).with_outputs([terms]);
    rescale.rescaling = Some(Rescaling {
        keeps_scale: false,
        rounds_twice: true,
    });
    builder.push(rescale).unwrap();
    builder.add("", sum_along(3), &[terms]).unwrap();
    let sum = builder.finish().unwrap();
    assert_near(&sum, [130_408, 46_004, 32_442], [313_600, 313_600, 136_000]);
}

#[test]
fn a_sum_over_two_axes_is_flagged() {
    let doubt = |axes| {
        let sum = reduction(Reduction::Sum, axes, 0);
        estimate(&sum, SETUPS[0]).layers[0]
            .on_npu
            .as_ref()
            .unwrap()
            .unvalidated
    };
    assert_eq!(doubt(&[1]), None);
    assert!(doubt(&[1, 2]).is_some_and(|why| why.contains("only the first")));
}

#[test]
fn softmaxes_and_tables() {
    let softmax = |element| single(Op::Softmax, &[map(&[1, 4, 64, 64], element)]);
    assert_near(
        &softmax(Int8),
        [196_186, 76_397, 45_760],
        [133_120, 133_120, 132_096],
    );
    assert_near(
        &softmax(Int16),
        [265_178, 93_517, 112_014],
        [99_840, 99_840, 67_584],
    );
    let wide = |function| single(Op::Unary(function), &[map(&MAP, Int16)]);
    assert_near(&wide(Unary::Exp), [19_072, 6416, 11_756], [16_384; 3]);
    assert_near(&wide(Unary::Tanh), [17_024, 4368, 11_756], [16_384; 3]);
}

#[test]
fn elementwise_operators() {
    let squared = binary(Binary::SquaredDifference, &MAP, Int8);
    assert_near(&squared, [72_960, 31_232, 29_484], [98_304, 98_304, 73_728]);
    let shallow = binary(Binary::Add, &[1, 32, 32, 3], Int8);
    assert_near(&shallow, [4608, 1152, 768], [6144; 3]);
    assert_near(&binary(Binary::Div, &MAP, Int32), [270_336], [65_536]);
    assert_near(&binary(Binary::Less, &MAP, Int8), [4096], [24_576]);
    let select = single(Op::Select, &[Bool, Int8, Int8].map(|it| map(&MAP, it)));
    assert_near(&select, [8192], [32_768]);
}

#[test]
fn a_prelu_costs_more_with_slopes_above_1() {
    let prelu = |scale| {
        let slopes = quantized(Tensor::constant("", [1, 1, 32], Int8), scale, 0);
        single(Op::Binary(Binary::Prelu), &[map(&MAP, Int8), slopes])
    };
    assert_near(
        &prelu(1.0 / 256.0),
        [11_264, 3072, 4096],
        [24_576, 24_576, 16_384],
    );
    assert_near(&prelu(1.0 / 32.0), [31_168, 7872, 11_344], [24_576; 3]);
}

#[test]
fn u85_chains_what_follows_a_convolution() {
    let chain = graph(&[Int8; 3].map(|it| map(&MAP, it)), |builder, inputs| {
        let mut made = builder.conv("", inputs[0], 32, Window::same(3)).unwrap();
        made = builder
            .add("", Op::Binary(Binary::Mul), &[made, inputs[1]])
            .unwrap();
        made = builder
            .add("", Op::Unary(Unary::Logistic), &[made])
            .unwrap();
        builder
            .add("", Op::Binary(Binary::Add), &[made, inputs[2]])
            .unwrap();
    });
    assert_near(&chain, [40_276, 12_688, 14_272], [32_768; 3]);
}

#[test]
fn unusual_convolutions() {
    let window = Window::same(3);
    let wide = layer(Op::Conv { window, groups: 1 }, Int16, 32);
    assert_near(&wide, [39_206, 10_544, 21_594], [32_768; 3]);
    let grouped = layer(Op::Conv { window, groups: 2 }, Int8, 32);
    assert_near(&grouped, [14_536, 4816, 7592], [16_384; 3]);
    let multiplied = layer(Op::Depthwise { window }, Int8, 64);
    assert_near(&multiplied, [68_544, 27_312, 189_178], [32_768; 3]);
    let (window, size) = (window.with_stride(2), [32, 32]);
    let transposed = layer(Op::TransposedConv { window, size }, Int8, 32);
    assert_near(&transposed, [75_990, 19_990, 68_328], [40_960; 3]);
    let window = Window::valid(4).with_stride(4);
    let strided = layer(Op::Conv { window, groups: 1 }, Int8, 32);
    assert_near(&strided, [45_216, 23_168, 44_640], [8704; 3]);
}

#[test]
fn u85_256_takes_16_bit_points_32_channels_at_a_time() {
    let points = convolution(map(&[1, 25, 7, 76], Int16), 64, Window::same(1));
    assert_near(&points, [17_360, 6976, 10_094], [49_008; 3]);
}

/// This figure is for `Shared_Sram`.
#[test]
fn a_long_stride_fetches_the_weights_for_each_position() {
    let window = Window::valid(4).with_stride(4);
    let patches = convolution(map(&[1, 224, 224, 3], Int8), 96, window);
    let npu = npu_with(U85_256, |options| {
        options.system_config = Some("Ethos_U85_SYS_DRAM_Mid".into());
        options.memory_mode = Some("Shared_Sram".into());
    });
    let found = npu.estimate_graph(&patches, &mut Cache::default()).unwrap();
    let (ours, vela) = (found.cycles.0, 10_442_128);
    assert!(ours.abs_diff(vela) <= vela / 10, "{ours}, not {vela}");
}

#[test]
fn a_product_of_two_maps() {
    let inputs = [map(&[1, 128, 64], Int8), map(&[1, 64, 32], Int8)];
    let product = single(
        Op::MatMul {
            transposed: [false; 2],
        },
        &inputs,
    );
    assert_near(&product, [266_176, 101_216, 3552], [47_616, 47_616, 14_336]);
}

#[test]
fn lstms() {
    assert_near(
        &lstm(10, false),
        [180_400, 98_712, 143_396],
        [3104, 3104, 2976],
    );
    assert_near(
        &lstm(10, true),
        [99_840, 52_960, 72_880],
        [3744, 3744, 3488],
    );
}

#[test]
fn a_longer_sequence_repeats_the_same_steps() {
    let graphs = [10, 10_000_000].map(|steps| lstm(steps, true));
    let [short, long] = graphs.each_ref().map(|graph| estimate(graph, SETUPS[0]));
    assert_eq!(long.cycles.0 / short.cycles.0, 1_000_000);
    assert_eq!(long.constants, short.constants);
}
