//! Outcomes as JUnit XML.

use std::time::Duration;

use plain_text::printable;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::{Outcome, Status};

/// One suite called `name`, with a test for each case.
pub fn junit(name: &str, outcomes: &[Outcome]) -> String {
    let mut suite = TestSuite::new(printable(name).to_string());
    suite.add_test_cases(outcomes.iter().map(test_case));
    suite.set_time(suite.test_cases.iter().filter_map(|case| case.time).sum());
    let mut report = Report::new("op-test");
    report.add_test_suite(suite);
    report.to_string().expect("XML can be written to memory")
}

fn test_case(outcome: &Outcome) -> TestCase {
    let mut status = match outcome.status {
        Status::Pass => TestCaseStatus::success(),
        Status::Skip | Status::KnownFailure => TestCaseStatus::skipped(),
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    if outcome.status == Status::KnownFailure {
        let mark = printable(outcome.known_failure.as_deref().unwrap_or_default());
        status.set_type("XFAIL");
        status.set_message(format!("known failure: {mark}"));
        status.set_description(printable(outcome.failures().join("; ")).to_string());
    } else if outcome.status == Status::Fail {
        let message = printable(outcome.failures().join("; ")).to_string();
        let (place, seed) = (printable(&outcome.place), outcome.seed);
        status.set_description(format!("{place}, --seed {seed}: {message}"));
        status.set_message(message);
    } else {
        // A success has no place for a message, and drops it.
        status.set_message(printable(outcome.skips().join("; ")).to_string());
    }
    let mut case = TestCase::new(printable(&outcome.testcase_name).to_string(), status);
    case.set_classname(printable(&outcome.api_name).to_string());
    case.set_time(Duration::try_from_secs_f64(outcome.duration_s).unwrap_or_default());
    case
}
