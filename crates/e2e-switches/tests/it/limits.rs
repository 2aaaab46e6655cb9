//! Sizes and counts at and past their limits.

use std::iter::repeat;

use e2e_switches::{Code, parse};

use crate::{accepted, refused, rejection, switches};

#[test]
fn rows_are_counted_without_being_listed() {
    accepted("", &["--ti 0-1048575", "--ti 18446744073709551615"]);
    refused(
        "out_of_range",
        &["--ti 0-1048575,0", "--ti 0-18446744073709551615"],
    );
    refused("V1", &["--ti 0-18446744073709551616"]);
}

#[test]
fn a_range_of_priorities_may_have_any_size() {
    let spans = switches("--priority 0-18446744073709551615")
        .selection
        .priorities;
    assert_eq!(spans[0].high, Some(u64::MAX));
}

#[test]
fn there_are_at_most_4096_devices() {
    assert_eq!(
        switches("--devices 4095").machine.devices.blacklist.len(),
        4095
    );
    accepted("", &["--dev 4096"]);
    refused(
        "out_of_range",
        &[
            "--devices 4096",
            "--devices ^0-99999999999",
            "--dev 4097 --devices 0",
        ],
    );
}

#[test]
fn counts_make_sense() {
    refused(
        "out_of_range",
        &["--tc -1", "--dev -1", "--pc 0", "--proc-timeout -1"],
    );
    refused("out_of_range", &["--run 18446744073709551616"]);
}

#[test]
fn an_integer_has_at_most_38_digits() {
    accepted("", &[&format!("--seed -{}", "9".repeat(38))]);
    for digit in ["0", "9"] {
        refused("invalid_int", &[&format!("--seed 1{}", digit.repeat(38))]);
    }
}

#[test]
fn a_command_line_has_at_most_10_000_words() {
    let line = || ["-i", "x"].into_iter().chain(repeat("-c"));
    assert!(parse(line().take(10_000)).is_ok());
    assert!(parse(line().take(10_001)).is_err());
    assert_eq!(
        parse(line()).unwrap_err().errors()[0].code,
        Code::OutOfRange
    );
}

#[test]
fn a_command_line_has_at_most_1_mib() {
    let outcome = |bytes: usize| parse(["-i", &"x".repeat(bytes - 2)]);
    assert!(outcome(1 << 20).is_ok());
    assert_eq!(
        outcome((1 << 20) + 1).unwrap_err().errors()[0].code,
        Code::OutOfRange
    );
}

#[test]
fn a_message_repeats_little_of_a_long_value() {
    let message = rejection(&format!("--ti x{}", "é".repeat(10_000))).to_string();
    assert!(
        message.matches('é').count() < 60 && message.ends_with("é...`"),
        "{message}"
    );
}
