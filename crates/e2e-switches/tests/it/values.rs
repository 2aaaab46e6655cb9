//! What values mean, and the defaults that depend on other options.

use std::path::Path;

use e2e_switches::Fill;

use crate::{accepted, refused, switches};

#[test]
fn booleans_ignore_letter_case() {
    let is_on = |word| switches(&format!("-b={word}")).execution.reuse_binaries;
    assert_eq!(
        ["true", "Yes", "ON", "1", "-1", "release"].map(is_on),
        [true; 6]
    );
    assert_eq!(["False", "NO", "off", "0"].map(is_on), [false; 4]);
}

#[test]
fn integers_are_read_as_python_reads_them() {
    let seed = |text| switches(&format!("--seed='{text}'")).checking.seed.unwrap();
    assert_eq!(["+7", "-007", "1_000", " 3 "].map(seed), [7, -7, 1000, 3]);
    assert_eq!(seed("18446744073709551616"), 1 << 64);
    for text in ["", "0x10", "1.0", "1e3", "_1", "1_", "1__0", "+-1", "- 1"] {
        refused("invalid_int", &[&format!("--seed='{text}'")]);
    }
    assert!(switches("--fullgraph 01").execution.fullgraph);
}

#[test]
fn picks_and_a_count_give_a_blacklist() {
    let cases: [(_, _, &[u16], _); 7] = [
        ("", None, &[], "all"),
        ("--dev 2", Some(2), &[], "0-1"),
        ("--devices 5,0-2,^1", Some(6), &[1, 3, 4], "0, 2, 5"),
        ("--devices 0-7,^6-9", Some(6), &[], "0-5"),
        ("--devices ^4,^1-2", None, &[1, 2, 4], "all but 1-2, 4"),
        ("--dev 3 --devices ^1,^7", Some(3), &[1, 7], "0, 2"),
        ("--dev 2 --devices 5", Some(2), &[0, 1], "none"),
    ];
    for (line, count, blacklist, shown) in cases {
        let devices = switches(line).machine.devices;
        assert_eq!(
            (devices.count, &*devices.blacklist),
            (count, blacklist),
            "{line}"
        );
        assert_eq!(devices.to_string(), shown);
    }
}

#[test]
fn a_fill_has_a_type() {
    let cases = [
        ("0", "int32(0)"),
        ("00", "int32(0)"),
        ("-0X_fF", "int32(-255)"),
        ("0o17", "int32(15)"),
        ("0b101", "int32(5)"),
        ("1_0.5", "float32(10.5)"),
        ("1e3", "float32(1000.0)"),
        ("-inf", "float32(-inf)"),
        ("NaN", "float32(nan)"),
        ("half( 2 )", "float16(2.0)"),
        ("float16(65519)", "float16(65519.0)"),
        ("UINT8(7)", "uint8(7)"),
        ("Half(1)", "float16(1.0)"),
        ("int8(-128)", "int8(-128)"),
        ("int16(3.0)", "int16(3)"),
        ("uint64(0xffffffffffffffff)", "uint64(18446744073709551615)"),
    ];
    for (text, shown) in cases {
        assert_eq!(text.parse::<Fill>().unwrap().to_string(), shown);
    }
}

#[test]
fn a_fill_is_never_cut_to_fit() {
    let too_large = [
        "0xffffffff",
        "int8(128)",
        "uint8(-1)",
        "1e39",
        "float16(65520)",
    ];
    let not_whole = ["int8(1.5)", "int8(nan)", "int64(inf)"];
    let malformed = [
        "",
        "0x",
        "0x-1",
        "1_.5",
        "int8()",
        "int8(1",
        "(1)",
        "complex64(1)",
    ];
    for text in too_large.iter().chain(&not_whole).chain(&malformed) {
        refused("V8", &[&format!("--clear-ub='{text}'")]);
    }
}

#[test]
fn a_huge_fill_becomes_neither_an_infinity_nor_a_float() {
    let long_integer = format!("2{}", "0".repeat(38));
    for text in ["1e999", "float64(-1e309)", &long_integer] {
        refused("V8", &[&format!("--clear-ub='{text}'")]);
    }
    accepted("", &["--clear-ub 'float64(1E308)' --clear-l1 Infinity"]);
}

#[test]
fn prepared_data_goes_next_to_the_plugin() {
    let cases = [
        ("", "manual_data"),
        ("--plugin ops.py", "manual_data"),
        ("--plugin hooks/ops.py", "hooks/manual_data"),
        ("--plugin hooks/v1.2", "hooks/v1.2/manual_data"),
        ("--plugin hooks --manual-data-dirs saved", "saved"),
    ];
    for (line, folder) in cases {
        let data = switches(&format!("--no-prof --dump in {line}")).data;
        assert_eq!(data.folders, [Path::new(folder)]);
    }
}

#[test]
fn the_simulator_overrides_timing_but_only_defaults_counts() {
    let summary = |line: &str| {
        let all = switches(line);
        let timing = all.timing;
        let overridden = (timing.warmup, timing.profile, timing.deterministic_level);
        (overridden, timing.repeats, all.machine.workers)
    };
    assert_eq!(summary("--dl 2"), ((true, true, 2), 3, None));
    assert_eq!(summary("--backend npusim"), ((false, false, 0), 1, Some(1)));
    assert_eq!(
        summary("--backend npusim --warmup on --task-prof on --dl 2 --run 5 --pc 4"),
        ((false, false, 0), 5, Some(4))
    );
}
