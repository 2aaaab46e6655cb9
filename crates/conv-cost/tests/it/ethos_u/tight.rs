//! Networks that are short of SRAM, against Vela 5.2.0's figures for one chain.

use conv_cost::ethos_u::{BlockCache, ListedLayer, Network};
use npu_config::Accelerator::{U55_128, U65_256};
use npu_config::Optimise::{Performance, Size};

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
        (60_000, 112_496, 40_816, 68_464),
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
}
