//! One program, from its first run to a confirmed and shrunk finding.

use super::Finding;
use super::row;
use crate::context::JobContext;
use crate::replay::store::Store;
use crate::shrink::{Failing, Search};
use crate::{Error, Failure, Job, Settings, Status, SystemUnderTest, Worker, trial};

/// The last tries of a search change single values, and their time is better spent on new programs.
const MAX_TRIES: usize = 80;

/// What came of a program.
pub(super) enum Verdict {
    Passed,
    /// The reference refuses it, or a value is outside an operator's domain.
    Invalid,
    /// It shows nothing: it was not compiled, or the reference is no yardstick.
    Skipped,
    /// It failed, and did not in a new process.
    Unrepeated(Finding),
    /// It shows a fault that was found before, so only its operators were shrunk.
    Seen(Finding),
    Found {
        finding: Finding,
        script: Option<String>,
        row: Box<row::Cells>,
    },
}

/// A worker, which makes way for a new one whenever a failure is to be repeated.
pub(super) struct Hunter<'a> {
    settings: &'a Settings,
    system: &'a dyn SystemUnderTest,
    store: &'a Store,
    device_id: u16,
    worker: Box<dyn Worker + 'a>,
}

impl<'a> Hunter<'a> {
    pub(super) fn new(
        settings: &'a Settings,
        system: &'a dyn SystemUnderTest,
        store: &'a Store,
        device_id: u16,
    ) -> Self {
        Self {
            settings,
            system,
            store,
            device_id,
            worker: system.worker(device_id),
        }
    }

    fn context<'b>(&'b mut self, job: &'b Job) -> JobContext<'b> {
        JobContext {
            settings: self.settings,
            system: self.system,
            store: self.store,
            job,
            device_id: self.device_id,
            worker: self.worker.as_mut(),
        }
    }

    /// Refuses a setup in which `job` gives no outputs, as one without a C++ compiler. Every program
    /// would be a finding there.
    pub(super) fn try_out(&mut self, job: &Job) -> Result<(), Error> {
        let outcome = trial::run(&mut self.context(job));
        let has_run =
            !outcome.legs.is_empty() && outcome.legs.iter().all(|it| !it.outputs.is_empty());
        if has_run || self.settings.is_stopped() {
            return Ok(());
        }
        let causes = [outcome.failures(), outcome.skips()].concat().join("; ");
        let message = format!("expected what is tested to run x0 + x0, found {causes}");
        Err(Error::Refused(plain_text::printable(message).to_string()))
    }

    /// There is no verdict if the hunt is stopped before a failure is confirmed.
    pub(super) fn test(&mut self, job: &Job, is_new: impl Fn(&Finding) -> bool) -> Option<Verdict> {
        let (outcome, failing) = trial::run_keeping(&mut self.context(job));
        let verdict = match (failing, outcome.status) {
            (Some(failing), _) => self.inquire(job, failing, is_new),
            (None, Status::Pass) => Verdict::Passed,
            (None, Status::Skip) => Verdict::Skipped,
            (None, _) => Verdict::Invalid,
        };
        let is_found = matches!(verdict, Verdict::Found { .. });
        (is_found || !self.settings.is_stopped()).then_some(verdict)
    }

    fn inquire(&mut self, job: &Job, whole: Failing, is_new: impl Fn(&Finding) -> bool) -> Verdict {
        let mut starts = Vec::new();
        if let Some(mut search) = Search::start(&mut self.context(job), &whole) {
            if let Some(verdict) = excuse(&search) {
                return verdict;
            }
            search.fewer_operators();
            let short = search.failing();
            let finding = Finding::new(&job.row.name, &short);
            if !is_new(&finding) {
                return Verdict::Seen(finding);
            }
            // A new process remembers no earlier call, so it can tell whether the fault needs one.
            let alone = short.samples.last().filter(|_| short.samples.len() > 1);
            starts.extend(alone.map(|last| Failing {
                samples: vec![last.clone()],
                ..short.clone()
            }));
            starts.push(short);
        }
        let unrepeated = Finding::new(&job.row.name, &whole);
        starts.push(whole);
        let found = starts.iter().find_map(|start| self.repeat(job, start));
        found.unwrap_or(Verdict::Unrepeated(unrepeated))
    }

    /// Shrinks `failing` in a new process, if it fails there too.
    fn repeat(&mut self, job: &Job, failing: &Failing) -> Option<Verdict> {
        self.worker = self.system.worker(self.device_id);
        let (system, mut context) = (self.system, self.context(job));
        let mut search = Search::start(&mut context, failing)?;
        if let Some(verdict) = excuse(&search) {
            return Some(verdict);
        }
        search.tries = search.tries.min(MAX_TRIES);
        search.fewer_operators();
        search.plainer_inputs();
        let small = search.failing();
        let finding = Finding::new(&job.row.name, &small);
        Some(Verdict::Found {
            script: system.reproducer(&search.best),
            row: row::cells(&finding, &small.samples).into(),
            finding,
        })
    }
}

/// Why a failure is no fault of what is tested, if it is not.
fn excuse(search: &Search) -> Option<Verdict> {
    let example = &search.best;
    if !example.is_in_domain {
        return Some(Verdict::Invalid);
    }
    // Once the outputs have come, only the reference runs.
    let reason = &*example.failure.reason;
    let is_late =
        [Failure::CRASH, Failure::TIMEOUT].contains(&reason) && !example.outputs.is_empty();
    let is_unjudged = is_late || [Failure::GOLDEN, "COMPARE_FAILURE"].contains(&reason);
    (example.blames_reference || is_unjudged).then_some(Verdict::Skipped)
}
