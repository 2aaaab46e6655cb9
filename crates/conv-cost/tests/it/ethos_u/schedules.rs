//! Schedules as values: the search's pass the checker, and broken ones do not.

use conv_cost::ErrorKind;
use conv_cost::ethos_u::schedule::{Buffering, Destination, Schedule, Stop};
use conv_cost::ethos_u::{BlockCache, EthosU, Network};
use conv_cost::nn_graph::{Binary, Builder, Element, Op, Tensor, Unary, Window};
use npu_config::Accelerator::{self, U55_128, U65_256};
use npu_config::Optimise::{self, Performance, Size};
use proptest::prelude::*;

use super::npu_with;

/// No NPU has a pool as large as this.
const ON_CPU: Op = Op::MaxPool {
    window: Window::same(300),
};

/// On U55 the arena is shared, and on U65 and U85 the cache is dedicated unless `is_shared`.
fn within(accelerator: Accelerator, is_shared: bool, optimise: Optimise, size: u64) -> EthosU {
    npu_with(accelerator, |options| {
        options.memory_mode = is_shared.then(|| "Shared_Sram".into());
        (options.optimise, options.arena_cache_size) = (Some(optimise), Some(size.into()));
    })
}

/// Four convolutions of 48 x 48 maps with 48 channels, and the sum of the first and the last.
fn residual() -> Network {
    let mut builder = Builder::new();
    let image = Tensor::input("image", [1, 48, 48, 8], Element::Int8);
    let mut maps = vec![builder.tensor(image).expect("a valid graph")];
    for index in 0..4 {
        let map = builder.conv(format!("conv {index}"), maps[index], 48, Window::same(3));
        maps.push(map.expect("a valid graph"));
    }
    builder
        .add("sum", Op::Binary(Binary::Add), &[maps[1], maps[4]])
        .expect("a valid graph");
    Network::new(builder.finish().expect("a valid graph")).expect("a valid graph")
}

/// A valid schedule of [`residual`] with nothing cached, cascaded or buffered.
fn plain(npu: &EthosU) -> Schedule {
    bare(npu.schedule(&residual(), &mut BlockCache::default()).best)
}

fn bare(mut schedule: Schedule) -> Schedule {
    for step in &mut schedule.steps {
        (step.output, step.stripe, step.buffering) = (Destination::Arena, None, None);
        step.copies_input = false;
    }
    schedule
}

fn join(schedule: &mut Schedule, first: usize, rows: u64) {
    schedule.steps[first].output = Destination::Next;
    for step in &mut schedule.steps[first..first + 2] {
        step.stripe = Some(rows);
    }
}

fn sliced(first: u64, rest: u64) -> Option<Buffering> {
    let mut buffering = Buffering::whole(48);
    (buffering.first, buffering.rest, buffering.double) = (first, rest, true);
    Some(buffering)
}

fn prefetched() -> Option<Buffering> {
    let mut buffering = Buffering::whole(48);
    buffering.prefetch = true;
    Some(buffering)
}

#[test]
fn the_checker_names_the_rule_that_a_schedule_breaks() {
    let shared = within(U55_128, true, Performance, 1 << 20);
    let dedicated = within(U65_256, false, Performance, 200_000);
    let tiny = within(U65_256, false, Performance, 18_000);
    let on_chip = npu_with(U55_128, |options| {
        options.memory_mode = Some("Sram_Only".into())
    });
    type Damage = fn(&mut Schedule);
    #[rustfmt::skip]
    let cases: [(&EthosU, Damage, &str, &str); 21] = [
        (&shared, |it| it.steps.truncate(4), "steps", "5 steps"),
        (&shared, |it| it.steps.swap(1, 2), "steps", "step 1 to be of node 1"),
        (&shared, |it| it.steps[1].output = Destination::Cache, "output", "outside a dedicated"),
        (&dedicated, |it| it.steps[4].output = Destination::Cache, "output", "the CPU uses"),
        (&shared, |it| join(it, 0, 2), "output", "no other use"),
        (&shared, |it| join(it, 1, 0), "stripe", "1 row up to"),
        (&shared, |it| join(it, 1, 49), "stripe", "1 row up to"),
        (&shared, |it| it.steps[1].stripe = Some(2), "stripe", "outside a cascade"),
        (&shared, |it| it.steps[1].output = Destination::Next, "stripe", "inside a cascade"),
        (&shared, |it| it.steps[4].buffering = sliced(16, 16), "buffer", "without weights"),
        (&on_chip, |it| it.steps[1].buffering = sliced(16, 16), "buffer", "on the chip"),
        (&shared, |it| it.steps[1].buffering = sliced(64, 16), "buffer", "up to the output's depth"),
        (&shared, |it| it.steps[1].buffering = sliced(16, 0), "buffer", "up to the output's depth"),
        (&shared, |it| it.steps[1].buffering = sliced(16, 24), "buffer", "multiple of 16"),
        (&shared, |it| it.steps[0].buffering = prefetched(), "buffer", "no prefetch"),
        (&shared, |it| { join(it, 1, 2); it.steps[2].buffering = prefetched() }, "buffer", "no prefetch"),
        (&shared, |it| { join(it, 1, 2); it.steps[2].buffering = sliced(16, 16) }, "buffer", "one slice"),
        (&shared, |it| it.steps[0].copies_input = true, "copy", "outside a dedicated"),
        (&dedicated, |it| it.steps[1].copies_input = true, "copy", "the CPU does not use"),
        // The image has 48 x 48 x 8 bytes.
        (&tiny, |it| it.steps[0].copies_input = true, "memory", "at step 0, found 18432"),
        // Two maps of 48 x 48 x 48 bytes.
        (&dedicated, |it| it.steps[..2].iter_mut().for_each(|it| it.output = Destination::Cache),
         "memory", "200000 bytes in the cache at step 1, found 221184"),
    ];
    let (network, mut cache) = (residual(), BlockCache::default());
    for (npu, damage, code, words) in cases {
        let mut schedule = plain(npu);
        assert_eq!(npu.check_schedule(&network, &schedule, &mut cache), []);
        damage(&mut schedule);
        let found = npu.check_schedule(&network, &schedule, &mut cache);
        let is_named = found
            .first()
            .is_some_and(|it| it.code == code && it.message.contains(words));
        assert!(is_named, "{words}: {found:?}");
        let error = npu
            .estimate_scheduled(&network, &schedule, &mut cache)
            .unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::InvalidPlan(why) if why.contains(words)));
    }
}

#[test]
fn no_map_stays_in_the_cache_while_the_cpu_runs() {
    let mut builder = Builder::new();
    let image = builder
        .tensor(Tensor::input("image", [1, 8, 8, 16], Element::Int8))
        .unwrap();
    let kept = builder.conv("kept", image, 16, Window::same(1)).unwrap();
    let passed = builder.conv("passed", kept, 16, Window::same(1)).unwrap();
    let back = builder.add("back", ON_CPU, &[passed]).unwrap();
    builder
        .add("sum", Op::Binary(Binary::Add), &[kept, back])
        .unwrap();
    let network = Network::new(builder.finish().unwrap()).unwrap();

    let (npu, mut cache) = (
        within(U65_256, false, Performance, 1 << 20),
        BlockCache::default(),
    );
    let mut schedule = npu.schedule(&network, &mut cache).best;
    assert_eq!(schedule.steps[0].output, Destination::Arena);
    schedule.steps[0].output = Destination::Cache;
    let found = npu.check_schedule(&network, &schedule, &mut cache);
    assert!(
        found[0].message.contains("outlasts a step of the CPU"),
        "{found:?}"
    );
}

#[test]
fn a_pinned_cascade_takes_its_ends_and_its_rolling_buffers() {
    let npu = within(U55_128, true, Performance, 1 << 20);
    let mut schedule = plain(&npu);
    let sram = |schedule: &Schedule| {
        let network = residual();
        let estimate = npu.estimate_scheduled(&network, schedule, &mut BlockCache::default());
        estimate.unwrap().layers[2]
            .on_npu
            .as_ref()
            .unwrap()
            .memory
            .0
    };
    let (map, row) = (48 * 48 * 48, 48 * 48);
    assert_eq!(sram(&schedule), 3 * map);
    // A stripe of 2 rows reads 4, and a buffer holds 2 + 4 rows in units of 4.
    join(&mut schedule, 1, 2);
    join(&mut schedule, 2, 2);
    assert_eq!(sram(&schedule), 2 * map + 2 * 8 * row);
}

#[test]
fn a_schedule_prints_as_a_table() {
    let mut schedule = plain(&within(U55_128, true, Performance, 1 << 20));
    join(&mut schedule, 1, 2);
    (schedule.steps[0].buffering, schedule.steps[1].buffering) = (sliced(16, 32), prefetched());
    schedule.steps[0].copies_input = true;
    let table = "step  node  output  stripe  weight buffer
   0     0  arena        -  double, 16 channels then 32; input copied
   1     1  next         2  single, 48 channels, prefetched
   2     2  arena        2  -
   3     3  arena        -  -
   4     4  arena        -  -
";
    assert_eq!(schedule.to_string(), table);
}

#[cfg(feature = "serde")]
#[test]
fn json_is_read_as_documented_or_refused_with_its_cause() {
    let text = r#"{"schema_version": 1, "steps": [
        {"node": 0, "output": "arena",
         "buffering": {"first": 16, "rest": 32, "double": true, "prefetch": false}},
        {"node": 1, "output": "next", "stripe": 2}, {"node": 2, "output": "arena", "stripe": 2},
        {"node": 3, "output": "cache"}, {"node": 4, "output": "arena"}]}"#;
    let mut schedule = plain(&within(U55_128, true, Performance, 1 << 20));
    join(&mut schedule, 1, 2);
    (schedule.steps[0].buffering, schedule.steps[3].output) = (sliced(16, 32), Destination::Cache);
    assert_eq!(Schedule::from_json(text), Ok(schedule));
    for (good, bad, words) in [
        (
            r#"version": 1"#,
            r#"version": 2"#,
            "schema_version 1, found 2",
        ),
        (
            r#""schema_version": 1,"#,
            "",
            "missing field `schema_version`",
        ),
        ("next", "sram", "unknown variant `sram`"),
        ("stripe", "rows", "unknown field `rows`"),
        ("16", "-16", "-16"),
        ("]}", "", "EOF"),
    ] {
        let error = Schedule::from_json(&text.replace(good, bad)).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_search_says_when_its_budget_ran_out() {
    let npu = within(U65_256, false, Performance, 150_000);
    let (network, mut cache) = (residual(), BlockCache::default());
    let full = npu.schedule(&network, &mut cache);
    let short = npu.with_budget(1).schedule(&network, &mut cache);
    assert_eq!((full.stop, short.stop), (Stop::Complete, Stop::Budget));
    assert!(short.steps < full.steps);
}

/// Graphs with branches, in which each node reads one of the latest maps.
fn any_network() -> impl Strategy<Value = Network> {
    let side = || prop::sample::select(vec![1_u32, 2, 7, 24, 24, 61, 61, 300, 60_000]);
    let depth = || prop::sample::select(vec![1_u32, 3, 16, 16, 40, 200]);
    let back = || prop_oneof![4 => Just(0), 1 => 0..4_usize];
    let node = (
        0..15_u8,
        [back(), back()],
        depth(),
        1..6_u32,
        prop_oneof![3 => Just(1), 1 => 1..4_u32],
    );
    let nodes = prop::collection::vec(node, 1..20);
    ([side(), side(), depth()], nodes).prop_filter_map(
        "invalid",
        |([height, width, depth], nodes)| {
            let mut builder = Builder::new();
            let input = Tensor::input("input", [1, height, width, depth], Element::Int8);
            let mut maps = vec![builder.tensor(input).ok()?];
            for (kind, back, channels, kernel, stride) in nodes {
                let [near, far] =
                    [back[0], back[1] + 1].map(|back| maps[maps.len().saturating_sub(back + 1)]);
                let window = Window::same(kernel).with_stride(stride);
                let amounts = vec![[0, 0], [1, 1], [0, 1], [0, 0]];
                maps.extend(match kind {
                    0..=3 => builder.conv("", near, channels, window),
                    4..=6 => builder.depthwise("", near, window),
                    7 => builder.add("", Op::MaxPool { window }, &[near]),
                    8 | 9 => builder.add("", Op::Binary(Binary::Add), &[near, far]),
                    10 => builder.add("", Op::Concat { axis: 3 }, &[near, far]),
                    11 => builder.add("", Op::Unary(Unary::Tanh), &[near]),
                    12 => builder.add(
                        "",
                        Op::Pad {
                            amounts,
                            mirror: false,
                        },
                        &[near],
                    ),
                    13 => builder.add("", Op::Softmax, &[near]),
                    _ => builder.add("", ON_CPU, &[near]),
                });
            }
            Network::new(builder.finish().ok()?).ok()
        },
    )
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn every_schedule_passes_the_checker_and_costs_the_same_when_pinned(
        network in any_network(),
        accelerator in prop::sample::select(Accelerator::ALL),
        is_shared in any::<bool>(),
        percents in [0..110_u64, 0..110_u64],
        budget in prop_oneof![3 => Just(u64::MAX), 1 => 0..100_u64],
    ) {
        let is_shared = is_shared || Accelerator::ALL[..4].contains(&accelerator);
        // One cache for all setups, against a new one for each pinned schedule.
        let mut cache = BlockCache::default();
        let mut sram = |optimise, size| {
            let npu = within(accelerator, is_shared, optimise, size).with_budget(budget);
            let schedule = npu.schedule(&network, &mut cache).best;
            prop_assert_eq!(npu.check_schedule(&network, &schedule, &mut cache), [], "{}", schedule);
            let searched = npu.estimate_network(&network, &mut cache);
            let pinned = npu.estimate_scheduled(&network, &schedule, &mut BlockCache::default());
            prop_assert_eq!(pinned.as_ref(), Ok(&searched), "{}", schedule);
            #[cfg(feature = "serde")]
            prop_assert_eq!(Schedule::from_json(&serde_json::to_string(&schedule).unwrap()), Ok(schedule));
            Ok(searched.sram.0)
        };
        let (roomy, least) = (sram(Performance, 1 << 30)?, sram(Size, 1 << 30)?);
        prop_assert!(least <= roomy);
        for size in percents.map(|percent| roomy.min(1 << 29) * percent / 100) {
            let bytes = sram(Performance, size)?;
            // An arena is passed only as far as it has to be, and nothing takes less than `Size`.
            let allowed = if is_shared { least..=least.max(size) } else { 0..=size };
            prop_assert!(allowed.contains(&bytes), "{bytes} in {size}, not {allowed:?}");
        }
    }

    #[test]
    fn size_finds_the_least_peak_of_all_ways_to_cascade_a_chain(
        layers in prop::collection::vec((1..100_u32, prop::sample::select(vec![1_u32, 3, 7])), 2..6),
        side in 2..40_u32,
    ) {
        let mut builder = Builder::new();
        let mut map = builder.tensor(Tensor::input("", [1, side, side, 3], Element::Int8)).unwrap();
        for &(channels, kernel) in &layers {
            map = builder.conv("", map, channels, Window::same(kernel)).unwrap();
        }
        let network = Network::new(builder.finish().unwrap()).unwrap();
        let (npu, mut cache) = (within(U55_128, true, Size, 1 << 30), BlockCache::default());
        let searched = npu.estimate_network(&network, &mut cache).sram;
        let bare = bare(npu.schedule(&network, &mut cache).best);
        let peaks = (0..1 << (layers.len() - 1)).map(|joins: u32| {
            let mut schedule = bare.clone();
            for index in (0..layers.len()).filter(|index| joins >> index & 1 == 1) {
                join(&mut schedule, index, 1);
            }
            npu.estimate_scheduled(&network, &schedule, &mut cache).unwrap().sram
        });
        prop_assert_eq!(Some(searched), peaks.min());
    }

    #[test]
    fn a_damaged_schedule_is_costed_or_refused(
        network in any_network(),
        is_shared in any::<bool>(),
        changes in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..6_u8, prop::sample::select(vec![0, 1, 2, 16, 40, u64::MAX])),
            1..4,
        ),
    ) {
        let (npu, mut cache) = (within(U65_256, is_shared, Performance, 50_000), BlockCache::default());
        let mut schedule = npu.schedule(&network, &mut cache).best;
        prop_assume!(schedule.steps.len() > 1);
        for (index, kind, number) in changes {
            let index = index.index(schedule.steps.len() - 1);
            match kind {
                0 => schedule.steps[index].output = Destination::Cache,
                1 => schedule.steps[index].buffering = sliced(16, number),
                2 => schedule.steps[index].buffering = sliced(number, 16),
                3 => schedule.steps[index].copies_input = true,
                _ => join(&mut schedule, index, number),
            }
        }
        let violations = npu.check_schedule(&network, &schedule, &mut cache);
        match npu.estimate_scheduled(&network, &schedule, &mut cache) {
            Ok(estimate) => prop_assert!(violations.is_empty() && (is_shared || estimate.sram.0 <= 50_000)),
            Err(error) => prop_assert!(error.to_string().contains(&violations[0].message)),
        }
    }
}
