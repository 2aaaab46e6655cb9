//! The pruned search, against trying every plan that the checker accepts.

use conv_cost::ipu::{Chip, Constraints, Grouping, Ipu, Method, Partition, Plan, Stop, Transform};
use conv_cost::{Axis, Bytes, CostModel, DataType, ErrorKind, Layer, Pass};
use proptest::prelude::*;
use proptest::sample::select;

use super::{best, resnet_layer};

fn transforms() -> impl Iterator<Item = Transform> {
    (0..2 * 9 * 3).map(|code: u32| {
        let choices = [code / 2 % 3, code / 6 % 3, 0];
        let mut transform = Transform::default();
        transform.swap_operands = code % 2 == 1;
        transform.expand = choices.map(|choice| choice == 1);
        transform.flatten = choices.map(|choice| choice == 2);
        transform.combine_groups = 1 << (code / 18);
        transform
    })
}

fn methods() -> impl Iterator<Item = (Method, Grouping)> {
    let amp = [8, 16].map(|engines| Method::Amp { engines });
    let slic = [2, 4].map(|chains| Method::Slic { chains });
    let methods =
        amp.into_iter()
            .chain(slic)
            .chain([Method::Hmac, Method::Vmac, Method::OuterProduct]);
    let grouping =
        |code: u32| Grouping::new(1 << (code % 5), 1 << (code / 5 % 6), 1 << (code / 30));
    methods.flat_map(move |method| (0..150).map(move |code| (method, grouping(code))))
}

type Split = fn(&mut Partition) -> &mut u32;
const SPLITS: [Split; 10] = [
    |all| &mut all.groups,
    |all| &mut all.in_channels,
    |all| &mut all.out_channels,
    |all| &mut all.batch,
    |all| &mut all.kernel[0],
    |all| &mut all.kernel[1],
    |all| &mut all.field[0],
    |all| &mut all.field[1],
    |all| &mut all.serial_in_channels,
    |all| &mut all.serial_out_channels,
];

/// The cycles and memory of every valid plan, in order.
fn every_cost(ipu: &Ipu, layer: &Layer, pass: Pass) -> Vec<(u64, u64)> {
    let cost = |plan: &Plan| ipu.cost(layer, pass, plan).ok();
    let mut plans = Vec::new();
    let methods = Vec::from_iter(methods());
    for transform in transforms() {
        let mut plan = Plan::default();
        (plan.transform, plan.method, plan.grouping) =
            (transform, Method::Vmac, Grouping::new(4, 1, 1));
        // VMAC runs any convolution, so it fails only if the transform is at fault.
        for &method in cost(&plan).iter().flat_map(|_| &methods) {
            (plan.method, plan.grouping) = method;
            plans.extend(cost(&plan));
        }
    }
    for split in SPLITS {
        for index in 0..plans.len() {
            let mut plan = plans[index].plan;
            plans.extend((2..).map_while(|parts| {
                *split(&mut plan.partition) = parts;
                cost(&plan)
            }));
        }
    }
    let mut costs = Vec::from_iter(plans.iter().map(|plan| (plan.cycles().0, plan.memory().0)));
    costs.sort_unstable();
    costs
}

fn layers(rank: usize, field: u32, channels: u32, groups: u32) -> impl Strategy<Value = Layer> {
    let axis = (1..=field, 1..=3u32, 1..=3u32, 1..=2u32, 0..=1u32).prop_map(
        |(field, kernel, stride, dilation, pad)| {
            Axis::new(field, kernel)
                .with_stride(stride)
                .with_dilation(dilation)
                .with_padding(pad, pad)
        },
    );
    let channels = [(); 2].map(|()| prop_oneof![1 => Just(1), 3 => 1..=channels]);
    let types = select(&[
        DataType::Half,
        DataType::Half,
        DataType::Float,
        DataType::Quarter,
    ]);
    let groups = prop_oneof![Just(1), 1..=groups];
    let parts = (
        types,
        channels,
        prop::collection::vec(axis, 1..=rank),
        1..=3u32,
        groups,
    );
    parts.prop_filter_map(
        "not a layer",
        |(data, [inputs, outputs], axes, batch, groups)| {
            Layer::convolution(data, inputs, outputs, &axes)
                .batch(batch)
                .groups(groups)
                .build()
                .ok()
        },
    )
}

fn ipu_for(layer: &Layer, has_half_partials: bool) -> Ipu {
    let chip = match layer.input_type() {
        DataType::Quarter => Chip::Mk2Fp8,
        _ if layer.in_channels().is_multiple_of(3) => Chip::Mk1,
        _ => Chip::Mk2,
    };
    let partials = if has_half_partials {
        DataType::Half
    } else {
        DataType::Float
    };
    Ipu::new(chip).with_partials(partials).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, max_shrink_iters: 0, ..test_support::seeded() })]

    #[test]
    fn the_pruned_search_equals_brute_force(
        layer in prop_oneof![layers(1, 40, 20, 4), layers(2, 4, 3, 2)],
        pass in select(&Pass::ALL),
        tiles in 1..=6u32,
        has_half_partials: bool,
    ) {
        let ipu = ipu_for(&layer, has_half_partials).with_tiles(tiles).unwrap();
        let mut front = every_cost(&ipu, &layer, pass);
        front.dedup_by(|later, kept| later.1 >= kept.1);

        let free = Constraints::default();
        let found = ipu.front(&layer, pass, &free).unwrap().best;
        prop_assert_eq!(&Vec::from_iter(found.iter().map(|plan| (plan.cycles().0, plan.memory().0))), &front);
        for &(cycles, memory) in &front {
            let limited = ipu.clone().with_memory_limit(Bytes(memory));
            prop_assert_eq!(best(&limited, &layer, pass).cycles().0, cycles);
        }

        let least = Bytes(front.last().unwrap().1);
        let thrifty = ipu.clone().with_memory_proportion(0.0).unwrap();
        prop_assert_eq!(best(&thrifty, &layer, pass).memory(), least);
        let error = ipu.with_memory_limit(Bytes(least.0 - 1)).plan(&layer, pass, &free).unwrap_err();
        let is_explained = matches!(error.kind(), ErrorKind::DoesNotFit { needed, .. } if *needed == least);
        prop_assert!(is_explained, "{error}");
    }

    #[test]
    fn on_a_whole_chip_every_plan_passes_the_checker_and_none_beats_the_peak(
        layer in layers(3, 24, 96, 24),
        has_half_partials: bool,
    ) {
        let ipu = ipu_for(&layer, has_half_partials).with_budget(20_000);
        for pass in Pass::ALL {
            let found = best(&ipu, &layer, pass);
            prop_assert_eq!(ipu.check(&layer, pass, &found.plan), Ok(Vec::new()));
            prop_assert_eq!(&ipu.plan(&layer, pass, &found.plan.into()).unwrap().best, &found);
        }
        prop_assert!(ipu.estimate(&layer).unwrap().utilisation() < 1.0);
    }
}

#[test]
fn a_search_says_why_it_stopped() {
    let plan = |budget| {
        Ipu::new(Chip::Mk2).with_budget(budget).plan(
            &resnet_layer(),
            Pass::Forward,
            &Constraints::default(),
        )
    };
    let whole = plan(u64::MAX).unwrap();
    assert_eq!(whole.stop, Stop::Complete);
    assert_eq!(plan(whole.steps).unwrap(), whole);

    let short = plan(20).unwrap();
    assert_eq!((short.stop, short.steps), (Stop::Budget, 20));
    assert!(short.best.cycles() > whole.best.cycles());
    assert_eq!(plan(0).unwrap_err().kind(), &ErrorKind::OutOfBudget);
}

#[test]
fn a_tight_limit_brings_a_serial_split() {
    let layer = Layer::matmul(DataType::Half, 1000, 512, 30_000)
        .build()
        .unwrap();
    let [roomy, tight] =
        [Chip::Mk2, Chip::Mk1].map(|chip| best(&Ipu::new(chip), &layer, Pass::Forward));
    assert_eq!(roomy.plan.partition.iterations(), 1);
    assert!(tight.plan.partition.iterations() > 1);
    assert!(tight.memory().0 <= 256 * 1024 * 6 / 10);
}

#[test]
fn tensors_larger_than_the_chip_do_not_fit() {
    let layer = Layer::matmul(DataType::Float, 16_000, 16_000, 16_000)
        .build()
        .unwrap();
    let error = Ipu::new(Chip::Mk2).estimate(&layer).unwrap_err();
    // Three tensors of 1,024 MB, over 1,472 tiles of 624 KiB.
    assert_eq!(
        error.to_string(),
        "does not fit: needs at least 2086957 bytes, and 638976 are allowed"
    );
}

#[test]
fn a_type_that_the_chip_lacks_is_refused() {
    for (chip, data) in [
        (Chip::Mk2, DataType::Quarter),
        (Chip::Mk2Fp8, DataType::Int8),
    ] {
        let error = Ipu::new(chip).estimate(&Layer::matmul(data, 8, 8, 8).build().unwrap());
        assert!(matches!(
            error.unwrap_err().kind(),
            ErrorKind::Unsupported(_)
        ));
    }
}
