//! The file that tells other programs how far a run has come, in the form that `ttk e2e` gives it.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::Error;
use crate::result_file::write_output;

const REFRESH: Duration = Duration::from_millis(250);

pub(super) struct ProgressFile<'a> {
    path: &'a Path,
    date: String,
    started: Instant,
    written: Instant,
    cases: usize,
    finished: usize,
}

impl<'a> ProgressFile<'a> {
    pub(super) fn start(path: &'a Path, cases: usize) -> Result<Self, Error> {
        let mut file = Self {
            path,
            date: jiff::ZonedDateTime::now().strftime("%F %T").to_string(),
            started: Instant::now(),
            written: Instant::now(),
            cases,
            finished: 0,
        };
        file.write().map(|()| file)
    }

    /// Counts a case.
    pub(super) fn advance(&mut self) -> Result<(), Error> {
        self.finished += 1;
        match self.written.elapsed() > REFRESH || self.finished == self.cases {
            true => self.write(),
            false => Ok(()),
        }
    }

    fn write(&mut self) -> Result<(), Error> {
        self.written = Instant::now();
        let (date, seconds) = (&self.date, self.started.elapsed().as_secs());
        let (cases, finished) = (self.cases, self.finished);
        let text = format!(
            "StartAt:{date}\nElapsedTime:{seconds}\nTotalCases:{cases}\nCompletedCases:{finished}\n"
        );
        write_output(self.path, text.as_bytes())
    }
}
