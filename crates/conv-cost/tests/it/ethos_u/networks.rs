use conv_cost::ethos_u::{BlockCache, EthosU, ListedLayer, Network, NetworkEstimate};
use conv_cost::{Bytes, Cycles};
use npu_config::Accelerator::{self, U55_128, U85_256};
use proptest::prelude::*;

use super::{all_npus, is_near, npu, npu_with};

const MAP: [u32; 3] = [12, 12, 32];
const MAP_BYTES: u64 = 12 * 12 * 32;

/// `middle` between two convolutions of one point.
fn between_convolutions(middle: &[ListedLayer]) -> Network {
    let [height, width, _] = middle[middle.len() - 1].output;
    let mut first = ListedLayer::new("CONV_2D", [12, 12, 16], MAP);
    let mut last = ListedLayer::new(
        "CONV_2D",
        middle[middle.len() - 1].output,
        [height, width, 16],
    );
    (first.is_first, last.is_last) = (true, true);
    Network::from_listing(&[&[first], middle, &[last]].concat()).expect("valid layers")
}

fn estimate<'a>(npu: &EthosU, network: &'a Network) -> NetworkEstimate<'a> {
    npu.estimate_network(network, &mut BlockCache::default())
}

fn cycles(network: &NetworkEstimate<'_>, layer: usize) -> u64 {
    network.layers[layer]
        .on_npu
        .as_ref()
        .expect("a layer on the NPU")
        .cycles
        .0
}

#[test]
fn a_u85_with_one_decoder_stores_padding_uncompressed_in_sram() {
    let mut conv = ListedLayer::new("CONV_2D", [49, 10, 1], [49, 10, 64]);
    (conv.kernel, conv.padded) = ([10, 4], true);
    (conv.is_first, conv.is_last) = (true, true);
    let network = Network::from_listing(&[conv]).unwrap();
    let npu = npu_with(U85_256, |options| {
        options.system_config = Some("Ethos_U85_SYS_DRAM_Low".into());
        options.memory_mode = Some("Sram_Only".into());
    });
    // Vela 5.2.0's size for these 2,560 weights.
    let ours = estimate(&npu, &network).constants.0;
    assert!(is_near(ours, 51_872), "{ours}");
}

#[test]
fn other_operators_cost_what_vela_says() {
    let same = |op| ListedLayer::new(op, MAP, MAP);
    let resize = |op, side| ListedLayer::new(op, MAP, [side, side, 32]);
    let mut pool = same("MAX_POOL_2D");
    (pool.kernel, pool.padded) = ([3, 3], true);
    // Vela 5.2.0's cycles for the last of each list, on U55-128 and on U85-256.
    for (middle, vela) in [
        (vec![same("QUANTIZE")], [5056, 3088]),
        (vec![same("LOGISTIC")], [0, 0]),
        (vec![same("LOGISTIC"), same("TANH")], [5056, 3088]),
        (vec![pool, same("ADD")], [6912, 0]),
        (vec![resize("RESIZE_NEAREST_NEIGHBOR", 24)], [19836, 4608]),
        (
            vec![resize("RESIZE_BILINEAR", 48)],
            [19836 + 297_520, 18432],
        ),
        (
            vec![
                ListedLayer::new("PAD", MAP, [14, 14, 32]),
                ListedLayer::new("RESHAPE", [14, 14, 32], [7, 28, 32]),
            ],
            [0, 0],
        ),
    ] {
        let network = between_convolutions(&middle);
        let u85 = npu_with(U85_256, |options| {
            options.system_config = Some("Ethos_U85_SYS_Flash_High".into());
            options.memory_mode = Some("Shared_Sram".into());
        });
        for (npu, vela) in [npu(U55_128), u85].iter().zip(vela) {
            let ours = cycles(&estimate(npu, &network), middle.len());
            assert!(is_near(ours, vela), "{middle:?}: {ours}, not {vela}");
        }
    }
}

#[test]
fn the_peak_is_the_maps_that_are_alive_together() {
    let network = between_convolutions(&[ListedLayer::new(
        "RESIZE_NEAREST_NEIGHBOR",
        MAP,
        [24, 24, 32],
    )]);
    let unbuffered = npu_with(U55_128, |options| {
        options.memory_mode = Some("Sram_Only".into())
    });
    let estimate = estimate(&unbuffered, &network);
    assert_eq!(
        (estimate.sram, estimate.peak_layer),
        (Bytes(24 * 24 * (32 + 16)), 2)
    );
    assert_eq!(
        estimate.layers[1].on_npu.as_ref().unwrap().memory,
        Bytes(5 * MAP_BYTES)
    );
    assert_eq!(
        estimate.cycles,
        Cycles((0..3).map(|layer| cycles(&estimate, layer)).sum())
    );
}

#[test]
fn operators_on_the_cpu_are_named_with_the_reason() {
    let network = between_convolutions(&[
        ListedLayer::new("L2_NORMALIZATION", MAP, MAP),
        ListedLayer::new("RESIZE_NEAREST_NEIGHBOR", MAP, [36, 36, 32]),
    ]);
    let reasons = |accelerator| {
        let layers = estimate(&npu(accelerator), &network).layers;
        layers
            .into_iter()
            .map(|layer| layer.on_npu.err())
            .collect::<Vec<_>>()
    };
    let (never, factor) = (
        Some("no Ethos-U runs it"),
        Some("the NPU cannot resize by this factor"),
    );
    assert_eq!(reasons(U55_128), [None, never, factor, None]);
    assert_eq!(reasons(U85_256), [None, never, None, None]);
}

#[test]
fn an_impossible_layer_is_refused_with_its_position() {
    let changed = |change: fn(&mut ListedLayer)| {
        let mut layer = ListedLayer::new("CONV_2D", MAP, MAP);
        change(&mut layer);
        let error =
            Network::from_listing(&[ListedLayer::new("RELU", MAP, MAP), layer]).unwrap_err();
        assert_eq!(error.line(), Some(2));
        error.to_string()
    };
    let messages = [
        changed(|layer| layer.output[2] = 0),
        changed(|layer| layer.kernel = [13, 1]),
        changed(|layer| layer.kernel = [3, 3]),
        changed(|layer| layer.stride = [0, 1]),
        changed(|layer| layer.input = [u32::MAX; 3]),
        changed(|layer| layer.op = "CONV2D".into()),
    ];
    insta::assert_snapshot!(messages.join("\n"), @r#"
    expected sizes of at least 1, found 0
    expected a kernel that fits the 12x12 input, found 13x1
    expected the output that its inputs make, 1x10x10x32, found 1x12x12x32
    expected a stride from 1 to 65536, found 0x1
    expected fewer than 2^36 elements in a tensor, found more
    expected the name of a TensorFlow Lite operator, such as CONV_2D, found `CONV2D`
    "#);
}

fn any_listed_layer() -> impl Strategy<Value = ListedLayer> {
    #[rustfmt::skip]
    let ops = [
        "CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED", "MAX_POOL_2D", "ADD",
        "LOGISTIC", "RELU", "SOFTMAX", "MEAN", "PAD", "RESHAPE", "CONCATENATION", "SLICE",
        "RESIZE_BILINEAR", "TRANSPOSE", "ARG_MAX", "DEQUANTIZE",
    ];
    let size = || prop::sample::select(vec![1, 1, 1, 2, 4, 4, 17, 2000, 1 << 31]);
    let shape = || [size(), size(), size()];
    (
        prop::sample::select(ops.to_vec()),
        shape(),
        shape(),
        any::<[bool; 4]>(),
    )
        .prop_map(|(op, input, output, flags)| {
            let mut layer = ListedLayer::new(op, input, output);
            [layer.padded, layer.activated, layer.is_first, layer.is_last] = flags;
            if op.ends_with("_2D") {
                layer.output = [input[0], input[1], output[2]];
                layer.kernel = if layer.padded {
                    [output[0], output[1]]
                } else {
                    [1, 1]
                };
            }
            layer
        })
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn any_list_that_is_accepted_can_be_costed(mut layers in prop::collection::vec(any_listed_layer(), 12)) {
        layers.retain(|layer| Network::from_listing(std::slice::from_ref(layer)).is_ok());
        let network = Network::from_listing(&layers).unwrap();
        for npu in all_npus().iter().step_by(3) {
            let estimate = estimate(npu, &network);
            prop_assert_eq!(estimate.layers.len(), layers.len());
            let mut on_npu = estimate.layers.iter().filter_map(|layer| layer.on_npu.as_ref().ok());
            prop_assert!(on_npu.all(|layer| layer.cycles <= estimate.cycles && layer.memory <= estimate.sram));
        }
    }

    #[test]
    fn a_dedicated_cache_of_any_size_is_never_exceeded(
        mut layers in prop::collection::vec(any_listed_layer(), 12),
        size in prop_oneof![0..2000_u64, 0..1_000_000_u64],
        accelerator in prop::sample::select(&Accelerator::ALL[4..]),
    ) {
        layers.retain(|layer| Network::from_listing(std::slice::from_ref(layer)).is_ok());
        let network = Network::from_listing(&layers).unwrap();
        let npu = npu_with(accelerator, |options| options.arena_cache_size = Some(size.into()));
        prop_assert!(estimate(&npu, &network).sram <= Bytes(size));
    }
}
