//! A table of `op-test`'s cases, for the pytest plug-in.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use e2e_switches::{Remote, Request};
use op_runner::{Event, Mode, Outcome, PyTorch, Settings, Task, start_framework};
use plain_text::printable;
use pyo3::prelude::*;

use crate::answer::error;

/// How often a wait looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(100);

/// A row, or what came of it.
#[derive(IntoPyObject)]
pub(crate) struct Case {
    name: String,
    place: String,
    status: String,
    known_failure: Option<String>,
    seed: i128,
    /// Why it failed or was skipped.
    reasons: Vec<String>,
    reproducer: Option<PathBuf>,
    printed: String,
}

impl From<&Outcome> for Case {
    fn from(outcome: &Outcome) -> Self {
        Self {
            name: outcome.testcase_name.clone(),
            place: outcome.place.clone(),
            status: outcome.status.to_string(),
            known_failure: outcome.known_failure.clone(),
            seed: outcome.seed,
            reasons: [outcome.failures(), outcome.skips(), outcome.notes.clone()].concat(),
            reproducer: outcome.reproducer.clone(),
            printed: outcome.printed.clone(),
        }
    }
}

#[pyclass(module = "accelkit._native", frozen)]
pub(crate) struct Table {
    settings: Settings,
    warnings: Vec<String>,
}

#[pymethods]
impl Table {
    /// `args` are those of `op-test shrink`, and their paths start from `base`.
    #[new]
    fn new(args: Vec<String>, base: PathBuf) -> PyResult<Self> {
        Self::parse(&args, &base).map_err(error)
    }

    /// The rows that the arguments choose, and the warnings about them. No PyTorch is started.
    fn rows(&self, py: Python) -> PyResult<(Vec<Case>, Vec<String>)> {
        const UNSTARTED: &str = "nothing is started";
        let mut settings = self.settings.clone();
        settings.task = Task::Validate;
        let mut warnings = self.warnings.clone();
        let start = |_: &_| Err::<PyTorch, _>(op_runner::Error::NotInstalled(UNSTARTED.into()));
        let summary = py.detach(|| {
            op_runner::run(&settings, start, |event| match event {
                Event::Warning(it) if !it.ends_with(UNSTARTED) => warnings.push(it.into()),
                _ => {}
            })
        });
        let outcomes = summary.map_err(error)?.outcomes;
        Ok((outcomes.iter().map(Case::from).collect(), warnings))
    }

    /// Starts on the rows called `names`. With a folder for `reproducers`, failures are shrunk.
    fn start(&self, names: Vec<String>, seed: i128, reproducers: Option<PathBuf>) -> Run {
        let mut settings = self.settings.clone();
        let platform = std::mem::take(&mut settings.filter).platform;
        (settings.filter.names, settings.filter.platform) = (names, platform);
        (settings.seed, settings.sample) = (Some(seed), None);
        settings.task = reproducers.map_or(Task::Test, Task::Shrink);
        settings.stop = Arc::default();

        let (stop, (sender, news)) = (Arc::clone(&settings.stop), mpsc::channel());
        let thread = thread::spawn(move || {
            let send = |news| drop(sender.send(news));
            let ended = op_runner::run(&settings, start_framework, |event| match event {
                Event::Warning(warning) => send(Ok(News::Warning(printable(warning).to_string()))),
                Event::Finished(outcome) => send(Ok(News::Finished(outcome.into()))),
                _ => {}
            });
            ended.map_or_else(|cause| send(Err(cause.to_string())), drop);
        });
        Run {
            stop,
            news: Mutex::new(news),
            thread: Mutex::new(Some(thread)),
        }
    }
}

impl Table {
    fn parse(args: &[String], base: &Path) -> Result<Self> {
        let Request::Run(typed) = e2e_switches::parse(args)? else {
            bail!("expected the options of a run; `op-test e2e --help` lists them");
        };
        let switches = typed.resolve(Remote::Absent)?;
        let mut settings = Settings::from_switches(&typed, &switches, Mode::Shrink)?;
        let files = [
            &settings.results,
            &settings.rerun,
            &settings.junit,
            &settings.progress,
            &switches.extras.reproducers,
        ];
        ensure!(
            files.iter().all(|it| it.is_none()),
            "expected none of -o, -a, --rerun, --junit, --progress-output and --reproducers; \
             pytest has --junit-xml, --last-failed and a cache folder"
        );
        // The run goes on beside other tests, which may change the working directory.
        let python = Some(&mut settings.python).filter(|it| it.components().count() > 1);
        let folders = (settings.replay_folders.iter_mut()).chain([&mut settings.dump_folder]);
        for path in settings.plugins.iter_mut().chain(folders).chain(python) {
            *path = base.join(&path);
        }
        let warnings = switches.warnings.iter().map(ToString::to_string).collect();
        Ok(Self { settings, warnings })
    }
}

#[derive(IntoPyObject)]
enum News {
    Warning(String),
    Finished(Case),
}

/// Rows that are running in the background, on workers that last for all of them.
#[pyclass(module = "accelkit._native", frozen)]
pub(crate) struct Run {
    stop: Arc<AtomicBool>,
    news: Mutex<Receiver<Result<News, String>>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

#[pymethods]
impl Run {
    /// Waits for the next warning or outcome. After the last there is `None`.
    fn wait(&self, py: Python) -> PyResult<Option<News>> {
        let news = || self.news.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            match py.detach(|| news().recv_timeout(POLL)) {
                Ok(news) => return news.map(Some).map_err(error),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }

    /// Ends the run and its workers.
    fn close(&self, py: Python) {
        self.stop.store(true, Ordering::Relaxed);
        let thread = self.thread.lock().ok().and_then(|mut it| it.take());
        py.detach(|| drop(thread.map(JoinHandle::join)));
    }
}
