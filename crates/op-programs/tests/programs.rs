//! What holds for the stream without PyTorch. `op-test`'s tests run the programs.

use std::collections::HashSet;

use itertools::Itertools;
use op_cases::{Call, Case, Operand};
use op_programs::{Programs, family, operators};

fn programs(count: usize) -> Vec<Case> {
    Programs::new(1).take(count).collect()
}

#[test]
fn a_seed_decides_the_stream() {
    let texts = |seed| Vec::from_iter(Programs::new(seed).take(20).map(|it| format!("{it:?}")));
    assert_eq!(texts(5), texts(5));
    assert_ne!(texts(5), texts(6));
}

#[test]
fn programs_have_two_to_ten_of_many_operators() {
    let programs = programs(1500);
    let lengths: HashSet<_> = programs.iter().map(|it| operators(it).len()).collect();
    assert_eq!(lengths, (2..=10).collect());
    let apis: HashSet<_> = programs.iter().flat_map(operators).collect();
    assert!(apis.len() >= 250, "{}", apis.len());
    let families: HashSet<_> = apis.iter().map(|api| family(api).unwrap()).collect();
    for wanted in [
        "reduction",
        "view",
        "in place",
        "scatter",
        "matmul",
        "convolution",
    ] {
        assert!(families.contains(wanted), "{wanted}");
    }
    assert!(programs.iter().any(|it| it.backward));
    let tensors = || programs.iter().flat_map(Case::tensors);
    assert_eq!(tensors().map(|it| it.dtype).unique().count(), 10);
    assert!(tensors().any(|it| it.is_view()));
}

#[test]
fn pairs_seldom_repeat_while_others_are_untried() {
    let mut pairs = Vec::new();
    for case in programs(1000) {
        let Call::Chain(steps) = case.call else {
            panic!("a program is a chain")
        };
        for step in steps.iter().filter(|it| family(&it.api).is_some()) {
            if let Operand::Step(maker, _) = step.arguments[0].1
                && family(&steps[maker].api).is_some()
            {
                pairs.push((steps[maker].api.clone(), step.api.clone()));
            }
        }
    }
    // Drawn at random with the same weights, 15% repeat.
    let repeats = pairs.len() - pairs.iter().unique().count();
    assert!(repeats * 50 < pairs.len(), "{repeats} of {}", pairs.len());
}

#[test]
fn a_program_reads_back_from_its_text() {
    for case in programs(500) {
        let text = case.call.to_string();
        assert_eq!(
            Case::new(&text, case.slots).unwrap().call,
            case.call,
            "{text}"
        );
    }
}
