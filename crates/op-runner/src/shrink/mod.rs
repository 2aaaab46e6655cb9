//! Cuts a failing case down, keeping each change after which it still fails in the same way.

mod counterexample;
mod operators;
mod shapes;
mod values;

use std::fs;
use std::path::{Path, PathBuf};

use e2e_switches::Leg;
use itertools::Itertools;
use op_cases::{Call, folder_name};

use crate::context::JobContext;
use crate::{Counterexample, Failure, Outcome, Sample, dump};

/// The tries are limited because each new shape or chain costs a compilation.
const MAX_TRIES: usize = 300;

/// Candidates are made one at a time, as each holds a copy of the inputs.
type Candidates<'a> = Box<dyn Iterator<Item = Sample> + 'a>;

/// A leg that was given each of `samples`, and showed `failure` on the last.
#[derive(Clone)]
pub(crate) struct Failing {
    pub(crate) leg: Leg,
    pub(crate) failure: Failure,
    pub(crate) samples: Vec<Sample>,
}

/// The search for a smaller case that fails in the same way.
pub(crate) struct Search<'a, 'b> {
    context: &'b mut JobContext<'a>,
    pub(crate) best: Counterexample,
    pub(crate) tries: usize,
}

/// Writes the reproducer, and notes it in `outcome`.
pub(crate) fn run(
    context: &mut JobContext,
    failing: &Failing,
    folder: &Path,
    outcome: &mut Outcome,
) -> Result<(), Failure> {
    let Some(mut search) = Search::start(context, failing) else {
        let note = "the failure did not come again, so there is no reproducer";
        outcome.notes.push(note.into());
        return Ok(());
    };
    search.fewer_operators();
    search.plainer_inputs();
    let original = &failing.samples[0].case.call;
    outcome.notes.push(search.note(original));
    outcome.reproducer = search.write_script(folder)?;
    Ok(())
}

impl<'a, 'b> Search<'a, 'b> {
    /// There is none if the failure does not come again.
    pub(crate) fn start(context: &'b mut JobContext<'a>, failing: &Failing) -> Option<Self> {
        // A failure may need the call that came first, whether on other inputs or on the same. After a
        // second draw that call stays: the worker may remember it where a new process would not.
        let samples = &failing.samples[..];
        let twice = [samples, samples].concat();
        let is_redrawn = samples.len() > 1 && samples.iter().map(Sample::shapes).all_equal();
        let starts = [&samples[samples.len() - 1..], &twice[..2]];
        let starts = starts.into_iter().skip(usize::from(is_redrawn));
        let mut found =
            starts.filter_map(|samples| counterexample::find(context, failing.leg, samples, false));
        let best = found.find(|found| is_alike(&found.failure, &failing.failure))?;
        // Each try of a hang would take the whole time limit.
        let tries = match best.failure.reason.as_str() {
            Failure::TIMEOUT => 0,
            _ => MAX_TRIES,
        };
        Some(Self {
            context,
            best,
            tries,
        })
    }

    pub(crate) fn fewer_operators(&mut self) {
        while self.remove_operators() {}
    }

    pub(crate) fn plainer_inputs(&mut self) {
        for candidates in [shapes::smaller, values::simpler, shapes::smaller] {
            while self.change_inputs(candidates) {}
        }
        // Smaller or plainer inputs may do without an operator that was needed before.
        self.fewer_operators();
    }

    /// The smallest case so far.
    pub(crate) fn failing(&self) -> Failing {
        Failing {
            leg: self.best.leg,
            failure: self.best.failure.clone(),
            samples: self.best.samples.clone(),
        }
    }

    /// Gives the script's path, if what is under test can write one.
    fn write_script(&self, folder: &Path) -> Result<Option<PathBuf>, Failure> {
        let Some(script) = self.context.system.reproducer(&self.best) else {
            return Ok(None);
        };
        let path = folder.join(format!("{}.py", folder_name(&self.best.name)));
        let written =
            fs::create_dir_all(folder).and_then(|()| whole_file::write(&path, script.as_bytes()));
        written.map_err(|cause| dump::unwritten(&path, cause))?;
        Ok(Some(path))
    }

    /// Keeps `samples` if they still fail, and says whether they do.
    fn attempt(&mut self, samples: &[Sample]) -> bool {
        let Some(left) = self.tries.checked_sub(1) else {
            return false;
        };
        self.tries = left;
        let best = &self.best;
        let found = counterexample::find(self.context, best.leg, samples, best.is_in_domain);
        let found = found.filter(|found| {
            is_alike(&found.failure, &best.failure)
                && (best.blames_reference || !found.blames_reference)
        });
        found.map(|better| self.best = better).is_some()
    }

    /// Keeps the first change to the inputs that still fails, and says whether there was one.
    fn change_inputs(&mut self, candidates: fn(&Sample) -> Candidates<'_>) -> bool {
        let samples = self.best.samples.clone();
        // Calls that share their shapes go on doing so, or the last would be compiled anew.
        let is_one_shape = samples.iter().map(Sample::shapes).all_equal();
        let Some((last, earlier)) = samples.split_last() else {
            return false;
        };
        let mut of_earlier = earlier.iter().map(candidates).collect_vec();
        let changes = candidates(last).map(|changed| {
            let is_cut = is_one_shape && changed.shapes() != last.shapes();
            let each = of_earlier.iter_mut().zip(earlier).map(|(changes, old)| {
                let new = changes.next().filter(|_| is_cut);
                new.unwrap_or_else(|| old.clone())
            });
            each.chain([changed]).collect_vec()
        });
        let is_new = |changed: &Vec<Sample>| {
            let new = &changed[earlier.len()];
            let stays_apart =
                changed[0].storages != new.storages || samples[0].storages == last.storages;
            stays_apart && (new.storages != last.storages || new.shapes() != last.shapes())
        };
        let mut changes = changes.filter(is_new).dedup().take(self.tries);
        changes.any(|changed| self.attempt(&changed))
    }

    fn note(&self, original: &Call) -> String {
        let samples = &self.best.samples;
        let shapes = samples.iter().map(|it| format!("{:?}", it.shapes()));
        let operators = match &samples[0].case.call {
            call if call == original => String::new(),
            call => format!("only {} and ", call.apis().join(", ")),
        };
        let limit = match self.tries {
            0 => "; smaller inputs may fail too",
            _ => "",
        };
        let (leg, shapes) = (self.best.leg, shapes.format(" and then "));
        format!("{leg} still fails with {operators}inputs of {shapes}{limit}")
    }
}

/// Whether two failures have the same reason, the same culprit and, for exceptions, the same type.
fn is_alike(new: &Failure, old: &Failure) -> bool {
    fn exception(failure: &Failure) -> Option<&str> {
        failure.message.split(": ").find(|it| it.ends_with("Error"))
    }
    // Only a trial tells a second draw from a first.
    let is_second = (&*new.reason, &*old.reason) == (Failure::MISMATCH, Failure::SECOND_DRAW);
    (new.reason == old.reason || is_second)
        && new.culprit == old.culprit
        && exception(new) == exception(old)
}
