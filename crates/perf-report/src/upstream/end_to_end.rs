//! The check of `merge_perf_results.py`, and the text that it prints.

use std::fmt::{self, Write};

use crate::column::Role;
use crate::error::Error;
use crate::metric::Metric;
use crate::number::fixed;
use crate::schema::Schema;

use super::check::{Check, Failure, Miss};
use super::table::Table;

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

/// Holds each row's eighth cell within `tolerance` of its ninth.
///
/// The bounds are products in binary floating point, so 0.08 is below 0.1 × 0.8.
pub fn check_end_to_end(report: &str, tolerance: Tolerance) -> Check {
    Check::by(|check| {
        let mut table = Table::new(Schema::EndToEnd, report)?;
        let (text, failed) = (&mut check.stdout, Vec::new());
        let mut out = Transcript { text, failed };
        out.framed(BOLD, "PERFORMANCE RESULTS");
        while table.advance() {
            let (model, setting) = table.names()?;
            out.model(&model, &setting);
            let time = Time::read(&table, tolerance)?;
            match time.miss() {
                None => out.pass(time),
                // The script divides by it, and crashes.
                Some(_) if time.expected == 0.0 => {
                    let expected = format_args!("\"Expected {METRIC}\" above 0");
                    return Err(Error::expected(expected, 0).at(table.place()));
                }
                Some((miss, bound)) => {
                    let failure = Failure {
                        name: format!("{model}_{setting}"),
                        line: table.place().line,
                        miss,
                        metric: METRIC,
                        value: time.measured,
                        bound,
                    };
                    out.fail(time, &failure);
                    check.failures.push(failure);
                }
            }
            check.lines.push(table.place().line);
        }
        out.finish();
        Ok(())
    })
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
    fn read(table: &Table<'_>, tolerance: Tolerance) -> Result<Self, Error> {
        let measured = table.number(Role::Measured, METRIC)?;
        let expected = table.number(Role::Expected, METRIC)?;
        Ok(Self {
            measured,
            expected,
            lower: expected * tolerance.lower,
            upper: expected * tolerance.upper,
        })
    }

    /// The way in which it fails, and the bound that it passes.
    fn miss(self) -> Option<(Miss, f64)> {
        let slow = (self.measured > self.upper).then_some((Miss::TooSlow, self.upper));
        let fast = (self.measured < self.lower).then_some((Miss::TooFast, self.lower));
        slow.or(fast)
    }

    fn shown(self) -> [impl fmt::Display; 4] {
        [self.measured, self.expected, self.lower, self.upper].map(|seconds| fixed(seconds, 4))
    }
}

/// Standard output, in colour wherever it goes.
struct Transcript<'a> {
    text: &'a mut String,
    /// The summary's line for each failure.
    failed: Vec<String>,
}

impl Transcript<'_> {
    fn model(&mut self, model: &str, setting: &str) {
        self.line(format_args!("\n{BOLD}{UNDERLINE}Model: {model}{RESET}"));
        self.line(format_args!("{BOLD}Setting: {setting}{RESET}"));
        self.line("-".repeat(60));
    }

    fn pass(&mut self, time: Time) {
        let [measured, _, lower, upper] = time.shown();
        self.line(format_args!(
            "  PASS {METRIC}: {measured} (within tolerance: {lower} - {upper})\n  \
             {GREEN}All performance targets met{RESET}"
        ));
    }

    fn fail(&mut self, time: Time, failure: &Failure) {
        let (gap, sign, remark, kind) = match failure.miss {
            Miss::TooSlow => (
                time.measured - time.expected,
                '>',
                "worse than expected - performance regression",
                "regression",
            ),
            Miss::TooFast => (
                time.expected - time.measured,
                '<',
                "better than expected - update baseline",
                "improvement",
            ),
        };
        let percent = fixed(gap / time.expected * 100.0, 1);
        let (name, bound) = (&failure.name, fixed(failure.bound, 4));
        let [measured, expected, lower, upper] = time.shown();
        self.line(format_args!(
            "  FAIL {METRIC}: {RED}{measured} {sign} {bound} ({percent}% {remark}){RESET}\n  \
             {RED}This model has performance issues{RESET}"
        ));
        self.failed.push(format!(
            "  - {name}: measured={measured}, expected={expected}, \
             tolerance=[{lower}, {upper}] ({percent}% {kind})"
        ));
    }

    fn finish(mut self) {
        self.line("");
        self.framed(BOLD, "SUMMARY");
        if self.failed.is_empty() {
            self.line(format_args!(
                "{GREEN}[PASS] All models meet expected '{METRIC}' performance.{RESET}"
            ));
            self.framed(GREEN, "All performance checks passed!");
        } else {
            self.line(format_args!(
                "{RED}[FAIL] The following models failed '{METRIC}' checks:{RESET}"
            ));
            self.line(self.failed.join("\n"));
            self.framed(RED, "Some performance checks failed!");
        }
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
