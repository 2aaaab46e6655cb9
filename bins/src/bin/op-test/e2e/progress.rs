//! What is shown while the cases run.

use std::path::Path;
use std::time::{Duration, Instant};

use accelkit::output;
use anyhow::Result;
use e2e_switches::Switches;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use op_runner::{Outcome, Status};

use super::outputs::Outputs;

const REFRESH: Duration = Duration::from_millis(250);

/// A bar, if standard error is a terminal, and the file of `--progress-output`.
pub(super) struct Progress<'a> {
    bar: ProgressBar,
    failed: usize,
    file: Option<&'a Path>,
    outputs: &'a Outputs<'a>,
    started: jiff::ZonedDateTime,
    written: Instant,
}

impl<'a> Progress<'a> {
    pub(super) fn start(
        switches: &'a Switches,
        outputs: &'a Outputs,
        total: usize,
    ) -> Result<Self> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} cases, {elapsed} {msg}")?;
        let bar = ProgressBar::new(total as u64)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(REFRESH);
        let mut progress = Self {
            bar,
            failed: 0,
            file: switches.files.progress_output.as_deref(),
            outputs,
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
        let tensors = std::mem::take(&mut outcome.printed);
        if !tensors.is_empty() {
            self.bar.suspend(|| self.outputs.say(&tensors))?;
        }
        let is_due =
            self.written.elapsed() > REFRESH || Some(self.bar.position()) == self.bar.length();
        if is_due && let Err(why) = self.write() {
            output::warn(format_args!("{why:#}; the run goes on without it"));
            self.file = None;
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
