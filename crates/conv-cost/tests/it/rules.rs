//! The rule table, and the names of stages and passes.

use conv_cost::{Pass, Rule, Rules, Stage};
use proptest::prelude::*;
use proptest::sample::select;

fn stages(rules: &Rules, name: &str) -> [&'static str; 2] {
    [true, false].map(|in_loop| rules.stage(name, in_loop).map_or("unknown", Stage::name))
}

#[test]
fn the_first_standard_rule_to_match_wins() {
    // Each name also holds the text of the rule after its own.
    let cases = [
        ("PreArrange/weightsRearranged", ["transform", "broadcast"]),
        ("preRegroup/weightsRearranged", ["transform", "broadcast"]),
        (
            "tileLevelActs/weightsRearranged",
            ["transform", "rearrangement"],
        ),
        ("ExchangePre/tileLevelActs", ["broadcast"; 2]),
        ("dynamicSlice/ExchangePre", ["exchange"; 2]),
        ("dynamicUpdate/dynamicSlice", ["dynamicSlice"; 2]),
        ("Reduce/dynamicUpdate", ["dynamicUpdate"; 2]),
        ("Cast/Reduce", ["reduction"; 2]),
        ("Convolve/Cast", ["outputCast"; 2]),
        ("Padding/Convolve", ["compute"; 2]),
        ("Transpose/Padding", ["transform"; 2]),
        ("Transpose", ["transform", "broadcast"]),
        ("convolve", ["unknown"; 2]),
    ];
    for (name, expected) in cases {
        assert_eq!(stages(&Rules::default(), name), expected, "{name}");
    }
}

#[test]
fn a_users_rules_come_first() {
    let rules = "# ours\r CastIn = INPUTSCAST \r\nPack=transform, broadcast"
        .parse()
        .unwrap();
    assert_eq!(stages(&rules, "CastIn"), ["inputsCast"; 2]);
    assert_eq!(stages(&rules, "Convolve/Pack"), ["transform", "broadcast"]);
    assert_eq!(stages(&rules, "Cast"), ["outputCast"; 2]);
}

#[test]
fn a_wrong_line_is_marked() {
    let cases = [
        ("Pack compute", "expected TEXT=STAGE"),
        ("Pack=computer", "expected one of broadcast, rearrangement"),
        ("=compute", "expected part of a program's name"),
        ("conv-rules/2", "expected conv-rules/1"),
    ];
    for (line, expected) in cases {
        let text = format!("A=compute\n{line}\n");
        let error = text.parse::<Rules>().unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
        assert_eq!(&text[error.span().unwrap()], line);
    }
}

#[test]
fn a_file_holds_at_most_a_thousand_rules() {
    assert!("A=compute\n".repeat(1000).parse::<Rules>().is_ok());
    assert!("A=compute\n".repeat(1001).parse::<Rules>().is_err());
}

#[test]
fn names_read_back() {
    for stage in Stage::ALL {
        assert_eq!(stage.to_string().parse(), Ok(stage));
    }
    for pass in Pass::ALL {
        assert_eq!(pass.to_string().parse(), Ok(pass));
    }
}

fn any_rule() -> impl Strategy<Value = Option<Rule>> {
    let parts = (
        "[a-c#=, /é\n\r]{0,5}",
        select(&Stage::ALL),
        select(&Stage::ALL),
    );
    parts.prop_map(|(text, inside, outside)| Rule::new(&text, inside, outside).ok())
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn print_then_parse(rules in prop::collection::vec(any_rule(), 0..9)) {
        let rules = Rules::from_iter(rules.into_iter().flatten());
        prop_assert_eq!(rules.to_string().parse(), Ok(rules));
    }
}
