//! `confirm`, with stand-ins for Vela whose figures are known.

use npu_config::{Areas, Layout, Optimise, Options, Setup, Usage};
use npu_fit::{Doubt, Fit};

use crate::{budget, only, search};

const SRAM: u64 = 1 << 20;

fn usage(setup: &Setup, cycles: u64, sram: u64) -> Usage {
    let bytes = Areas {
        constants: 0,
        arena: 0,
        cache: sram,
    };
    Usage::estimated(setup, cycles, bytes)
}

/// Also gives how many setups were measured.
fn confirmed(options: &Options, vela: impl Fn(&Setup) -> Option<Usage>) -> (Fit, usize) {
    let fit = search(options, &budget(Some(SRAM), None)).unwrap();
    assert!(fit.winner().is_some());
    confirm(fit, vela)
}

fn confirm(mut fit: Fit, vela: impl Fn(&Setup) -> Option<Usage>) -> (Fit, usize) {
    let mut runs = 0;
    let measure = |setups: &[&Setup]| {
        runs += setups.len();
        Ok::<_, ()>(setups.iter().map(|it| vela(it)).collect())
    };
    fit.confirm(measure).unwrap();
    (fit, runs)
}

#[test]
fn a_winner_that_keeps_its_promise_takes_one_round() {
    let (fit, runs) = confirmed(&Options::default(), |it| Some(usage(it, 1000, 1000)));
    let winner = fit.winner().unwrap();
    assert_eq!((winner.usage().cycles, runs), (1000, 4));
    assert!(winner.estimated.cycles > 100_000 && winner.doubts.is_empty());
}

#[test]
fn a_slower_setup_wins_if_the_leaders_are_over_budget() {
    let is_honest = |it: &Setup| it.accelerator().macs() == 64 && it.layout() == Layout::Shared;
    let sram = |it: &Setup| if is_honest(it) { 1000 } else { SRAM + 1 };
    let (fit, _) = confirmed(&Options::default(), |it| Some(usage(it, 1000, sram(it))));
    let winner = fit.winner().unwrap();
    assert!(is_honest(&winner.setup) && winner.measured.is_some());
}

#[test]
fn nothing_wins_if_all_are_over_budget() {
    let (fit, _) = confirmed(&only("Y256"), |it| Some(usage(it, 1000, SRAM + 1)));
    assert!(fit.candidates().all(|it| !it.fits()));
    assert_eq!(fit.best().excesses[0].used, (SRAM + 1) as f64);
}

#[test]
fn nothing_wins_if_vela_always_fails() {
    let (fit, _) = confirmed(&only("H128"), |_| None);
    assert!(fit.winner().is_none());
    let mut candidates = fit.candidates();
    assert!(candidates.all(|it| it.doubts.contains(&Doubt::RuledOut) || !it.excesses.is_empty()));
}

#[test]
fn an_error_leaves_the_estimates() {
    let mut fit = search(&only("H128"), &budget(Some(SRAM), None)).unwrap();
    let before = fit.best().clone();
    assert_eq!(fit.confirm(|_| Err("no Vela")), Err("no Vela"));
    assert_eq!(fit.best(), &before);
}

fn shared(mut options: Options) -> Options {
    options.memory_mode = Some("Shared_Sram".into());
    options
}

/// The estimate of the least SRAM.
fn least(options: &Options) -> u64 {
    let fit = search(options, &budget(Some(0), None)).unwrap();
    fit.best().estimated.sram_bytes
}

#[test]
fn a_budget_that_all_just_miss_takes_few_runs() {
    let options = shared(Options::default());
    let need = least(&options);
    let fit = search(&options, &budget(Some(need - 1), None)).unwrap();
    let (fit, runs) = confirm(fit, |it| Some(usage(it, 1000, need)));
    assert!(fit.winner().is_none());
    assert!((1..=8).contains(&runs), "{runs}");
}

#[test]
fn constants_that_are_all_larger_than_estimated_take_about_one_run_for_each_accelerator() {
    let mut options = Options::default();
    options.memory_mode = Some("Sram_Only".into());
    let sram = least(&options) * 5 / 4;
    let bytes = Areas {
        constants: sram,
        arena: 0,
        cache: 1,
    };
    let fit = search(&options, &budget(Some(sram), None)).unwrap();
    assert!(fit.winner().is_some());
    let (fit, runs) = confirm(fit, |it| Some(Usage::estimated(it, 1000, bytes)));
    assert!(fit.winner().is_none());
    assert!(runs <= 16, "{runs}");
}

#[test]
fn the_least_sram_is_tried_when_a_target_is_overrun() {
    let options = shared(only("H128"));
    let need = least(&options);
    let fit = search(&options, &budget(Some(need), None)).unwrap();
    let overrun = |it: &Setup| u64::from(it.optimise() == Optimise::Performance);
    let (fit, _) = confirm(fit, |it| Some(usage(it, 1000, need + overrun(it))));
    assert_eq!(fit.winner().unwrap().setup.optimise(), Optimise::Size);
}

#[test]
fn no_size_beyond_the_budget_is_compiled() {
    let options = shared(only("H128"));
    let curve = search(&options, &budget(None, None)).unwrap();
    for point in curve.trade_off() {
        let sram = point.estimated.sram_bytes - 1;
        confirm(search(&options, &budget(Some(sram), None)).unwrap(), |it| {
            let size = it.memory_mode().arena_cache_size.unwrap_or(u64::MAX);
            assert!(size <= sram || it.optimise() == Optimise::Size, "{size}");
            Some(usage(it, u64::from(u32::MAX), 1000))
        });
    }
}
