//! The estimates file.

use conv_cost::{Bytes, Cost, Cycles, PerStage, PlanEstimates, Stage};
use proptest::prelude::*;

use crate::profiles::{cost, plan};

/// Line N holds N and 100 N, except that the exchange's memory is unknown.
fn file() -> String {
    let lines = (1..=14).map(|line| format!("{line} {}\n", line * 100));
    String::from_iter(lines).replace("600", "18446744073709551615")
}

/// The message for `text`, and the part of it that is marked.
fn refusal(text: &str) -> (String, &str) {
    let error = text.parse::<PlanEstimates>().expect_err("a refusal");
    (error.to_string(), &text[error.span().expect("a span")])
}

#[test]
fn lines_are_the_splits_the_stages_and_the_total() {
    let estimates: PlanEstimates = file().parse().unwrap();
    assert_eq!(
        (estimates.parallel_split.get(), estimates.serial_split.get()),
        (1, 100)
    );
    assert_eq!(estimates.stages[Stage::Broadcast], cost(2, 200));
    assert_eq!(
        estimates.stages[Stage::Exchange],
        Cost {
            cycles: Some(Cycles(6)),
            memory: None
        }
    );
    assert_eq!(estimates.stages[Stage::OutputCast], cost(13, 1300));
    assert_eq!(estimates.total, cost(14, 1400));
    assert_eq!(estimates.to_string(), file());
}

#[test]
fn any_white_space_separates() {
    let messy = format!(
        "\n {}",
        file().replace(' ', " \t").replace('\n', "\r\n\r\n")
    );
    assert_eq!(messy.parse(), Ok(file().parse::<PlanEstimates>().unwrap()));
}

#[test]
fn a_wrong_word_is_marked() {
    let cases = [
        ("1 100", "1 0", "0", "serialSplit"),
        ("9 900", "-9 900", "-9", "compute cycles"),
        (
            "900",
            "18446744073709551616",
            "18446744073709551616",
            "compute memory",
        ),
        ("1400", "1400 15", "15", "the file to end"),
    ];
    for (good, bad, word, expected) in cases {
        let text = file().replacen(good, bad, 1);
        let (message, marked) = refusal(&text);
        assert!(
            message.starts_with(&format!("expected {expected}")),
            "{message}"
        );
        assert_eq!(marked, word);
    }
}

#[test]
fn f7_a_short_file_is_an_error() {
    let (message, _) = refusal(file().trim_end_matches("14 1400\n"));
    assert!(message.starts_with("expected total cycles") && message.ends_with("end of the file"));
    assert!(refusal("").0.starts_with("expected parallelSplit"));
}

fn any_cost() -> impl Strategy<Value = Cost> {
    let figure = || prop::option::of(0..u64::MAX);
    (figure(), figure()).prop_map(|(cycles, memory)| Cost {
        cycles: cycles.map(Cycles),
        memory: memory.map(Bytes),
    })
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn print_then_parse(
        (tiles, splits) in (1..=u64::MAX, 1..=u64::MAX),
        stages in prop::array::uniform12(any_cost()),
        total in any_cost(),
    ) {
        let mut estimates = plan(tiles, splits, total);
        estimates.stages = PerStage::from_fn(|stage| stages[stage as usize]);
        prop_assert_eq!(estimates.to_string().parse(), Ok(estimates));
    }
}
