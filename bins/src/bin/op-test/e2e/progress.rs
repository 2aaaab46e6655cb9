//! What is shown while the cases run.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use accelkit::output;
use anyhow::Result;
use e2e_switches::Switches;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use op_runner::{Outcome, Status};

const REFRESH: Duration = Duration::from_millis(250);

/// A bar, if standard error is a terminal, and the file of `--progress-output`.
pub(super) struct Progress<'a> {
    bar: ProgressBar,
    failed: usize,
    file: Option<&'a Path>,
    /// Whether standard output is kept for one JSON document.
    is_json: bool,
    started: jiff::ZonedDateTime,
    written: Instant,
}

impl<'a> Progress<'a> {
    pub(super) fn start(switches: &'a Switches, total: usize) -> Result<Self> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} cases, {elapsed} {msg}")?;
        let bar = ProgressBar::new(total as u64)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(REFRESH);
        let mut progress = Self {
            bar,
            failed: 0,
            file: switches.files.progress_output.as_deref(),
            is_json: switches.extras.json,
            started: jiff::ZonedDateTime::now(),
            written: Instant::now(),
        };
        progress.write()?;
        Ok(progress)
    }

    /// Counts a case, and prints its tensors if that was asked for.
    pub(super) fn advance(&mut self, outcome: &mut Outcome) -> Result<()> {
        self.bar.inc(1);
        if outcome.status == Status::Fail {
            self.failed += 1;
            self.bar.set_message(format!("({} failed)", self.failed));
        }
        match std::mem::take(&mut outcome.printed) {
            tensors if tensors.is_empty() => {}
            tensors if self.is_json => io::stderr().write_all(tensors.as_bytes())?,
            tensors => self.bar.suspend(|| output::print(tensors))?,
        }
        if self.written.elapsed() > REFRESH || Some(self.bar.position()) == self.bar.length() {
            self.write()?;
        }
        Ok(())
    }

    fn write(&mut self) -> Result<()> {
        let Some(path) = self.file else {
            return Ok(());
        };
        self.written = Instant::now();
        let text = format!(
            "StartAt:{}\nElapsedTime:{}\nTotalCases:{}\nCompletedCases:{}\n",
            self.started.strftime("%F %T"),
            self.bar.elapsed().as_secs(),
            self.bar.length().unwrap_or_default(),
            self.bar.position(),
        );
        output::write_file(path, text.as_bytes())
    }
}
