//! A verdict as JUnit XML.

use std::fmt::{self, Display};

use super::markup;
use crate::gate::{Finding, Status, Verdict};

impl Verdict {
    /// A test case for each finding. What is invalid is an error, what else fails the gate is a
    /// failure, and what is unchecked is skipped. If nothing was checked, that is an error too.
    pub fn junit(&self) -> impl Display {
        fmt::from_fn(|f| {
            let count = |tag| {
                self.findings
                    .iter()
                    .filter(|finding| self.tag(finding) == Some(tag))
                    .count()
            };
            let idle = usize::from(self.checked_nothing());
            let (tests, errors) = (self.findings.len() + idle, count("error") + idle);
            let (failures, skipped) = (count("failure"), count("skipped"));
            let counts = format!(
                r#"name="perf-report" tests="{tests}" failures="{failures}" errors="{errors}""#
            );
            writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
            writeln!(
                f,
                "<testsuites {counts}>\n  <testsuite {counts} skipped=\"{skipped}\">"
            )?;
            for finding in &self.findings {
                self.test_case(f, finding)?;
            }
            if self.checked_nothing() {
                writeln!(
                    f,
                    r#"    <testcase classname="perf-report" name="results">"#
                )?;
                writeln!(
                    f,
                    "      <error message=\"nothing was checked\"/>\n    </testcase>"
                )?;
            }
            writeln!(f, "  </testsuite>\n</testsuites>")
        })
    }

    fn tag(&self, finding: &Finding) -> Option<&'static str> {
        match finding.status {
            Status::Invalid => Some("error"),
            Status::Unchecked => Some("skipped"),
            status => self.fails_on(status).then_some("failure"),
        }
    }

    fn test_case(&self, f: &mut fmt::Formatter<'_>, finding: &Finding) -> fmt::Result {
        let name = finding
            .metric
            .as_ref()
            .map_or_else(|| "result".to_owned(), ToString::to_string);
        write!(
            f,
            r#"    <testcase classname="{}" name="{}""#,
            markup(finding.subject()),
            markup(name)
        )?;
        let Some(tag) = self.tag(finding) else {
            return writeln!(f, "/>");
        };
        let place = finding
            .origin
            .as_ref()
            .map(|origin| format!(" ({origin})"))
            .unwrap_or_default();
        let message = markup(format!("{}: {finding}{place}", finding.status));
        writeln!(
            f,
            ">\n      <{tag} message=\"{message}\"/>\n    </testcase>"
        )
    }
}
