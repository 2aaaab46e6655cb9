//! Cuts a failing case down, keeping each change after which it still fails in the same way.

mod counterexample;
mod operators;
mod shapes;
mod values;

use std::fs;
use std::path::Path;

use e2e_switches::Leg;
use itertools::Itertools;
use op_cases::{Call, folder_name};

use crate::context::JobContext;
use crate::{Counterexample, Failure, Outcome, Sample, dump};

/// The tries are limited because each new shape or chain costs a compilation.
const MAX_TRIES: usize = 300;

/// Candidates are made one at a time, as each holds a copy of the inputs.
type Candidates<'a> = Box<dyn Iterator<Item = Sample> + 'a>;

/// The search for a smaller case that fails as `failure` did.
struct Search<'a, 'b> {
    context: &'b mut JobContext<'a>,
    failure: &'b Failure,
    best: Counterexample,
    tries: usize,
}

/// Writes the reproducer, and notes it in `outcome`. `leg` was given each of `samples`, and showed
/// `failure` on the last.
pub(crate) fn run(
    context: &mut JobContext,
    leg: Leg,
    samples: &[Sample],
    failure: &Failure,
    folder: &Path,
    outcome: &mut Outcome,
) -> Result<(), Failure> {
    // A failure may need the call that came first, whether on other inputs or on the same. After a
    // second draw that call stays: the worker may remember it where a new process would not.
    let twice = [samples, samples].concat();
    let is_redrawn = samples.len() > 1 && samples.iter().map(Sample::shapes).all_equal();
    let starts = [&samples[samples.len() - 1..], &twice[..2]];
    let starts = starts.into_iter().skip(usize::from(is_redrawn));
    let mut found = starts.filter_map(|samples| counterexample::find(context, leg, samples));
    let Some(best) = found.find(|found| is_alike(&found.failure, failure)) else {
        let note = "the failure did not come again, so there is no reproducer";
        outcome.notes.push(note.into());
        return Ok(());
    };
    // Each try of a hang would take the whole time limit.
    let tries = match failure.reason.as_str() {
        Failure::TIMEOUT => 0,
        _ => MAX_TRIES,
    };
    let mut search = Search {
        context,
        failure,
        best,
        tries,
    };
    while search.remove_operators() {}
    for candidates in [shapes::smaller, values::simpler, shapes::smaller] {
        while search.change_inputs(candidates) {}
    }
    // Smaller or plainer inputs may do without an operator that was needed before.
    while search.remove_operators() {}
    outcome.notes.push(search.note(&samples[0].case.call));

    let Some(script) = search.context.system.reproducer(&search.best) else {
        return Ok(());
    };
    let path = folder.join(format!("{}.py", folder_name(&outcome.testcase_name)));
    let written =
        fs::create_dir_all(folder).and_then(|()| whole_file::write(&path, script.as_bytes()));
    written.map_err(|cause| dump::unwritten(&path, cause))?;
    outcome.reproducer = Some(path);
    Ok(())
}

impl Search<'_, '_> {
    /// Keeps `samples` if they still fail, and says whether they do.
    fn attempt(&mut self, samples: &[Sample]) -> bool {
        let Some(left) = self.tries.checked_sub(1) else {
            return false;
        };
        self.tries = left;
        let found = counterexample::find(self.context, self.best.leg, samples);
        let found = found.filter(|found| is_alike(&found.failure, self.failure));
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
            let stays_apart = changed[0].storages != new.storages || samples[0] == *last;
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
