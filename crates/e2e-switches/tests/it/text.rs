//! What people read: the help, the summary and the messages.

use e2e_switches::Remote;
use insta::assert_snapshot;

use crate::{help, rejection, switches, typed};

#[test]
fn the_help() {
    let help = help();
    assert!(help.lines().all(|line| line.len() <= 100));
    assert_snapshot!(help);
}

#[test]
fn the_examples_in_the_help_are_accepted() {
    let help = help();
    let (_, examples) = help.split_once("Examples:\n").unwrap();
    assert_eq!(examples.lines().count(), 4);
    for example in examples.lines() {
        assert!(typed(example).resolve(Remote::Absent).is_ok(), "{example}");
    }
}

#[test]
fn a_summary_of_the_defaults() {
    assert_snapshot!(switches(""));
}

#[test]
fn a_summary_of_a_simulated_run() {
    assert_snapshot!(switches(
        "--sheet conv -a all.csv --po progress --config ttk.yaml -t a,b --ti 0,5-7 --tc 2 \
         --op torch.add --no-op torch.mul --priority 1,3- --rerun FAIL -c -d --aclgraph \
         --fullgraph 1 --super-kernel --core-limit 8 --backend npusim --compare cosine \
         --input-dist normal --seed 0 --plugin hooks --provider lab --dump --dump-format npy \
         --dump-on-fail --manual-data-dirs new old --devices 0-7,^3 --proc-timeout 60 \
         --proc-no-reuse --no-memory-check --plat Ascend910B2 --clear-ub 0xff --clear-l1 nan \
         --clear-l0 'half(1.5)' --sim-cores 0 --sim-obj k.o --sim-output sim --sim-report"
    ));
}

#[test]
fn a_summary_of_preparing_data() {
    assert_snapshot!(switches(
        "--no-prof --dump in -c --aclgraph --backend cpu --dl 1"
    ));
}

#[test]
fn a_summary_marks_settings_that_the_backend_does_not_use() {
    let summary = switches("-c --backend cpu --core-limit 8 --sim-report").to_string();
    for mark in [
        "8 (unused on the CPU)",
        "Simulator (unused without --backend npusim)",
    ] {
        assert!(summary.contains(mark), "{summary}");
    }
    assert!(!summary.contains("binary reuse"), "{summary}");
}

#[test]
fn the_messages() {
    let lines = [
        "--con",
        "--seed",
        "--validate=no",
        "--seed 0x10",
        "--dl 4",
        "--backend CPU",
        "-o a -a b extra",
        "--zzz",
        "--ti x --priority high --dump all --devices a --run 0 --core-limit '8|48'",
        "--super-kernel -b --eager=off --backend cpu --devices 1,^1",
        "--clear-ub 010 --clear-l1 'bool(1)' --clear-l0 0xffffffff",
        "--manual-data-dirs a --validate --golden-mode XPU --xpu-perf",
        "--no-prof --backend npusim --dump golden --dump-format print \
         --golden-mode Disable --plugin a,b",
        "--no-prof --dump in --manual-data-dirs a b",
        "-cd --warmup flase --devices 5-2 --ti 0-9999999 --pc 0",
    ];
    let shown = lines.map(|line| format!("$ {line}\n{}\n", rejection(line)));
    assert_snapshot!(shown.join("\n"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let line = "--sheet 'a\u{1b}[2J\nb'";
    let error = rejection("--ti 'a\u{1b}[2J\nb'").to_string();
    // The command line is quoted for a shell, which reads a line end in octal.
    for (shown, line_end) in [
        (typed(line).to_string(), r"\012b"),
        (switches(line).to_string(), r"\nb"),
        (error, r"\nb"),
    ] {
        assert!(
            !shown.contains('\u{1b}') && shown.contains(line_end),
            "{shown}"
        );
    }
}
