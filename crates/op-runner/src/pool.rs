//! Shares the jobs out among workers.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, PoisonError};
use std::{fs, thread};

use op_cases::Case;

use crate::process::{POLL, Process};
use crate::steps::Steps;
use crate::{Error, Job, Outcome, Runner, Task, trial};

/// About how many times the size of its inputs a case needs, with copies, goldens and outputs.
const MEMORY_FACTOR: u64 = 12;

struct Pool<'a> {
    runner: &'a Runner,
    task: &'a Task,
    waiting: Mutex<VecDeque<&'a Job>>,
    busy: AtomicUsize,
}

impl Runner {
    /// Runs `jobs`, and hands each outcome to `finished` as it comes. No worker outlives the call.
    ///
    /// # Errors
    /// With the first error of `finished`, or [`Error::Interrupted`] once the run is stopped.
    pub fn run<E: From<Error>>(
        &self,
        task: &Task,
        jobs: &[Job],
        mut finished: impl FnMut(&Job, Outcome) -> Result<(), E>,
    ) -> Result<(), E> {
        let waiting = Mutex::new(jobs.iter().collect());
        let pool = &Pool {
            runner: self,
            task,
            waiting,
            busy: AtomicUsize::new(0),
        };
        let mut first = self
            .first
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        thread::scope(|scope| {
            let (sender, outcomes) = mpsc::channel();
            for (_, &device) in itertools::iproduct!(
                0..self.workers_per_device().min(jobs.len()),
                &self.device_ids
            ) {
                let (sender, process) = (sender.clone(), first.take());
                scope.spawn(move || pool.work(device, process, &sender));
            }
            drop(sender);
            let handled = outcomes
                .iter()
                .try_for_each(|(job, outcome)| finished(job, outcome));
            handled.inspect_err(|_| self.stop.store(true, Ordering::Relaxed))
        })?;
        if self.is_stopped() {
            Err(Error::Interrupted.into())
        } else {
            Ok(())
        }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn workers_per_device(&self) -> usize {
        let cpus = thread::available_parallelism().map_or(1, usize::from);
        let usual = (cpus * 4 / 5 / self.device_ids.len()).clamp(1, 4);
        self.switches
            .machine
            .workers
            .map_or(usual, |asked| asked as usize)
    }
}

impl<'a> Pool<'a> {
    fn work(
        &self,
        device: u16,
        mut process: Option<Process>,
        outcomes: &Sender<(&'a Job, Outcome)>,
    ) {
        while let Some(job) = self.next(device) {
            self.wait_for_memory(job);
            self.busy.fetch_add(1, Ordering::Relaxed);
            let outcome = trial::run(
                &mut Steps::new(self.runner, job, device, &mut process),
                self.task,
            );
            self.busy.fetch_sub(1, Ordering::Relaxed);
            // A case that was cut short has no outcome.
            if self.runner.is_stopped() || outcomes.send((job, outcome)).is_err() {
                return;
            }
            if !self.runner.switches.machine.reuse_workers {
                process = None;
            }
        }
    }

    /// The first job that may run on `device`, or on no device at all, and so must fail somewhere.
    fn next(&self, device: u16) -> Option<&'a Job> {
        let suits = |job: &&Job| {
            let wanted = job.row.case.as_ref().map_or(&[][..], |case| &case.devices);
            wanted.contains(&device) || !wanted.iter().any(|id| self.runner.device_ids.contains(id))
        };
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let place = waiting.iter().position(suits)?;
        waiting.remove(place)
    }

    /// Waits only while another case runs, as nothing else can be counted on to free memory.
    fn wait_for_memory(&self, job: &Job) {
        let needed = job.row.case.as_ref().map_or(0, Case::bytes) * MEMORY_FACTOR;
        while self.runner.switches.machine.check_memory
            && self.busy.load(Ordering::Relaxed) > 0
            && free_memory().is_some_and(|free| free < needed)
        {
            thread::sleep(POLL);
        }
    }
}

/// In bytes. Only Linux says.
fn free_memory() -> Option<u64> {
    let report = fs::read_to_string("/proc/meminfo").ok()?;
    let (_, rest) = report.split_once("MemAvailable:")?;
    Some(rest.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}
