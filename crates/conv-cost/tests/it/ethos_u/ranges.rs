//! Networks on which Vela's choices are hard to foretell. Each figure is Vela 5.2.0's for the same
//! network, with normally distributed weights of 7 bits' entropy.

use conv_cost::ethos_u::{BlockCache, EthosU, Network, NetworkEstimate};
use conv_cost::nn_graph::Element::{Int8, Int16, Int32};
use conv_cost::nn_graph::{Binary, Builder, Op, Role, Tensor, TensorId, Window};
use npu_config::Accelerator::{
    self, U55_128, U55_256, U65_256, U85_128, U85_256, U85_1024, U85_2048,
};
use npu_config::ConfigFile;
use npu_config::Optimise::{self, Performance, Size};

use super::{is_near, npu_with};

const ROOMY: u64 = 1 << 30;
const SHARED: &str = "Shared_Sram";
const DEDICATED: &str = "Dedicated_Sram_384KB";

fn npu(
    accelerator: Accelerator,
    system: &str,
    mode: &str,
    optimise: Optimise,
    size: u64,
) -> EthosU {
    npu_with(accelerator, |options| {
        options.config = vec![ConfigFile::standard()];
        options.system_config = Some(format!("Ethos_{system}"));
        options.memory_mode = Some(mode.into());
        (options.optimise, options.arena_cache_size) = (Some(optimise), Some(size.into()));
    })
}

fn network(input: &[u32], build: impl FnOnce(&mut Builder, TensorId)) -> Network {
    let mut builder = Builder::new();
    let input = builder.tensor(Tensor::input("", input, Int8)).unwrap();
    build(&mut builder, input);
    Network::new(builder.finish().unwrap()).unwrap()
}

/// The channels of a convolution, or 0 for a depthwise one, its kernel and its stride.
type Conv = (u32, [u32; 2], u32);

fn convolve(builder: &mut Builder, input: TensorId, layers: &[Conv]) -> TensorId {
    layers
        .iter()
        .fold(input, |map, &(channels, kernel, stride)| {
            let window = Window {
                kernel,
                ..Window::same(1).with_stride(stride)
            };
            match channels {
                0 => builder.depthwise("", map, window).unwrap(),
                _ => builder.conv("", map, channels, window).unwrap(),
            }
        })
}

fn chain(input: &[u32], layers: &[Conv]) -> Network {
    network(input, |builder, map| _ = convolve(builder, map, layers))
}

fn perceptron(inputs: u32, units: &[u32]) -> Network {
    network(&[1, inputs], |builder, map| {
        let dense = |map, &units| builder.dense("", map, units).unwrap();
        units.iter().fold(map, dense);
    })
}

fn estimate<'a>(npu: &EthosU, network: &'a Network) -> NetworkEstimate<'a> {
    npu.estimate_network(network, &mut BlockCache::default())
}

/// The range holds `vela`, and its top is less than twice that.
#[track_caller]
fn assert_covers([low, high]: [u64; 2], vela: u64) {
    assert!(
        low <= vela && (vela..2 * vela).contains(&high),
        "{low} to {high}, for {vela}"
    );
}

#[track_caller]
fn assert_covers_cycles(npu: &EthosU, network: &Network, vela: u64) {
    assert_covers(estimate(npu, network).cycles_range.map(|it| it.0), vela);
}

#[test]
fn one_row_of_a_matrix_product_may_get_a_buffer_in_a_shared_arena() {
    let network = perceptron(512, &[128, 128, 16, 128, 512]);
    let npu = npu(U85_1024, "U85_SYS_DRAM_Low", SHARED, Performance, ROOMY);
    assert_covers(estimate(&npu, &network).sram_range.map(|it| it.0), 4624);
}

#[test]
fn decoders_that_get_only_padding_store_a_bit_for_each_zero() {
    let npu = npu(U85_2048, "U85_SYS_Flash_Low", SHARED, Performance, ROOMY);
    for (network, vela) in [
        (perceptron(1, &[12, 12, 1]), 4112),
        (perceptron(4, &[16, 2]), 2688),
    ] {
        let ours = estimate(&npu, &network).cycles.0;
        assert!(ours.abs_diff(vela) <= vela / 10, "{ours}, not {vela}");
    }
}

#[test]
fn a_cascade_below_the_peak_may_lose_its_weight_buffers() {
    let network = network(&[1, 1, 4800, 16], |builder, input| {
        let map = builder.add("", Op::Rescale(Int8), &[input]).unwrap();
        let shape = vec![1, 160, 160, 3];
        let map = builder.add("", Op::Reshape { shape }, &[map]).unwrap();
        convolve(builder, map, &[16, 32, 64].map(|it| (it, [3, 3], 2)));
    });
    let npu = npu(U55_128, "U55_Deep_Embedded", SHARED, Size, ROOMY);
    assert_covers_cycles(&npu, &network, 915_173);
}

#[test]
fn weights_that_are_too_large_for_a_cache_may_push_its_maps_out() {
    let point = |channels| (channels, [1, 1], 1);
    let filter = |rows| (0, [rows, 1], 1);
    let wide = point(128);
    let layers = [wide, filter(5), wide, filter(9), wide, filter(9), point(32)];
    let npu = npu(U65_256, "U65_High_End", DEDICATED, Performance, 16_300);
    assert_covers_cycles(&npu, &chain(&[1, 24, 1, 40], &layers), 52_296);
}

#[test]
fn maps_that_fit_only_without_their_weights_may_be_cascaded_in_thin_stripes() {
    let layers = [(96, [1, 1], 1), (0, [9, 1], 2), (32, [1, 1], 1)];
    let npu = npu(U55_256, "U55_Deep_Embedded", SHARED, Performance, 6900);
    assert_covers_cycles(&npu, &chain(&[1, 48, 1, 32], &layers), 275_616);
}

#[test]
fn a_slice_of_weights_may_be_thinner_than_a_micro_block() {
    let layers = [(0, [3, 3], 1), (64, [1, 1], 1)].repeat(4);
    let npu = npu(U85_2048, "U85_SYS_Flash_High", SHARED, Performance, ROOMY);
    assert_covers_cycles(&npu, &chain(&[1, 24, 20, 16], &layers), 39_460);
}

#[test]
fn size_does_without_sparsity_that_pads_a_kernel() {
    let network = chain(&[1, 40, 12, 1], &[(32, [5, 5], 1)]);
    for (optimise, vela) in [(Performance, 14_121), (Size, 27_646)] {
        let npu = npu(U85_128, "U85_SYS_Flash_High", "Sram_Only", optimise, ROOMY);
        let ours = estimate(&npu, &network).cycles.0;
        assert!(is_near(ours, vela), "{optimise}: {ours}");
    }
}

#[test]
fn a_layer_with_a_chained_sum_joins_no_cascade() {
    let network = network(&[1, 96, 1, 40], |builder, input| {
        let stem = convolve(builder, input, &[(64, [3, 1], 1)]);
        let shortcut = convolve(builder, stem, &[(64, [1, 1], 2)]);
        let block = [(192, [1, 1], 1), (0, [9, 1], 2), (64, [1, 1], 1)];
        let terms = [convolve(builder, stem, &block), shortcut];
        let sum = builder.add("", Op::Binary(Binary::Add), &terms).unwrap();
        convolve(builder, sum, &[(16, [1, 1], 1)]);
    });
    // Only U85 chains the sum to the layer before.
    for (accelerator, system, vela) in [
        (U85_256, "U85_SYS_Flash_High", 21_888),
        (U55_256, "U55_Deep_Embedded", 13_952),
    ] {
        let npu = npu(accelerator, system, "Sram_Only", Size, ROOMY);
        let ours = estimate(&npu, &network).sram.0;
        assert!(is_near(ours, vela), "{accelerator}: {ours}");
    }
}

#[test]
fn dram_may_have_to_hold_the_maps_of_a_cascade() {
    let (filter, point) = ((0, [3, 3], 1), (172, [1, 1], 1));
    let layers = [
        (172, [3, 3], 2),
        filter,
        point,
        filter,
        point,
        (16, [1, 1], 2),
    ];
    let network = chain(&[1, 60, 40, 1], &layers);
    let npu = npu(
        U85_1024,
        "U85_SYS_DRAM_High",
        DEDICATED,
        Performance,
        115_000,
    );
    let ours = estimate(&npu, &network);
    // Vela's figure has the constants in it.
    assert_covers(ours.dram_range.map(|it| it.0 + ours.constants.0), 289_360);
}

#[test]
fn the_file_may_have_commands_for_each_slice_in_each_step_of_an_lstm() {
    let network = network(&[1, 20, 32], |builder, input| {
        let constants = [(&[24, 32][..], Int8), (&[24, 24], Int8), (&[24], Int32)];
        let constants = constants.map(|(shape, it)| vec![Tensor::constant("", shape, it); 4]);
        let states = [Int8, Int16].map(|it| Tensor::new(Role::State, "", [1, 24], it));
        let mut inputs = vec![input];
        for tensor in constants.into_iter().flatten().chain(states) {
            inputs.push(builder.tensor(tensor).unwrap());
        }
        let op = Op::Lstm { time_major: false };
        builder.add("", op, &inputs).unwrap();
    });
    for (size, vela) in [(1400, 111_104), (393_216, 116_384)] {
        let npu = npu(U85_256, "U85_SYS_DRAM_Mid", DEDICATED, Performance, size);
        let (_, file) = npu.estimate_compiled(&network, &mut BlockCache::default());
        assert_covers(file.range.map(|it| it.0), vela);
    }
}
