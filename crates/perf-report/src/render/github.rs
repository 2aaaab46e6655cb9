//! A verdict as GitHub's workflow commands.

use std::fmt::{self, Display};

use plain_text::printable;

use crate::gate::{Status, Verdict};

impl Verdict {
    /// An annotation for each finding that is not a pass, and then one for the whole.
    pub fn annotations(&self) -> impl Display {
        fmt::from_fn(|f| {
            for finding in self
                .findings
                .iter()
                .filter(|finding| finding.status != Status::Pass)
            {
                let level = if self.fails_on(finding.status) {
                    "error"
                } else {
                    "warning"
                };
                let title = property(&format!("{}: {}", finding.status, finding.subject()));
                writeln!(f, "::{level} title={title}::{}", data(&finding.to_string()))?;
            }
            let level = if self.checked_nothing() {
                "error"
            } else {
                "notice"
            };
            writeln!(f, "::{level} title=perf-report::{}", self.summary())
        })
    }
}

fn data(text: &str) -> String {
    let text = text.replace('%', "%25").replace('\r', "%0D");
    printable(text.replace('\n', "%0A")).to_string()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
