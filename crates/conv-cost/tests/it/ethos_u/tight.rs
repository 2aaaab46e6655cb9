//! Networks that are short of SRAM, against Vela 5.2.0's figures, and on any chain.

use std::error::Error;

use conv_cost::ethos_u::{BlockCache, EthosU, ListedLayer, Network};
use conv_cost::nn_graph::{Binary, Builder, Element, Op, Tensor, Window};
use npu_config::Accelerator::{self, U55_128, U55_256, U65_256, U85_256};
use npu_config::Optimise::{self, Performance, Size};
use proptest::prelude::*;

use super::{is_near, npu_with};

/// An inverted bottleneck, and a strided convolution.
fn chain() -> Network {
    let map = |channels| [48, 48, channels];
    let mut layers = [
        ListedLayer::new("CONV_2D", map(8), map(48)),
        ListedLayer::new("DEPTHWISE_CONV_2D", map(48), map(48)),
        ListedLayer::new("CONV_2D", map(48), map(16)),
        ListedLayer::new("CONV_2D", map(16), [24, 24, 64]),
    ];
    for index in [1, 3] {
        (layers[index].kernel, layers[index].padded) = ([3, 3], true);
    }
    (layers[0].is_first, layers[3].is_last, layers[3].stride) = (true, true, [2, 2]);
    Network::from_listing(&layers).expect("valid layers")
}

#[test]
fn a_shared_arena_shrinks_by_cascades_until_it_can_no_more() {
    let network = chain();
    for (optimise, size, cycles, sram) in [
        (Performance, None, 219_639, 223_104),
        (Performance, Some(200_000), 220_381, 195_536),
        (Performance, Some(100_000), 220_935, 95_696),
        (Performance, Some(70_000), 278_624, 78_336),
        (Performance, Some(1000), 278_624, 78_336),
        (Size, None, 243_437, 78_336),
    ] {
        let npu = npu_with(U55_128, |options| {
            (options.optimise, options.arena_cache_size) = (Some(optimise), size);
        });
        let ours = npu.estimate_network(&network, &mut BlockCache::default());
        assert!(
            is_near(ours.cycles.0, cycles) && is_near(ours.sram.0, sram),
            "{optimise} in {size:?}: {ours:?}"
        );
        assert_eq!((ours.is_tight, ours.dram.0), (sram < 223_104, 0));
    }
}

#[test]
fn what_a_dedicated_cache_cannot_hold_goes_to_dram() {
    let network = chain();
    for (size, cycles, sram, dram) in [
        (393_216, 113_942, 223_104, 50_080),
        (200_000, 114_830, 122_752, 142_192),
        (16_000, 113_433, 15_792, 160_624),
        (0, 125_449, 0, 234_352),
    ] {
        let npu = npu_with(U65_256, |options| options.arena_cache_size = Some(size));
        let ours = npu.estimate_network(&network, &mut BlockCache::default());
        // Vela's figure for DRAM has the constants in it.
        assert!(
            is_near(ours.cycles.0, cycles)
                && is_near(ours.sram.0, sram)
                && is_near(ours.dram.0 + ours.constants.0, dram),
            "{size}: {ours:?}"
        );
        assert_eq!(ours.is_tight, sram < 223_104);
    }
    // Here Vela stops at thinner stripes than would fit, in 40,816 bytes.
    let npu = npu_with(U65_256, |options| options.arena_cache_size = Some(60_000));
    let ours = npu.estimate_network(&network, &mut BlockCache::default());
    assert!(is_near(ours.cycles.0, 112_496) && is_near(ours.dram.0 + ours.constants.0, 68_464));
    assert!((40_816..=60_000).contains(&ours.sram.0), "{ours:?}");
}

/// A convolution to 128 channels that reads `channels` of the network's input.
fn first_layer(input: [u32; 3], channels: u32, kernel: u32) -> Network {
    let [height, width, depth] = input;
    let part = [height, width, channels];
    let mut conv = ListedLayer::new("CONV_2D", part, [height, width, 128]);
    (conv.kernel, conv.padded, conv.is_last) = ([kernel; 2], true, true);
    let mut layers = vec![ListedLayer::new("STRIDED_SLICE", input, part), conv];
    layers.drain(..usize::from(channels == depth));
    layers[0].is_first = true;
    Network::from_listing(&layers).expect("valid layers")
}

#[test]
fn a_copy_of_an_input_holds_what_is_read_and_frees_its_source() {
    for (depth, size, sram, dram) in [
        (16, 393_216, 23_840, 71_136),
        (256, 30_000, 23_856, 122_352),
    ] {
        let npu = npu_with(U85_256, |options| {
            options.system_config = Some("Ethos_U85_SYS_DRAM_Mid".into());
            options.arena_cache_size = Some(size);
        });
        // Vela cuts the weights into three slices, two of which share a buffer.
        let network = first_layer([20, 20, depth], 16, 3);
        let ours = npu.estimate_network(&network, &mut BlockCache::default());
        assert!(
            is_near(ours.cycles.0, 47_565)
                && (sram..sram + sram / 10).contains(&ours.sram.0)
                && is_near(ours.dram.0 + ours.constants.0, dram),
            "{depth}: {ours:?}"
        );
    }
}

#[test]
fn a_cache_is_tight_if_it_costs_a_buffer_or_the_copy_of_an_input() {
    let network = first_layer([12, 12, 64], 64, 1);
    // With room, Vela buffers the weights on the first and copies the input on the second.
    for (accelerator, system_config, roomy, tight) in [
        (U65_256, "Ethos_U65_High_End", 61_956, 65_843),
        (U85_256, "Ethos_U85_SYS_DRAM_Mid", 19_713, 26_249),
    ] {
        for (size, cycles) in [(393_216, roomy), (1000, tight)] {
            let npu = npu_with(accelerator, |options| {
                options.system_config = Some(system_config.into());
                options.arena_cache_size = Some(size);
            });
            let ours = npu.estimate_network(&network, &mut BlockCache::default());
            assert!(is_near(ours.cycles.0, cycles), "{accelerator}: {ours:?}");
            assert_eq!(ours.is_tight, cycles == tight, "{accelerator}: {ours:?}");
        }
    }
}

/// A U55 with flash and a shared arena.
fn embedded(accelerator: Accelerator, optimise: Optimise) -> EthosU {
    npu_with(accelerator, |options| {
        options.system_config = Some("Ethos_U55_High_End_Embedded".into());
        options.memory_mode = Some("Shared_Sram".into());
        options.optimise = Some(optimise);
    })
}

/// The first block of a published keyword spotter, whose first layer sets the peak.
#[test]
fn weights_get_the_room_in_a_cascade_before_its_stripes_do() -> Result<(), Box<dyn Error>> {
    let column = |rows, stride| Window {
        kernel: [rows, 1],
        ..Window::same(1).with_stride(stride)
    };
    let mut builder = Builder::new();
    let input = builder.tensor(Tensor::input("input", [1, 98, 1, 104], Element::Int8))?;
    let stem = builder.conv("stem", input, 40, column(3, 1))?;
    let shortcut = builder.conv("shortcut", stem, 40, column(1, 2))?;
    let wide = builder.conv("expand", stem, 120, column(1, 1))?;
    let wide = builder.depthwise("filter", wide, column(9, 2))?;
    let narrow = builder.conv("contract", wide, 40, column(1, 1))?;
    let sum = builder.add("sum", Op::Binary(Binary::Add), &[narrow, shortcut])?;
    builder.conv("next", sum, 120, column(1, 1))?;
    let network = Network::new(builder.finish()?)?;

    let (npu, mut cache) = (embedded(U55_256, Size), BlockCache::default());
    let steps = npu.schedule(&network, &mut cache).best.steps;
    let stripes = Vec::from_iter(steps.iter().filter_map(|step| step.stripe));
    assert_eq!(stripes, [2, 1, 1]);
    let ours = npu.estimate_network(&network, &mut cache);
    // Vela's figures are for the trained weights, which compress less than typical ones.
    assert!(
        ours.cycles.0.abs_diff(587_609) <= 587_609 / 10 && ours.sram.0 == 14_896,
        "{ours:?}"
    );
    Ok(())
}

#[test]
fn neighbours_keep_the_weights_that_they_share_in_sram() -> Result<(), Box<dyn Error>> {
    let mut builder = Builder::new();
    let mut map = builder.tensor(Tensor::input("input", [1, 256], Element::Int8))?;
    let weights = builder.tensor(Tensor::constant("weights", [256, 256], Element::Int8))?;
    for index in 0..4 {
        let op = Op::FullyConnected { keep_dims: false };
        map = builder.add(format!("layer {index}"), op, &[map, weights])?;
    }
    let network = Network::new(builder.finish()?)?;
    for (optimise, sram) in [(Performance, 68_096), (Size, 512)] {
        let npu = embedded(U55_128, optimise);
        let ours = npu.estimate_network(&network, &mut BlockCache::default());
        // Vela's weights had more entropy than the typical ones here.
        assert!(
            ours.sram.0.abs_diff(sram) <= sram / 10,
            "{optimise}: {ours:?}"
        );
    }
    Ok(())
}

/// Layers that each read the one before, so that many can be cascaded.
fn any_chain() -> impl Strategy<Value = Vec<ListedLayer>> {
    #[rustfmt::skip]
    let ops = vec![
        "CONV_2D", "CONV_2D", "CONV_2D", "DEPTHWISE_CONV_2D", "DEPTHWISE_CONV_2D", "MAX_POOL_2D",
        "ADD", "ADD", "TANH", "PAD", "SLICE", "CONCATENATION", "RESIZE_BILINEAR", "TRANSPOSE_CONV",
        "L2_NORMALIZATION",
    ];
    let side = || prop::sample::select(vec![1_u32, 2, 7, 24, 24, 61, 300]);
    let depth = || prop::sample::select(vec![1_u32, 3, 16, 16, 40, 200]);
    let layer = (prop::sample::select(ops), depth(), 1..6_u32, 1..4_u32);
    let layers = prop::collection::vec(layer, 1..12);
    ([side(), side(), depth()], layers).prop_map(|(mut map, layers)| {
        let mut chain = Vec::new();
        for (op, channels, kernel, stride) in layers {
            let [height, width, depth] = map;
            let strided = |depth| [height.div_ceil(stride), width.div_ceil(stride), depth];
            let output = match op {
                "CONV_2D" => strided(channels),
                "DEPTHWISE_CONV_2D" | "MAX_POOL_2D" => strided(depth),
                "PAD" => [height + 2, width + 2, depth],
                "SLICE" => [height, width, depth.div_ceil(2)],
                "CONCATENATION" => [height, width, depth + channels],
                "RESIZE_BILINEAR" | "TRANSPOSE_CONV" => [2 * height, 2 * width, depth],
                _ => map,
            };
            let mut layer = ListedLayer::new(op, map, output);
            let stride = if op == "TRANSPOSE_CONV" { 2 } else { stride };
            (layer.kernel, layer.stride, layer.padded) = ([kernel; 2], [stride; 2], true);
            layer.is_first = chain.is_empty();
            chain.push(layer);
            map = output;
        }
        chain.last_mut().expect("a layer").is_last = true;
        chain
    })
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn a_chain_keeps_to_its_cache_and_to_an_arena_that_is_not_tight(
        layers in any_chain(),
        accelerator in prop::sample::select(Accelerator::ALL),
        is_shared in any::<bool>(),
        optimise in prop::sample::select(vec![Performance, Performance, Size]),
        percent in 0..120_u64,
    ) {
        let network = Network::from_listing(&layers).unwrap();
        let is_shared = is_shared || Accelerator::ALL[..4].contains(&accelerator);
        let within = |size, optimise| {
            let npu = npu_with(accelerator, |options| {
                options.memory_mode = is_shared.then(|| "Shared_Sram".into());
                (options.optimise, options.arena_cache_size) = (Some(optimise), Some(size));
            });
            npu.estimate_network(&network, &mut BlockCache::default())
        };
        let size = within(1 << 30, Performance).sram.0.min(1 << 30) * percent / 100;
        let ours = within(size.into(), optimise);
        let may_exceed = is_shared && (ours.is_tight || optimise == Size);
        prop_assert!(ours.sram.0 <= size || may_exceed, "{ours:?}");
    }
}
