//! The CSV of a run that only validates.

use itertools::Itertools;

use super::cells::as_text;
use super::layout::PLAIN;
use crate::Outcome;

/// What `--validate -o` writes.
pub fn validation_csv(outcomes: &[Outcome]) -> Vec<u8> {
    let mut csv = PLAIN.line(&["testcase_name", "api_name", "status", "fail_reason"]);
    for outcome in outcomes.iter().sorted_by_key(|it| &it.testcase_name) {
        let cells = [
            &outcome.testcase_name,
            &outcome.api_name,
            outcome.validity(),
            &outcome.failures().join("; "),
        ];
        csv.extend(PLAIN.line(&cells.map(as_text)));
    }
    csv
}
