//! Shares the jobs out among workers.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use e2e_switches::{DumpFormat, DumpItem};
use op_cases::Case;

use crate::context::JobContext;
use crate::error::refuse_unless;
use crate::replay::store::Store;
use crate::{Error, Job, Outcome, Settings, SystemUnderTest, Task, trial};

/// About how many times the size of its inputs a case needs, with copies, goldens and outputs.
const MEMORY_FACTOR: u64 = 32;
const MEMORY_POLL: Duration = Duration::from_millis(50);

/// Jobs that are ready to run. It serves callers who make their own cases, and writes no result
/// file; [`run`](fn@crate::run) starts from a table.
pub struct Runner<'a> {
    settings: &'a Settings,
    system: &'a dyn SystemUnderTest,
    store: Store,
    waiting: Mutex<VecDeque<&'a Job>>,
    pub(crate) cases: usize,
    busy: AtomicUsize,
}

impl<'a> Runner<'a> {
    /// Checks all that can be checked before the first case.
    ///
    /// # Errors
    /// If `system` refuses a row, or a folder for dumps, saved cases or scripts cannot be written.
    pub fn new(
        settings: &'a Settings,
        system: &'a dyn SystemUnderTest,
        jobs: &'a [Job],
    ) -> Result<Self, Error> {
        let has_devices = !system.environment().device_ids.is_empty();
        refuse_unless(has_devices, "expected a device to run on, found none")?;
        let store = Store::open(settings)?;
        if settings.task != Task::Validate {
            jobs.iter().try_for_each(|job| system.check_row(&job.row))?;
            check_folders(settings, &store)?;
        }
        Ok(Self {
            settings,
            system,
            store,
            waiting: Mutex::new(jobs.iter().collect()),
            cases: jobs.len(),
            busy: AtomicUsize::new(0),
        })
    }

    /// Runs the jobs, and hands each outcome to `on_outcome` as it comes. No worker outlives the call.
    ///
    /// # Errors
    /// With [`Error::InterruptedAfter`] if [`Settings::stop`] was set.
    pub fn run(self, mut on_outcome: impl FnMut(&Job, Outcome)) -> Result<(), Error> {
        let (runner, cases) = (&self, self.cases);
        let device_ids = &self.system.environment().device_ids;
        let cpus = thread::available_parallelism().map_or(1, usize::from);
        let usual = (cpus * 4 / 5 / device_ids.len()).clamp(1, 4);
        let workers = self
            .settings
            .workers
            .map_or(usual, |asked| asked.max(1) as usize);
        let finished = thread::scope(|scope| {
            let (sender, outcomes) = mpsc::channel();
            for (_, &id) in itertools::iproduct!(0..workers.min(cases), device_ids) {
                let sender = sender.clone();
                scope.spawn(move || runner.work(id, &sender));
            }
            drop(sender);
            outcomes
                .iter()
                .map(|(job, outcome)| on_outcome(job, outcome))
                .count()
        });
        match self.settings.is_stopped() {
            true => Err(Error::InterruptedAfter { finished, cases }),
            false => Ok(()),
        }
    }

    fn work(&self, device_id: u16, outcomes: &Sender<(&'a Job, Outcome)>) {
        let mut kept = None;
        while let Some(job) = self.next(device_id) {
            let mut worker = kept.take().unwrap_or_else(|| self.system.worker(device_id));
            self.wait_for_memory(job);
            self.busy.fetch_add(1, Ordering::Relaxed);
            let outcome = trial::run(&mut JobContext {
                settings: self.settings,
                system: self.system,
                store: &self.store,
                job,
                device_id,
                worker: worker.as_mut(),
            });
            self.busy.fetch_sub(1, Ordering::Relaxed);
            // A case that was cut short has no outcome.
            if self.settings.is_stopped() || outcomes.send((job, outcome)).is_err() {
                return;
            }
            kept = self.settings.reuse_workers.then_some(worker);
        }
    }

    /// The first job that may run on this device, or on no device at all, and so must fail somewhere.
    fn next(&self, device_id: u16) -> Option<&'a Job> {
        let all = &self.system.environment().device_ids;
        let suits = |job: &&Job| {
            let wanted = job.row.case.as_ref().map_or(&[][..], |case| &case.devices);
            wanted.contains(&device_id) || !wanted.iter().any(|id| all.contains(id))
        };
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let place = waiting.iter().position(suits)?;
        waiting.remove(place)
    }

    /// Waits only while another case runs, as nothing else can be counted on to free memory.
    fn wait_for_memory(&self, job: &Job) {
        let needed = job.row.case.as_ref().map_or(0, Case::bytes) * MEMORY_FACTOR;
        while self.settings.check_memory
            && self.busy.load(Ordering::Relaxed) > 0
            && free_memory().is_some_and(|free| free < needed)
        {
            thread::sleep(MEMORY_POLL);
        }
    }
}

fn check_folders(settings: &Settings, store: &Store) -> Result<(), Error> {
    let mut folders = Vec::from_iter(store.destination());
    let is_saved = |item: &DumpItem| !folders.is_empty() && *item != DumpItem::Output;
    let dumps = settings.dump_on_fail || !settings.dump.iter().all(is_saved);
    if dumps && settings.dump_format != DumpFormat::Print {
        folders.insert(0, &settings.dump_folder);
    }
    if let Task::Shrink(folder) = &settings.task {
        folders.push(folder);
    }
    folders.into_iter().try_for_each(|folder| {
        whole_file::check_folder(folder).map_err(|cause| Error::unwritten(folder, cause))
    })
}

/// The bytes of memory that are free, which only Linux reports.
fn free_memory() -> Option<u64> {
    let report = fs::read_to_string("/proc/meminfo").ok()?;
    let (_, rest) = report.split_once("MemAvailable:")?;
    Some(rest.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
