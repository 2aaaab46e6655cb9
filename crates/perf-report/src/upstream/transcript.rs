//! What `merge_perf_results.py` prints.

use std::fmt::{self, Write};

use itertools::Itertools;
use plain_text::printable;

use crate::gate::{Finding, Outcome, Status, Verdict};
use crate::metric::Metric;
use crate::number::fixed;
use crate::run::Run;

const METRIC: Metric = Metric::InferenceTime;

const BOLD: &str = "\x1b[1m";
const UNDERLINE: &str = "\x1b[4m";
const RED: &str = "\x1b[91m";
const GREEN: &str = "\x1b[92m";
const RESET: &str = "\x1b[0m";

/// The multiples of its expected time between which an inference passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// Below this it is too fast. The default is 0.8.
    pub lower: f64,
    /// Above this it is too slow. The default is 1.
    pub upper: f64,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self {
            lower: 0.8,
            upper: 1.0,
        }
    }
}

/// The script's standard output for a `verdict` on `run`, which was checked with `tolerance`.
pub fn transcript(run: &Run, verdict: &Verdict, tolerance: Tolerance) -> String {
    let (mut out, findings) = (Transcript::default(), verdict.findings.iter());
    let mut by_row = findings.into_group_map_by(|it| (it.origin.as_ref(), it.key.as_ref()));
    out.framed(BOLD, "PERFORMANCE RESULTS");
    for entry in &run.entries {
        let key = entry.row.key();
        let name = printable(format_args!("{}_{}", key.model(), key.setting())).to_string();
        out.model(printable(key.model()), printable(key.setting()));
        let failures = out.failed.len();
        let findings = by_row
            .remove(&(Some(&entry.origin), Some(key)))
            .unwrap_or_default();
        let expected = entry.row.get(&METRIC).and_then(|it| it.expected());
        for finding in &findings {
            let is_timed = finding.status.is_judged() && finding.metric == Some(METRIC);
            let time = finding.value.zip(expected).filter(|_| is_timed);
            let time = time.map(|(measured, expected)| Time {
                measured,
                expected,
                lower: expected * tolerance.lower,
                upper: expected * tolerance.upper,
            });
            match (time, finding.status) {
                (Some(time), Status::Pass) => out.pass(time),
                (Some(time), status) => out.fail(time, &name, status),
                (None, _) => out.other(finding, &name, verdict.fails(finding)),
            }
        }
        if out.failed.len() > failures {
            out.line(format_args!(
                "  {RED}This model has performance issues{RESET}"
            ));
        } else if findings.iter().any(|it| it.status == Status::Pass) {
            out.line(format_args!("  {GREEN}All performance targets met{RESET}"));
        }
    }
    let unread = run.faults().iter();
    (out.failed).extend(unread.map(|it| format!("  - {}", printable(it))));
    out.finish(verdict)
}

/// A row's inference time and what it is held to, in seconds.
#[derive(Clone, Copy)]
struct Time {
    measured: f64,
    expected: f64,
    lower: f64,
    upper: f64,
}

impl Time {
    fn shown(self) -> [impl fmt::Display; 4] {
        [self.measured, self.expected, self.lower, self.upper].map(|seconds| fixed(seconds, 4))
    }
}

/// Standard output, in colour wherever it goes.
#[derive(Default)]
struct Transcript {
    text: String,
    /// The summary's line for each failure.
    failed: Vec<String>,
}

impl Transcript {
    fn model(&mut self, model: impl fmt::Display, setting: impl fmt::Display) {
        self.line(format_args!("\n{BOLD}{UNDERLINE}Model: {model}{RESET}"));
        self.line(format_args!("{BOLD}Setting: {setting}{RESET}"));
        self.line("-".repeat(60));
    }

    fn pass(&mut self, time: Time) {
        let [measured, _, lower, upper] = time.shown();
        self.line(format_args!(
            "  PASS {METRIC}: {measured} (within tolerance: {lower} - {upper})"
        ));
    }

    fn fail(&mut self, time: Time, name: &str, status: Status) {
        let (bound, gap, sign, remark, kind) = match status {
            Status::Regression => (
                time.upper,
                time.measured - time.expected,
                '>',
                "worse than expected - performance regression",
                "regression",
            ),
            _ => (
                time.lower,
                time.expected - time.measured,
                '<',
                "better than expected - update baseline",
                "improvement",
            ),
        };
        let percent = fixed(gap / time.expected * 100.0, 1);
        let bound = fixed(bound, 4);
        let [measured, expected, lower, upper] = time.shown();
        self.line(format_args!(
            "  FAIL {METRIC}: {RED}{measured} {sign} {bound} ({percent}% {remark}){RESET}"
        ));
        self.failed.push(format!(
            "  - {name}: measured={measured}, expected={expected}, \
             tolerance=[{lower}, {upper}] ({percent}% {kind})"
        ));
    }

    /// A finding that the script has no words for.
    fn other(&mut self, finding: &Finding, name: &str, fails: bool) {
        let (word, finding) = (
            finding.status.to_string().to_uppercase(),
            printable(finding),
        );
        self.line(format_args!("  {word} {finding}"));
        self.failed
            .extend(fails.then(|| format!("  - {name}: {finding}")));
    }

    fn finish(mut self, verdict: &Verdict) -> String {
        self.line("");
        self.framed(BOLD, "SUMMARY");
        if verdict.outcome() == Outcome::Passed {
            self.line(format_args!(
                "{GREEN}[PASS] All models meet expected '{METRIC}' performance.{RESET}"
            ));
            self.framed(GREEN, "All performance checks passed!");
        } else {
            self.line(format_args!(
                "{RED}[FAIL] The following models failed '{METRIC}' checks:{RESET}"
            ));
            (self.failed).extend(
                verdict
                    .checked_nothing()
                    .then(|| format!("  - {}", verdict.summary())),
            );
            self.line(self.failed.join("\n"));
            self.framed(RED, "Some performance checks failed!");
        }
        self.text
    }

    fn framed(&mut self, style: &str, text: &str) {
        let rule = "=".repeat(110);
        self.line(format_args!("{rule}\n{style}{text}{RESET}\n{rule}"));
    }

    fn line(&mut self, line: impl fmt::Display) {
        // Writing to a `String` cannot fail.
        let _ = writeln!(self.text, "{line}");
    }
}
