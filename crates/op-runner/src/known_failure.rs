//! The column `known_failure`: a case that is marked fails the run only once it passes.

use e2e_switches::Leg;
use op_cases::Row;

use crate::{Failure, Outcome, Status};

/// Gives `outcome` the status that it has under the mark of `row`, if there is one.
pub(crate) fn apply(row: &Row, outcome: &mut Outcome) {
    let Some(mark) = row.known_failure() else {
        return;
    };
    let named = named_legs(mark);
    let is_marked = |leg| named.is_empty() || named.contains(&leg);
    let legs_with = |status| {
        let legs = outcome.legs.iter().filter(move |leg| leg.status == status);
        legs.map(|leg| leg.name)
    };
    let passes = match named.is_empty() {
        true => (outcome.status == Status::Pass).then(|| "the case".to_owned()),
        false => (legs_with(Status::Pass).find(|leg| named.contains(leg)))
            .map(|leg| format!("the {leg} leg")),
    };
    // A row that is invalid has shown no fault, and neither has a broken reference or file.
    let is_excused = |error: &Failure| {
        let is_ours =
            [Failure::DUMP, Failure::REPLAY, Failure::GOLDEN].contains(&error.reason.as_str());
        named.is_empty() && error.column.is_none() && !is_ours
    };
    let is_known = outcome.errors.iter().all(is_excused) && legs_with(Status::Fail).all(is_marked);
    if let Some(what) = passes {
        let message = format!(
            "{what} passes; remove the mark, or name the legs that fail, as in `const: why`"
        );
        outcome.errors.push(Failure {
            column: Some("known_failure".into()),
            ..Failure::new("UNEXPECTED_PASS", message)
        });
        outcome.status = Status::Fail;
    } else if outcome.status == Status::Fail && is_known {
        outcome.status = Status::KnownFailure;
    }
}

/// The legs in a mark such as `const, dynamic: why`. Any other mark names none.
fn named_legs(mark: &str) -> Vec<Leg> {
    let start = mark.split(':').next().unwrap_or_default().to_lowercase();
    let words = start.split([',', ';', ' ']).filter(|word| !word.is_empty());
    words
        .map(str::parse)
        .collect::<Result<_, _>>()
        .unwrap_or_default()
}
