use conv_cost::DataType::{Half, Int8, Int16};
use conv_cost::ethos_u::{BlockCache, Context, EthosU, Weights};
use conv_cost::{Axis, CostModel, ErrorKind, Layer, LayerBuilder};
use npu_config::Accelerator::{self, U55_128, U65_512, U85_256};
use npu_config::{Optimise, Options, Profile, Setup};
use proptest::prelude::*;

use super::{all_npus, npu, npu_with};

fn square(side: u32, kernel: u32, stride: u32) -> [Axis; 2] {
    [Axis::new(side, kernel)
        .with_stride(stride)
        .with_same_padding(); 2]
}

fn conv(inputs: u32, outputs: u32, axes: &[Axis]) -> LayerBuilder {
    Layer::convolution(Int8, inputs, outputs, axes)
}

#[test]
fn layers_cost_what_vela_says_on_every_accelerator() {
    // Models of one layer, the entropy of their weights, and Vela 5.2.0's totals for them.
    #[rustfmt::skip]
    let cases = [
        (conv(24, 40, &square(20, 3, 1)), 7.44,
         [196104, 98424, 54787, 31592, 31758, 17444, 151442, 112499, 98437, 32812, 24402]),
        (conv(3, 16, &square(33, 3, 2)), 7.01,
         [17320, 9376, 5580, 4129, 6314, 6021, 17451, 14179, 14179, 6042, 7250]),
        (Layer::depthwise(Int8, 96, &square(14, 3, 1)), 7.26,
         [59648, 30400, 16064, 9904, 25253, 25256, 80769, 45937, 22968, 19000, 16227]),
        (conv(200, 100, &square(4, 1, 1)), 7.44,
         [22768, 22880, 22880, 22880, 6851, 4862, 6801, 6801, 4835, 4539, 4539]),
    ];
    for (layer, entropy, vela) in cases {
        let layer = layer.build().unwrap();
        let mut context = Context::default();
        context.weights = Weights::new(entropy, 0.01).unwrap();
        for ((accelerator, npu), vela) in Accelerator::ALL.iter().zip(all_npus()).zip(vela) {
            let estimate = npu
                .estimate_in(&layer, &context, &mut BlockCache::default())
                .unwrap();
            let error = (estimate.cycles.0 as f64 / f64::from(vela) - 1.0).abs();
            assert!(
                error < 0.06,
                "{layer:?} on {accelerator}: {estimate:?}, not {vela}"
            );
            assert_eq!(estimate.unvalidated, None);
        }
    }
}

#[test]
fn a_large_matrix_is_bound_by_its_weights_and_their_entropy() {
    let layer = Layer::matmul(Int8, 1, 1024, 256).build().unwrap();
    let cycles = |entropy| {
        let mut context = Context::inner();
        context.weights = Weights::new(entropy, 0.0).unwrap();
        let estimate = npu(U55_128)
            .estimate_in(&layer, &context, &mut BlockCache::default())
            .unwrap();
        assert_eq!(estimate.bottleneck().unwrap().name, "flash traffic");
        estimate.cycles.0
    };
    // This flash gives a byte a cycle, and no code is shorter than the entropy.
    for bits in [4_u8, 7] {
        let least = 1024 * 256 * u64::from(bits) / 8;
        assert!(
            (least..least * 5 / 4).contains(&cycles(bits.into())),
            "{bits}"
        );
    }
}

#[test]
fn measured_weights_have_the_entropy_of_their_bytes() {
    let layer = Layer::matmul(Int8, 1, 256, 256).build().unwrap();
    let estimate = |weights| {
        let mut context = Context::default();
        context.weights = weights;
        npu(U55_128).estimate_in(&layer, &context, &mut BlockCache::default())
    };
    let sixteen_values: Vec<u8> = (0..16).cycle().take(256).collect();
    let stated = Weights::new(4.0, 1.0 / 16.0).unwrap();
    assert_eq!(
        estimate(Weights::measure(&sixteen_values, 0, 256)),
        estimate(stated)
    );
    assert!(Weights::new(f64::NAN, 0.0).is_err() && Weights::new(7.0, 1.5).is_err());
}

#[test]
fn what_the_npu_cannot_run_is_refused() {
    for (layer, reason) in [
        (
            Layer::convolution(Half, 8, 8, &square(8, 3, 1)),
            "not in half",
        ),
        (conv(8, 8, &[Axis::new(8, 3); 3]), "no 3-D"),
        (
            Layer::depthwise(Int8, 8, &square(16, 5, 4)),
            "stride above 3",
        ),
        (conv(1, 1, &[Axis::new(1 << 20, 1 << 17)]), "at most 65536"),
    ] {
        let error = npu(U55_128).estimate(&layer.build().unwrap()).unwrap_err();
        assert!(
            matches!(error.kind(), ErrorKind::Unsupported(why) if why.contains(reason)),
            "{error}"
        );
    }
}

#[test]
fn what_was_not_compared_with_vela_is_flagged() {
    let axes = square(16, 3, 1);
    let (usual, plain) = (npu(U85_256), conv(16, 16, &axes));
    let tight = npu_with(U55_128, |options| options.arena_cache_size = Some(4096));
    let small = npu_with(U55_128, |options| options.optimise = Some(Optimise::Size));
    for (npu, layer, reason) in [
        (&usual, Layer::convolution(Int16, 16, 16, &axes), "8-bit"),
        (&usual, plain.batch(2), "batch"),
        (&usual, plain.groups(2), "groups"),
        (&usual, conv(16, 16, &square(16, 4, 4)), "strides"),
        (&usual, conv(1, 1, &[Axis::new(4_000_000_000, 1)]), "65,536"),
        (&usual, conv(2, 2, &square(1 << 16, 1, 1)), "65,536"),
        (&tight, plain, "SRAM is short"),
        (&small, plain, "--optimise Size"),
    ] {
        let why = npu.estimate(&layer.build().unwrap()).unwrap().unvalidated;
        assert!(
            why.is_some_and(|why| why.contains(reason)),
            "{why:?}, not {reason}"
        );
    }
}

#[test]
fn an_input_in_dram_is_copied_to_sram_where_vela_copies_it() {
    // Vela 5.2.0's cycles, and whether its run starts with a MemoryCopy. In the last case it goes
    // without a weight buffer that would save 7%.
    for (accelerator, system_config, inputs, cycles, percent, is_copied) in [
        (U85_256, "Ethos_U85_SYS_DRAM_Mid", 128, 1_599_999, 5, false),
        (U85_256, "Ethos_U85_SYS_DRAM_Mid", 16, 47_571, 5, true),
        (U65_512, "Ethos_U65_High_End", 16, 146_065, 8, false),
    ] {
        let npu = npu_with(accelerator, |options| {
            options.system_config = Some(system_config.into());
        });
        let layer = conv(inputs, 128, &square(20, 3, 1)).build().unwrap();
        let estimate = npu.estimate(&layer).unwrap();
        let (input, weights) = (u64::from(20 * 20 * inputs), u64::from(9 * inputs * 128));
        assert!(
            estimate.cycles.0.abs_diff(cycles) <= cycles * percent / 100
                && (estimate.memory.0 > input + weights) == is_copied,
            "{inputs} channels on {accelerator}: {estimate:?}"
        );
    }
}

#[test]
fn a_dedicated_cache_without_a_size_has_the_setups_or_no_limit() {
    let is_short = |model: fn(&Setup) -> EthosU, size| {
        let mut options = Options::default();
        options.accelerator = Some(U85_256.to_string());
        options.memory_mode = Some("Dedicated_Sram".into());
        options.arena_cache_size = size;
        let npu = model(&Setup::new(Profile::Vela, &options).unwrap());
        // Two maps of 256 KiB.
        let layer = conv(64, 64, &square(64, 1, 1)).build().unwrap();
        let estimate = npu.estimate_in(&layer, &Context::inner(), &mut BlockCache::default());
        estimate.unwrap().unvalidated.is_some()
    };
    assert!(is_short(EthosU::new, None));
    assert!(!is_short(EthosU::as_given, None));
    assert!(is_short(EthosU::as_given, Some(384 << 10)));
}

/// Mostly sizes of real layers, and now and then any.
fn size(usual: u32) -> impl Strategy<Value = u32> {
    prop_oneof![12 => 1..=usual, 1 => (0..32_u32, any::<u32>()).prop_map(|(shift, bits)| (bits >> shift).max(1))]
}

fn any_layer() -> impl Strategy<Value = Layer> {
    let axis =
        (size(64), size(9), size(3), size(2)).prop_map(|(field, kernel, stride, dilation)| {
            Axis::new(field, kernel)
                .with_stride(stride)
                .with_dilation(dilation)
                .with_same_padding()
        });
    let counts = [size(200), size(200), size(1), size(1)];
    (
        prop::collection::vec(axis, 1..=2),
        counts,
        any::<[bool; 2]>(),
    )
        .prop_filter_map(
            "too large",
            |(axes, [inputs, outputs, groups, batch], [depthwise, wide])| {
                let element = if wide { Int16 } else { Int8 };
                let layer = match depthwise {
                    true => Layer::depthwise(element, inputs, &axes),
                    false => Layer::convolution(element, inputs, outputs, &axes).groups(groups),
                };
                layer.batch(batch).build().ok()
            },
        )
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn no_layer_beats_the_peak_and_a_cache_changes_nothing(layers in prop::collection::vec(any_layer(), 2)) {
        let mut cache = BlockCache::default();
        for (npu, layer) in all_npus().iter().flat_map(|npu| layers.iter().map(move |layer| (npu, layer))) {
            let estimate = (npu as &dyn CostModel).estimate(layer);
            for _ in 0..2 {
                prop_assert_eq!(&npu.estimate_in(layer, &Context::default(), &mut cache), &estimate);
            }
            if let Ok(estimate) = estimate {
                // With one or two input channels U85 skips half of the weights. With one block of
                // them, Vela counts whole eighths of the block: 39 channels cost as 32.
                let most = match layer.in_channels() { 1..=2 => 2.0, 33..=63 => 39.0 / 32.0, _ => 1.0 };
                prop_assert!(estimate.utilisation() <= most, "{estimate:?}");
                prop_assert!(estimate.cycles >= estimate.bottleneck().unwrap().cycles);
            }
        }
    }
}
