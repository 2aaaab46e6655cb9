//! One test for each rule and warning, with lines on both sides of it.

use std::path::Path;

use e2e_switches::{DumpItem, Remote};

use crate::{accepted, refused, switches, typed};

#[test]
fn v1_indexes_are_numbers_or_closed_ranges() {
    refused(
        "V1",
        &[
            "--ti x",
            "--ti -1",
            "--ti 1-",
            "--ti 1-2-3",
            "--ti 0,1.5",
            "--ti '1 2'",
        ],
    );
    assert_eq!(
        switches("--ti '7, 0 - 2,,7'").selection.indexes,
        [7..=7, 0..=2, 7..=7]
    );
}

#[test]
fn v2_priorities_may_have_open_ends() {
    refused(
        "V2",
        &["--priority high", "--priority=--", "--priority 1--2"],
    );
    let spans = switches("--priority -3,5,7-8,9-").selection.priorities;
    let ends: Vec<_> = spans.iter().map(|span| (span.low, span.high)).collect();
    assert_eq!(ends, [(0, Some(3)), (5, Some(5)), (7, Some(8)), (9, None)]);
    let all = switches("--priority=-").selection.priorities;
    assert_eq!((all.len(), all[0].low, all[0].high), (1, 0, None));
}

#[test]
fn v3_dump_items_are_known() {
    refused("V3", &["--dump in,foo", "--dump full,inputs"]);
    assert_eq!(
        switches("--dump 'Golden, IN,in'").data.dump,
        [DumpItem::Input, DumpItem::Golden].into()
    );
}

#[test]
fn an_unknown_dump_item_does_not_hide_the_others_from_the_rules() {
    refused(
        "V3",
        &["--no-prof --dump in,goldn", "--no-prof --dump x,y,in"],
    );
    refused("V3 R9", &["--no-prof --dump out,goldn"]);
}

#[test]
fn v4_devices_are_ids_or_ranges() {
    refused(
        "V4",
        &[
            "--devices a",
            "--devices ^",
            "--devices ^^1",
            "--devices 1-",
            "--devices -1",
        ],
    );
    accepted("", &["--devices 0-3,^1-2"]);
}

#[test]
fn v5_some_picked_device_remains() {
    refused("V5", &["--devices 1,^1", "--dev 8 --devices ^0-3,1-2"]);
    accepted("", &["--devices ^1", "--devices 1-2,^1"]);
}

#[test]
fn v6_there_is_at_least_one_run() {
    refused("V6", &["--run 0", "--run -3"]);
    assert_eq!(switches("--run 1").timing.repeats, 1);
}

#[test]
fn v7_a_core_limit_has_one_or_two_counts() {
    for limit in [
        "",
        ",",
        "0",
        "8,0",
        "-1",
        "1.5",
        "8|48",
        "1,2,3",
        "4294967297",
    ] {
        refused("V7", &[&format!("--core-limit='{limit}'")]);
    }
    let limit = switches("--core-limit ' , 48'")
        .execution
        .core_limit
        .unwrap();
    assert_eq!((limit.ai(), limit.vector()), (None, Some(48)));
}

#[test]
fn v8_a_fill_is_a_number() {
    refused(
        "V8",
        &["--clear-ub x", "--clear-l1 010", "--clear-l0 'bool(1)'"],
    );
    accepted("", &["--clear-ub 1 --clear-l1 1.5 --clear-l0 'int8(1)'"]);
}

#[test]
fn r1_super_kernel_refuses_explicit_reuse() {
    refused(
        "R1",
        &["--super-kernel -c -b", "--super-kernel -c -b release"],
    );
    accepted("", &["--super-kernel -c -b -b=off"]);
}

#[test]
fn r2_some_leg_is_on() {
    refused("R2", &["--eager=false", "--eager=no -c=0 -d=off"]);
    accepted(
        "",
        &["--eager=0 -c", "--eager=0 -d", "--eager=0 --aclgraph"],
    );
}

#[test]
fn r3_super_kernel_is_not_for_the_cpu() {
    refused("R3", &["--super-kernel -c --backend cpu"]);
    accepted("", &["--super-kernel -c -b=0 --backend npusim"]);
}

#[test]
fn r4_super_kernel_needs_a_graph_leg() {
    refused("R4", &["--super-kernel", "--super-kernel -c=false"]);
    accepted(
        "",
        &["--super-kernel -b=0 -d", "--super-kernel -b=0 --aclgraph"],
    );
}

#[test]
fn r5_the_simulator_prepares_no_data() {
    refused("R5", &["--no-prof --dump in --backend npusim"]);
    accepted("", &["--no-prof --dump in --backend cpu"]);
}

#[test]
fn r6_replay_keeps_the_default_golden_mode() {
    refused(
        "R6",
        &[
            "--manual-data-dirs d --golden-mode Promote",
            "--manual-data-dirs d --golden-mode Disable",
        ],
    );
    accepted(
        "",
        &["--manual-data-dirs d --golden-mode Promote --no-prof --dump in"],
    );
}

#[test]
fn r7_replay_does_not_go_with_validate() {
    refused("R7", &["--manual-data-dirs d --validate"]);
    accepted("", &["--manual-data-dirs d --validate --no-prof --dump in"]);
}

#[test]
fn r8_is_dropped_so_replay_runs_on_the_cpu() {
    let replay = switches("--manual-data-dirs d --backend cpu");
    assert_eq!(replay.data.folders, [Path::new("d")]);
}

#[test]
fn r9_prepared_data_has_inputs() {
    refused("R9", &["--no-prof", "--no-prof --dump out,golden"]);
    accepted("W3", &["--no-prof --dump"]);
}

#[test]
fn r10_prepared_data_is_files() {
    refused("R10", &["--no-prof --dump in --dump-format print"]);
    accepted("", &["--dump in --dump-format print"]);
}

#[test]
fn r11_a_disabled_golden_is_not_prepared() {
    refused("R11", &["--no-prof --dump --golden-mode Disable"]);
    accepted(
        "",
        &[
            "--no-prof --dump in --golden-mode Disable",
            "--dump golden --golden-mode Disable",
        ],
    );
}

#[test]
fn r12_data_is_prepared_in_one_folder() {
    refused("R12", &["--no-prof --dump in --manual-data-dirs a b"]);
    accepted("", &["--manual-data-dirs a b"]);
}

#[test]
fn r13_several_plugins_give_no_default_folder() {
    refused("R13", &["--no-prof --dump in --plugin a,b"]);
    accepted(
        "",
        &[
            "--no-prof --dump in --plugin a,b --manual-data-dirs d",
            "--plugin a,b",
        ],
    );
}

#[test]
fn r14_remote_timing_needs_an_endpoint() {
    refused("R14", &["--xpu-perf"]);
    assert!(
        typed("--xpu-perf")
            .resolve(Remote::Configured)
            .unwrap()
            .checking
            .time_remote
    );
}

#[test]
fn r15_a_remote_golden_needs_an_endpoint() {
    refused("R15", &["--golden-mode XPU"]);
    assert!(
        typed("--golden-mode XPU")
            .resolve(Remote::Configured)
            .is_ok()
    );
}

#[test]
fn w1_super_kernel_turns_reuse_off() {
    accepted(
        "W1",
        &["--super-kernel -c", "--super-kernel -c --backend npusim"],
    );
    assert!(!switches("--super-kernel -c").execution.reuse_binaries);
}

#[test]
fn w2_the_simulator_turns_reuse_off() {
    accepted("W2", &["--backend npusim", "--backend npusim -b"]);
    accepted("", &["--backend npusim -b=false"]);
    assert!(!switches("--backend npusim -b").execution.reuse_binaries);
}

#[test]
fn w3_remote_outputs_are_dumped_only_with_an_endpoint() {
    accepted("W3", &["--dump", "--dump FULL", "--dump xpu"]);
    assert_eq!(
        switches("--dump xpu,in").data.dump,
        [DumpItem::Input].into()
    );
    let remote = typed("--dump").resolve(Remote::Configured).unwrap();
    assert_eq!((remote.data.dump.len(), remote.warnings.len()), (4, 0));
}

#[test]
fn f1_a_mistyped_boolean_is_refused() {
    refused(
        "F1",
        &[
            "-c=flase",
            "-c=n",
            "-cd",
            "--const=",
            "-d 00",
            "-c release",
            "-b debug",
        ],
    );
    refused(
        "F1",
        &[
            "--eager=f",
            "--warmup nope",
            "--task-prof ' false' --backend npusim",
        ],
    );
}

#[test]
fn f1_a_reversed_range_is_refused() {
    refused(
        "F1",
        &[
            "--ti 3-1",
            "--devices 5-2",
            "--devices 0,^5-2",
            "--priority 2-1",
        ],
    );
    accepted("", &["--ti 3-3 --devices 5-5 --priority 0-0"]);
}

#[test]
fn f7_zero_is_a_seed() {
    assert_eq!(switches("--seed 0").checking.seed, Some(0));
    assert_eq!(switches("").checking.seed, None);
}

#[test]
fn every_error_is_reported_in_checking_order() {
    let values = "--core-limit 0 --run 0 --devices a --dump x --priority x --ti x --clear-ub x";
    let rules = "--super-kernel -b --eager=0 --backend cpu --no-prof --xpu-perf --warmup n";
    refused(
        "V1 V2 V3 V4 V6 V7 R1 R2 R3 R4 V8 R9 R14 F1",
        &[&format!("{rules} {values}")],
    );
    refused("invalid_int", &[&format!("{values} --seed x")]);
}
