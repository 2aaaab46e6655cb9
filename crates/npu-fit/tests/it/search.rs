//! Who wins, and what is shown beside the winner.

use itertools::Itertools;
use npu_config::{Accelerator, Budget, Layout, Optimise, Options, Resource};
use npu_fit::{Doubt, Error, Fit};
use proptest::prelude::*;
use test_support::{Numbers, convolutions, seeded};
use tflite_graph::Model;

use crate::{INNER_BYTES, OUTER_BYTES, budget, only, search, with_dram};

/// Of the model's three 3 x 3 convolutions.
const MACS: u64 = 192 * 192 * 9 * (8 * 32 + 32 * 32 + 32 * 8);

#[test]
fn under_a_latency_budget_the_smallest_npu_wins() {
    // At Arm's fastest U55 clock, 500 MHz, 64 MACs a cycle need twice this time.
    let latency = MACS as f64 / 64.0 / 500e6 / 2.0;
    let fit = search(&Options::default(), &budget(None, Some(latency))).unwrap();
    let winner = fit.winner().unwrap();
    let macs = winner.setup.accelerator().macs();
    assert!((128..=256).contains(&macs), "{macs}");
    assert!(winner.usage().latency_s <= latency);
    for smaller in (fit.candidates()).filter(|it| it.setup.accelerator().macs() < macs) {
        assert_eq!(smaller.excesses[0].resource, Resource::Latency);
    }
}

#[test]
fn without_one_the_fastest_wins_and_every_accelerator_is_shown() {
    let fit = search(&Options::default(), &Budget::default()).unwrap();
    assert!(fit.candidates().map(|it| it.usage().latency_s).is_sorted());
    assert!(fit.winner().unwrap().setup.accelerator().macs() >= 1024);
    let shown = fit.best_of_each_accelerator();
    let shown = shown.map(|it| it.setup.accelerator()).collect_vec();
    assert_eq!(shown, Accelerator::ALL);
}

#[test]
fn a_tight_arena_is_met_by_a_cascade_and_marked() {
    let fit = search(&only("H128"), &budget(Some(INNER_BYTES), None)).unwrap();
    let winner = fit.winner().unwrap();
    assert!((OUTER_BYTES..=INNER_BYTES).contains(&winner.usage().sram_bytes));
    assert!(winner.doubts.contains(&Doubt::Tight));

    let mut options = only("H128");
    options.arena_cache_size = Some((4 * INNER_BYTES).into());
    options.optimise = Some(Optimise::Performance);
    let roomy = search(&options, &Budget::default()).unwrap();
    assert!(roomy.candidates().all(|it| it.doubts.is_empty()));
}

#[test]
fn when_nothing_fits_the_closest_says_by_how_much() {
    // A U55 has its arena in SRAM, and so the whole input.
    let fit = search(&only("H128"), &budget(Some(1000), None)).unwrap();
    assert!(fit.winner().is_none());
    let [excess] = fit.best().excesses[..] else {
        panic!("{:?}", fit.best().excesses);
    };
    assert_eq!((excess.resource, excess.limit), (Resource::Sram, 1000.0));
    assert!((OUTER_BYTES as f64..INNER_BYTES as f64).contains(&excess.used));
}

#[test]
fn the_peak_is_where_both_inner_maps_are_alive() {
    let fit = search(&only("H128"), &Budget::default()).unwrap();
    let roomy = fit.trade_off().into_iter().chain(fit.candidates());
    let roomy = roomy.max_by_key(|it| it.usage().sram_bytes).unwrap();
    assert!(roomy.usage().sram_bytes >= 2 * INNER_BYTES);
    assert_eq!(
        (roomy.peak_layer.index, &*roomy.peak_layer.op),
        (1, "CONV_2D")
    );
}

#[test]
fn a_model_that_runs_from_sram_counts_there_and_in_flash() {
    let mut options = only("H128");
    options.memory_mode = Some("Sram_Only".into());
    let fit = search(&options, &Budget::default()).unwrap();
    let winner = fit.winner().unwrap();
    assert_eq!(winner.setup.layout(), Layout::SramOnly);
    // 72 channels have a bias and a scale of 10 bytes each.
    let usage = winner.usage();
    assert!(usage.flash_bytes > 720);
    assert!(usage.sram_bytes > usage.arena_cache_bytes + usage.flash_bytes);
}

#[test]
fn a_dedicated_cache_does_not_take_a_whole_roomy_budget() {
    let mut options = only("Y256");
    options.memory_mode = Some("Dedicated_Sram".into());
    let fit = search(&options, &with_dram(budget(Some(1 << 30), None))).unwrap();
    let size = fit.winner().unwrap().setup.memory_mode().arena_cache_size;
    assert!(size.unwrap() < 4 * INNER_BYTES, "{size:?}");
}

#[test]
fn given_options_are_kept() {
    let mut options = only("ethos-u65-256");
    options.memory_mode = Some("Dedicated_Sram".into());
    options.arena_cache_size = Some(100_000);
    options.optimise = Some(Optimise::Size);
    let fit = search(&options, &budget(Some(1 << 20), None)).unwrap();
    // Three of Arm's U65 system configs have DRAM.
    assert_eq!(fit.candidates().count(), 3);
    for it in fit.candidates().chain(fit.trade_off()) {
        let size = it.setup.memory_mode().arena_cache_size;
        assert_eq!((size, it.setup.optimise()), (Some(100_000), Optimise::Size));
    }
}

#[test]
fn a_float_model_is_refused_and_a_float_output_is_marked() {
    let search = |numbers| {
        let bytes = convolutions(numbers);
        Fit::search(
            &Model::parse(&bytes).unwrap(),
            &only("H128"),
            &Budget::default(),
        )
    };
    let error = search(Numbers::Float).unwrap_err();
    assert!(matches!(error, Error::NothingOnNpu { .. }), "{error}");
    let fit = search(Numbers::Int8WithFloatOutput).unwrap();
    assert!(fit.best().doubts.contains(&Doubt::OnCpu(1)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..seeded() })]

    #[test]
    fn a_winner_is_within_budget_and_on_the_trade_off(
        accelerator in proptest::sample::select(Accelerator::ALL),
        sram in 0..3 * INNER_BYTES,
        latency in proptest::option::of(0.0..0.03),
    ) {
        let fit = search(&only(accelerator.name()), &budget(Some(sram), latency)).unwrap();
        if let Some(winner) = fit.winner() {
            prop_assert!(winner.usage().sram_bytes <= sram);
            prop_assert!(winner.usage().latency_s <= latency.unwrap_or(f64::MAX));
            let size = winner.setup.memory_mode().arena_cache_size.unwrap_or(u64::MAX);
            prop_assert!(size <= sram || winner.setup.optimise() == Optimise::Size);
        }
        let curve = fit.trade_off();
        prop_assert!(curve.contains(&fit.best()));
        prop_assert!(curve.iter().map(|it| it.usage().sram_bytes).is_sorted());
        let others = curve.iter().filter(|&&it| it != fit.best());
        prop_assert!(others.map(|it| it.usage().cycles).rev().is_sorted());
    }
}
