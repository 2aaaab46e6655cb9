//! Outcomes as JUnit XML.

use quick_xml::escape::escape;

use crate::{Outcome, Status};

/// One suite called `name`, with a test for each case.
pub fn junit(name: &str, outcomes: &[Outcome]) -> String {
    let count = |status| {
        outcomes
            .iter()
            .filter(|outcome| outcome.status == status)
            .count()
    };
    let (tests, failures, skipped) = (outcomes.len(), count(Status::Fail), count(Status::Skip));
    let time: f64 = outcomes.iter().map(|outcome| outcome.duration_s).sum();
    let (name, cases) = (
        text(name),
        outcomes.iter().map(test_case).collect::<String>(),
    );
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{name}" tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}" time="{time:.3}">
{cases}  </testsuite>
</testsuites>
"#
    )
}

fn test_case(outcome: &Outcome) -> String {
    let verdict = match outcome.status {
        Status::Pass => String::new(),
        Status::Skip => r#"<skipped message="nothing was compared"/>"#.to_owned(),
        Status::Fail => {
            let message = text(&outcome.failures().join("; "));
            let (place, seed) = (text(&outcome.place), outcome.seed);
            format!(r#"<failure message="{message}">{place}, --seed {seed}: {message}</failure>"#)
        }
    };
    let (name, api, time) = (
        text(&outcome.testcase_name),
        text(&outcome.api_name),
        outcome.duration_s,
    );
    format!(
        "    <testcase name=\"{name}\" classname=\"{api}\" time=\"{time:.3}\">{verdict}</testcase>\n"
    )
}

/// XML cannot hold most control characters in any form.
fn text(raw: &str) -> String {
    let is_barred = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    escape(raw.replace(is_barred, " ")).into_owned()
}
