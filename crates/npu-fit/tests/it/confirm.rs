//! `confirm`, with stand-ins for Vela whose figures are known.

use npu_config::{Areas, Layout, Options, Setup, Usage};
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
    let mut fit = search(options, &budget(Some(SRAM), None)).unwrap();
    assert!(fit.winner().is_some());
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
