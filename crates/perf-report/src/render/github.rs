//! A verdict as GitHub's workflow commands.

use std::fmt::{self, Display};

use plain_text::printable;

use crate::gate::{Status, Verdict};

impl Verdict {
    /// An annotation for each finding that is not a pass, and then one for the whole.
    pub fn annotations(&self) -> impl Display {
        fmt::from_fn(|f| {
            let level = |is_error, otherwise| if is_error { "error" } else { otherwise };
            for finding in self.findings.iter().filter(|it| it.status != Status::Pass) {
                let level = level(self.fails(finding), "warning");
                let title = property(&format!("{}: {}", finding.status, finding.subject()));
                writeln!(f, "::{level} title={title}::{}", data(&finding.to_string()))?;
            }
            let level = level(self.checked_nothing(), "notice");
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
