//! A verdict as JUnit XML.

use std::fmt::{self, Display};
use std::io;

use plain_text::printable;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::gate::{Finding, Status, Verdict};

const NAME: &str = "perf-report";

impl Verdict {
    /// A test case for each finding. What is invalid is an error, what else fails the gate is a
    /// failure, and what is unchecked is skipped. If nothing was checked, that is an error too.
    pub fn junit(&self) -> impl Display {
        fmt::from_fn(|f| {
            let (mut report, mut suite) = (Report::new(NAME), TestSuite::new(NAME));
            suite.test_cases.reserve_exact(self.findings.len() + 1);
            suite.add_test_cases(self.findings.iter().map(|it| self.test_case(it)));
            if self.checked_nothing() {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
                status.set_message("nothing was checked");
                suite.add_test_case(test_case(NAME, "results", status));
            }
            report.add_test_suite(suite);
            report.serialize(Utf8(f)).map_err(|_| fmt::Error)
        })
    }

    fn test_case(&self, finding: &Finding) -> TestCase {
        let mut status = match finding.status {
            Status::Invalid => TestCaseStatus::non_success(NonSuccessKind::Error),
            Status::Unchecked => TestCaseStatus::skipped(),
            _ if self.fails(finding) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            _ => TestCaseStatus::success(),
        };
        if !matches!(status, TestCaseStatus::Success { .. }) {
            let place = finding.origin.as_ref().map(|it| format!(" ({it})"));
            let message = format!("{}: {finding}{}", finding.status, place.unwrap_or_default());
            status.set_message(printable(message).to_string());
        }
        match &finding.metric {
            Some(metric) => test_case(&finding.subject(), metric, status),
            None => test_case(&finding.subject(), "result", status),
        }
    }
}

/// quick-junit would drop control characters, and two names could then become one.
fn test_case(class: &str, name: impl Display, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(printable(name).to_string(), status);
    case.set_classname(printable(class).to_string());
    case
}

/// Passes on the XML as it is written, which is in whole characters.
struct Utf8<W>(W);

impl<W: fmt::Write> io::Write for Utf8<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = str::from_utf8(bytes).map_err(io::Error::other)?;
        self.0.write_str(text).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
