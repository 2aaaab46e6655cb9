//! Looking for faults in generated programs.

mod inquiry;
mod ledger;
mod likeness;
mod record;
mod report;
mod row;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use e2e_switches::Leg;
use op_cases::{Case, Row, Slot, TensorSpec};
use tensor_compare::DType;

use self::inquiry::Hunter;
use self::ledger::Ledger;
pub use self::report::{Finding, HuntReport};
use crate::replay::store::Store;
use crate::{Error, Job, Settings, SystemUnderTest};

/// What a hunt is to do, besides the [`Settings`] that say what is tested.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hunt {
    /// The folder for its findings, and for what it needs to resume.
    pub folder: PathBuf,
    /// No program starts after this long. A finding in hand is still shrunk.
    pub time: Duration,
    /// It also ends after this many programs.
    pub programs: Option<u64>,
    /// `(k, n)` for every `n`th program from the `k`th.
    pub shard: Option<(u32, u32)>,
    /// Tables of findings, or folders that hold such, whose faults are passed over.
    pub known: Vec<PathBuf>,
}

/// What a hunt reports on its way. It may come from any thread.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum HuntEvent<'a> {
    /// Something is not as the settings ask, and the hunt goes on.
    Warning(&'a str),
    /// A program has ended.
    Progress(&'a HuntReport),
    /// A new fault has been written down.
    Found(&'a Finding),
}

impl Hunt {
    /// A hunt of `time` that keeps its findings in `folder`.
    pub fn new(folder: PathBuf, time: Duration) -> Self {
        Self {
            folder,
            time,
            programs: None,
            shard: None,
            known: Vec::new(),
        }
    }

    /// Tests programs on what `start` starts. A folder that holds a hunt is taken up where that ended.
    /// [`Settings::stop`] ends it early, and keeps the findings.
    ///
    /// # Errors
    /// If it cannot start, or cannot write to its folder.
    pub fn run<S: SystemUnderTest>(
        &self,
        settings: &Settings,
        start: impl FnOnce(&Settings) -> Result<S, Error>,
        on_event: impl Fn(HuntEvent) + Sync,
    ) -> Result<HuntReport, Error> {
        let started = Instant::now();
        let mut settings = settings.clone();
        (settings.repeats, settings.profile) = (1, false);
        if settings.device.as_deref().is_none_or(|it| it == "cpu") {
            // That leg is the reference.
            settings.execution.legs.remove(&Leg::Eager);
        }
        let mut ledger = Ledger::open(self, &settings, started)?;
        let system = start(&settings)?;
        let environment = system.environment();
        for warning in environment.warnings_without_table() {
            on_event(HuntEvent::Warning(warning));
        }
        ledger.take_up(report::subject(&settings, environment))?;

        let (ledger, store) = (Mutex::new(ledger), Store::open(&settings)?);
        let cpus = thread::available_parallelism().map_or(1, |it| it.get().min(4));
        let workers = settings.workers.map_or(cpus, |asked| asked.max(1) as usize);
        let work = |device_id| {
            let mut hunter = Hunter::new(&settings, &system, &store, device_id);
            let ended = hunt(&mut hunter, &ledger, &on_event);
            ended.inspect_err(|_| lock(&ledger).close())
        };
        thread::scope(|scope| {
            let ids = environment.device_ids.iter().cycle();
            let ids = ids.take(workers.max(environment.device_ids.len()));
            let threads = Vec::from_iter(ids.map(|&id| scope.spawn(move || work(id))));
            let join = |thread: thread::ScopedJoinHandle<_>| {
                let ended = thread.join();
                ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            threads.into_iter().try_for_each(join)
        })?;
        let mut report = lock(&ledger).report().clone();
        report.is_complete = !settings.is_stopped();
        Ok(report)
    }
}

fn lock<'a, 'b>(ledger: &'a Mutex<Ledger<'b>>) -> MutexGuard<'a, Ledger<'b>> {
    ledger.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One worker's share.
fn hunt(
    hunter: &mut Hunter,
    ledger: &Mutex<Ledger>,
    on_event: &impl Fn(HuntEvent),
) -> Result<(), Error> {
    hunter.try_out(&plainest())?;
    loop {
        let Some((index, job)) = lock(ledger).next() else {
            return Ok(());
        };
        let is_new = |finding: &Finding| lock(ledger).is_new(finding);
        let Some(verdict) = hunter.test(&job, is_new) else {
            return Ok(());
        };
        let mut ledger = lock(ledger);
        if let Some(finding) = ledger.enter(index, verdict)? {
            on_event(HuntEvent::Found(finding));
        }
        on_event(HuntEvent::Progress(ledger.report()));
    }
}

/// A program that whatever is set up rightly can run.
fn plainest() -> Job {
    let slot = Slot::Tensor(TensorSpec::new(DType::Float32, vec![8]));
    let case = Case::new("x0 + x0", vec![slot]).expect("this chain is sound");
    Job::new(Row::of_case("start", case), 0)
}
