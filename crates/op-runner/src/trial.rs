//! One case from start to end.

use std::time::Instant;

use e2e_switches::{DumpItem, Leg};
use itertools::chain;
use op_cases::{Case, Reason};

use crate::context::JobContext;
use crate::dump::Dump;
use crate::replay::store::Store;
use crate::shrink::Failing;
use crate::verdict::{is_reference, unjudged};
use crate::{
    Array, Binding, Expected, Failure, LegOutcome, Outcome, Sample, Status, Task, draws,
    known_failure, outcome, replay, shrink, sizes,
};

const FURTHER_SIZES: usize = 2;

/// A case whose inputs are loaded, while its legs run.
struct Trial<'a, 'b> {
    context: &'b mut JobContext<'a>,
    outcome: &'b mut Outcome,
    binding: Binding,
    sample: Sample,
    expected: Option<Expected>,
    dump: Dump,
    /// The further inputs on which the last leg failed, with their golden.
    failing: Option<(Sample, Expected)>,
    /// Whether the worker has `sample`, and not further inputs.
    is_loaded: bool,
}

pub(crate) fn run(context: &mut JobContext) -> Outcome {
    run_keeping(context).0
}

/// The same, with the inputs of the first leg that failed.
pub(crate) fn run_keeping(context: &mut JobContext) -> (Outcome, Option<Failing>) {
    let (started, mut failing) = (Instant::now(), None);
    let mut outcome = Outcome::of_row(&context.job.row, context.job.seed);
    if let Ok(case) = &context.job.row.case {
        match attempt(context, case.clone(), &mut outcome) {
            Ok(first) => failing = first,
            Err(error) => outcome.errors.push(error),
        }
    }
    let worst = outcome.deciding_legs().map(|leg| leg.status).max();
    outcome.status = match outcome.errors.is_empty() {
        true => worst.unwrap_or(Status::Skip),
        false => Status::Fail,
    };
    if matches!(context.settings.task, Task::Test | Task::Shrink(_)) {
        known_failure::apply(&context.job.row, &mut outcome);
    }
    outcome.duration_s = started.elapsed().as_secs_f64();
    (outcome, failing)
}

fn attempt(
    context: &mut JobContext,
    mut case: Case,
    outcome: &mut Outcome,
) -> Result<Option<Failing>, Failure> {
    let settings = context.settings;
    let binding = context.bind(&mut case)?;
    if settings.task == Task::Validate {
        return Ok(None);
    }
    if !case.devices.is_empty() && !case.devices.contains(&context.device_id) {
        let (all, wanted) = (&context.system.environment().device_ids, &case.devices);
        let message = format!("expected one of {all:?}, found {wanted:?}");
        return Err(Failure {
            column: Some("device_ids".into()),
            ..Failure::new(Reason::Unsupported, message)
        });
    }
    let (sample, expected) = match context.store {
        Store::Replayed => replay::load(context, case, &binding)?,
        _ => (context.draw_first(case)?, None),
    };
    let mut trial = Trial {
        context,
        outcome,
        binding,
        sample,
        expected,
        dump: Dump::default(),
        failing: None,
        is_loaded: true,
    };
    trial.prepare()?;
    if settings.task == Task::Save {
        return Ok(None);
    }
    let mut first_failed = None;
    for leg in settings.execution.leg_settings().iter().map(|it| it.leg) {
        let failure = trial.leg(leg)?;
        first_failed = first_failed.or_else(|| {
            Some(Failing {
                leg,
                failure: failure?,
                samples: trial.samples(),
            })
        });
    }
    if let (Task::Shrink(folder), Some(failing)) = (&settings.task, &first_failed) {
        shrink::run(context, failing, folder, outcome)?;
    }
    Ok(first_failed)
}

impl Trial<'_, '_> {
    /// Gets the golden, and saves what is asked for.
    fn prepare(&mut self) -> Result<(), Failure> {
        let (settings, store) = (self.context.settings, self.context.store.destination());
        let dumps_golden = settings.dump.contains(&DumpItem::Golden);
        if settings.dump.contains(&DumpItem::Input) && store.is_none() {
            self.dump("input", &self.sample.stored())?;
        }
        let is_needed = self.context.has_golden(&self.sample.case)
            && (dumps_golden || settings.task != Task::Save);
        if self.expected.is_none() && is_needed {
            self.expected = Some(self.context.golden(&self.sample.case, &self.binding)?);
        }
        if let Some(expected) = &self.expected {
            self.outcome.golden_source = Some(expected.source);
            self.outcome.notes.extend(expected.note.clone());
        }
        let goldens = match dumps_golden {
            true => self.goldens(),
            false => Vec::new(),
        };
        match store {
            Some(store) => replay::save(self.context, store, &self.sample, &goldens),
            None => self.dump("golden", &goldens),
        }
    }

    fn goldens(&self) -> Vec<Option<Array>> {
        let further = self.failing.as_ref().map(|(_, expected)| expected);
        let expected = further.or(self.expected.as_ref());
        let goldens = expected.into_iter().flat_map(|expected| &expected.goldens);
        goldens.cloned().map(Some).collect()
    }

    fn dump(&mut self, role: &str, arrays: &[Option<Array>]) -> Result<(), Failure> {
        self.dump
            .add(self.context, role, arrays, &mut self.outcome.printed)
    }

    /// Runs a leg and notes its outcome. Only a dump that cannot be written is an error.
    fn leg(&mut self, name: Leg) -> Result<Option<Failure>, Failure> {
        let mut leg = LegOutcome::new(name);
        let mut outputs = Vec::new();
        let mut failure = self.check(&mut leg, &mut outputs).err();
        leg.skip = failure.take_if(|it| it.is_not_taken()).or(leg.skip);
        let further = self.failing.as_ref().map(|(_, expected)| expected);
        if let (Leg::Runtime, Some(failure)) = (name, &mut failure)
            && let Some(expected) = further.or(self.expected.as_ref())
        {
            self.context
                .blame(&self.sample.case, &self.binding, expected, failure);
        }
        leg.skip.take_if(|_| failure.is_some());
        leg.status = match (&failure, &leg.skip) {
            (Some(_), _) => Status::Fail,
            (None, Some(_)) => Status::Skip,
            (None, None) => Status::Pass,
        };
        leg.failure.clone_from(&failure);
        self.outcome.legs.push(leg);

        let settings = self.context.settings;
        let dumps_all = settings.dump_on_fail && failure.is_some();
        if dumps_all {
            let inputs = self.failing.as_ref().map_or(&self.sample, |it| &it.0);
            self.dump("input", &inputs.stored())?;
            self.dump("golden", &self.goldens())?;
        }
        if dumps_all || settings.dump.contains(&DumpItem::Output) {
            let role = format!("output_{}", outcome::prefix(name));
            self.dump(&role, &Vec::from_iter(outputs.into_iter().map(Some)))?;
        }
        Ok(failure)
    }

    fn check(&mut self, leg: &mut LegOutcome, outputs: &mut Vec<Array>) -> Result<(), Failure> {
        self.failing = None;
        if !std::mem::replace(&mut self.is_loaded, true) {
            self.context.worker.load(&self.sample)?;
        }
        let run = self.context.worker.run_leg(leg.name)?;
        (*outputs, leg.timing, leg.deterministic) = (run.outputs, run.timing, run.deterministic);
        leg.outputs = unjudged(outputs);
        leg.skip = Some(Failure::new("SUPPRESSED", "the golden is disabled"));
        let mut mismatch = None;
        if let Some(expected) = &self.expected {
            let (context, case) = (&mut self.context, &self.sample.case);
            let verdict = context.judge(case, &self.binding, leg.name, expected, outputs);
            (leg.outputs, mismatch) = (verdict.outputs, verdict.failure);
            leg.skip = run.untested.or(verdict.untested);
        }
        if leg.deterministic == Some(false) {
            return Err(Failure::not_deterministic());
        }
        mismatch.map_or(Ok(()), Err)?;
        if self.expected.is_some() && !is_reference(&self.binding, leg.name) {
            match self.context.store {
                Store::Replayed => self.replay_again(leg.name, outputs)?,
                _ => self.further_draws(leg.name, outputs)?,
            }
        }
        let can_grow = self.expected.is_some() && *self.context.store != Store::Replayed;
        if leg.name == Leg::Dynamic && can_grow {
            self.further_sizes(leg, outputs)?;
        }
        if leg.name == Leg::Dynamic && leg.further_shapes.is_empty() {
            let note = "the dynamic leg ran only the table's sizes";
            self.outcome.notes.push(note.into());
        }
        Ok(())
    }

    /// Gives other values to the leg's function.
    fn further_draws(&mut self, leg: Leg, outputs: &mut Vec<Array>) -> Result<(), Failure> {
        let mut has_called = false;
        let rounds = match self.expected.as_ref().is_some_and(|it| it.is_random) {
            // Testing a distribution takes many calls of its own.
            true => 1,
            false => draws::further(&self.sample.case),
        };
        // One more round, without small values, stands in if the reference rejects those.
        for round in 0..=rounds {
            if round == rounds && has_called {
                break;
            }
            let drawn = self.context.draw_again(self.sample.case.clone(), round);
            if let Some((sample, expected)) = self.with_golden(drawn)? {
                has_called = true;
                let called = self.call_again(leg, sample, expected, outputs);
                called.map_err(Failure::on_second_draw)?;
            }
        }
        if !has_called {
            let note = "the reference rejects every further draw of values, so only one was tried";
            self.outcome.notes.push(note.into());
        }
        Ok(())
    }

    /// Replayed inputs may be the only valid ones, so they stay. Their upstream gradient changes if
    /// the reference gives the saved goldens.
    fn replay_again(&mut self, leg: Leg, outputs: &mut Vec<Array>) -> Result<(), Failure> {
        let case = &self.sample.case;
        if let Some(saved) = self
            .expected
            .as_ref()
            .filter(|it| !case.backward || it.is_foreign)
        {
            *outputs = self.context.worker.call_again()?;
            let verdict = self.context.judge(case, &self.binding, leg, saved, outputs);
            return verdict.failure.map_or(Ok(()), Err);
        }
        let sample = Sample {
            upstream: Some(self.context.seed()),
            ..self.sample.clone()
        };
        let loaded = self.context.worker.load(&sample).map(|()| sample);
        match self.with_golden(loaded)? {
            Some((sample, expected)) => self.call_again(leg, sample, expected, outputs),
            None => Ok(()),
        }
    }

    /// Gives other sizes to the function that is compiled.
    fn further_sizes(
        &mut self,
        leg: &mut LegOutcome,
        outputs: &mut Vec<Array>,
    ) -> Result<(), Failure> {
        for case in sizes::candidates(&self.sample.case, &self.binding.fixed_slots) {
            let drawn = self.context.draw_again(case, 1);
            let allowed = self.with_golden(drawn)?;
            let fits = |(sample, expected): &(Sample, Expected)| {
                sizes::outs_fit(&sample.case, &expected.goldens)
            };
            let Some((sample, expected)) = allowed.filter(fits) else {
                continue;
            };
            let shapes = sample.shapes();
            leg.further_shapes.push(shapes.clone());
            if let Err(mut failure) = self.call_again(leg.name, sample, expected, outputs) {
                failure.message = format!("with inputs of {shapes:?}: {}", failure.message);
                return Err(failure);
            }
            if leg.further_shapes.len() == FURTHER_SIZES {
                break;
            }
        }
        Ok(())
    }

    /// Further inputs that were just loaded, with their golden, unless the reference rejects them.
    fn with_golden(
        &mut self,
        drawn: Result<Sample, Failure>,
    ) -> Result<Option<(Sample, Expected)>, Failure> {
        self.is_loaded = false;
        let golden = |sample: Sample| {
            let expected = self.context.golden(&sample.case, &self.binding)?;
            Ok((sample, expected))
        };
        match drawn.and_then(golden) {
            Err(failure) if !self.context.worker.is_alive() => Err(failure),
            allowed => Ok(allowed.ok()),
        }
    }

    /// Calls on the further inputs that are loaded. On a failure, `outputs` become that call's.
    fn call_again(
        &mut self,
        leg: Leg,
        sample: Sample,
        expected: Expected,
        outputs: &mut Vec<Array>,
    ) -> Result<(), Failure> {
        let (failure, further) = match self.context.worker.call_again() {
            Ok(further) => {
                let (context, binding) = (&mut self.context, &self.binding);
                let verdict = context.judge(&sample.case, binding, leg, &expected, &further);
                (verdict.failure, further)
            }
            Err(failure) => (Some(failure), Vec::new()),
        };
        failure.map_or(Ok(()), |failure| {
            (self.failing, *outputs) = (Some((sample, expected)), further);
            Err(failure)
        })
    }

    /// The inputs of the last leg. If it failed, the last of them showed that.
    fn samples(&self) -> Vec<Sample> {
        let further = self.failing.iter().map(|(sample, _)| sample);
        chain!([&self.sample], further).cloned().collect()
    }
}
