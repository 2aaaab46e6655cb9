//! One case from start to end.

use std::time::Instant;

use e2e_switches::{DumpItem, Leg, LegSettings};
use op_cases::{Case, Reason};

use crate::array::{Array, Sample};
use crate::golden::{Expected, unjudged};
use crate::steps::{Bound, Steps};
use crate::{Failure, LegOutcome, Outcome, Status, Task, dump, outcome, replay, shrink, sizes};

const FURTHER_SIZES: usize = 2;

/// A leg that failed, with the inputs that it was given, of which the last showed the failure.
pub(crate) struct Culprit<'a> {
    pub(crate) leg: &'a LegSettings,
    pub(crate) samples: Vec<Sample>,
    pub(crate) failure: Failure,
}

struct Trial<'a, 'b> {
    steps: &'b mut Steps<'a>,
    outcome: &'b mut Outcome,
    bound: Bound,
    sample: Sample,
    expected: Option<Expected>,
    /// The further inputs on which the dynamic leg failed.
    failing_size: Option<Sample>,
}

pub(crate) fn run(steps: &mut Steps, task: &Task) -> Outcome {
    let started = Instant::now();
    let mut outcome = Outcome::of_row(&steps.job.row, steps.job.seed);
    if let Ok(case) = &steps.job.row.case {
        let error = attempt(steps, case.clone(), task, &mut outcome).err();
        outcome.errors.extend(error);
    }
    let worst = outcome
        .legs
        .iter()
        .map(|leg| leg.status)
        .max()
        .unwrap_or(Status::Skip);
    outcome.status = if outcome.errors.is_empty() {
        worst
    } else {
        Status::Fail
    };
    outcome.duration_s = started.elapsed().as_secs_f64();
    outcome
}

fn attempt(
    steps: &mut Steps,
    mut case: Case,
    task: &Task,
    outcome: &mut Outcome,
) -> Result<(), Failure> {
    let runner = steps.runner;
    let bound = steps.bind(&mut case)?;
    if runner.switches.checking.validate_only {
        return Ok(());
    }
    if !case.devices.is_empty() && !case.devices.contains(&steps.device) {
        let message = format_args!(
            "expected one of {:?}, found {:?}",
            runner.device_ids, case.devices
        );
        return Err(Failure {
            column: Some("device_ids".into()),
            ..Failure::new(Reason::Unsupported, message)
        });
    }
    let (sample, expected) = match runner.store.is_replayed() {
        true => replay::load(steps, case, &bound)?,
        false => (steps.draw(case)?, None),
    };
    let mut trial = Trial {
        steps,
        outcome,
        bound,
        sample,
        expected,
        failing_size: None,
    };
    trial.prepare()?;
    if runner.switches.data.prepare_only {
        return Ok(());
    }
    let mut culprit = None;
    for leg in &runner.legs {
        let failure = trial.leg(leg)?;
        culprit = culprit.or_else(|| Some(trial.culprit(leg, failure?)));
    }
    if let (Task::Shrink(folder), Some(culprit)) = (task, culprit) {
        shrink::run(steps, culprit, folder, outcome)?;
    }
    Ok(())
}

impl<'a> Trial<'a, '_> {
    /// Gets the golden, and saves what is asked for.
    fn prepare(&mut self) -> Result<(), Failure> {
        let (data, store) = (&self.steps.runner.switches.data, &self.steps.runner.store);
        let dumps_golden = data.dump.contains(&DumpItem::Golden);
        if data.dump.contains(&DumpItem::Input) && !store.is_filled() {
            self.dump("input", &self.sample.stored())?;
        }
        let is_needed =
            self.steps.has_golden(&self.sample.case) && (dumps_golden || !data.prepare_only);
        if self.expected.is_none() && is_needed {
            self.expected = Some(self.steps.golden(&self.sample.case, &self.bound)?);
        }
        if let Some(expected) = &self.expected {
            self.outcome.golden_source = Some(expected.source);
            self.outcome.notes.extend(expected.note.clone());
        }
        let goldens = if dumps_golden {
            self.goldens()
        } else {
            Vec::new()
        };
        match store.is_filled() {
            true => replay::save(self.steps, &self.sample, &goldens),
            false => self.dump("golden", &goldens),
        }
    }

    fn goldens(&self) -> Vec<Option<Array>> {
        let goldens = self.expected.iter().flat_map(|expected| &expected.goldens);
        goldens.cloned().map(Some).collect()
    }

    fn dump(&mut self, role: &str, arrays: &[Option<Array>]) -> Result<(), Failure> {
        dump::debug(self.steps, role, arrays, &mut self.outcome.printed)
    }

    /// Runs a leg and notes its outcome. Only a dump that cannot be written is an error.
    fn leg(&mut self, settings: &LegSettings) -> Result<Option<Failure>, Failure> {
        let mut leg = LegOutcome::new(settings.leg);
        let mut outputs = Vec::new();
        let failure = self.check(settings, &mut leg, &mut outputs).err();
        leg.status = match (&failure, &self.expected) {
            (Some(_), _) => Status::Fail,
            (None, Some(_)) => Status::Pass,
            (None, None) => Status::Skip,
        };
        leg.failure.clone_from(&failure);
        self.outcome.legs.push(leg);

        let data = &self.steps.runner.switches.data;
        let dumps_all = data.dump_on_fail && failure.is_some();
        if dumps_all {
            self.dump(
                "input",
                &self.failing_size.as_ref().unwrap_or(&self.sample).stored(),
            )?;
            self.dump("golden", &self.goldens())?;
        }
        if dumps_all || data.dump.contains(&DumpItem::Output) {
            let role = format!("output_{}", outcome::prefix(settings.leg));
            self.dump(&role, &Vec::from_iter(outputs.into_iter().map(Some)))?;
        }
        Ok(failure)
    }

    fn check(
        &mut self,
        settings: &LegSettings,
        leg: &mut LegOutcome,
        outputs: &mut Vec<Array>,
    ) -> Result<(), Failure> {
        let ran = self.steps.leg(settings)?;
        *outputs = ran.outputs;
        leg.timing = Some(ran.timing);
        leg.outputs = unjudged(outputs);
        let checks_repeats = self.steps.runner.switches.timing.deterministic_level > 0;
        leg.deterministic = checks_repeats.then_some(ran.repeats_agree);
        let mut mismatch = None;
        if let Some(expected) = &self.expected {
            let verdict =
                self.steps
                    .judge(&self.sample.case, &self.bound, leg.name, expected, outputs);
            (leg.outputs, mismatch) = (verdict.outputs, verdict.failure);
        }
        if !ran.repeats_agree {
            return Err(Failure::new(
                "NOT_DETERMINISTIC",
                "the repeats gave different bytes",
            ));
        }
        mismatch.map_or(Ok(()), Err)?;
        let can_grow = self.expected.is_some() && !self.steps.runner.store.is_replayed();
        if settings.leg == Leg::Dynamic && can_grow {
            self.further_sizes(leg, outputs)?;
        }
        if settings.leg == Leg::Dynamic && leg.further_shapes.is_empty() {
            self.outcome
                .notes
                .push("the dynamic leg ran only the table's sizes".into());
        }
        Ok(())
    }

    /// Gives other sizes to the function that is compiled. The dynamic leg is the last, so the
    /// worker is free to keep them. On a failure, the golden and `outputs` become that call's.
    fn further_sizes(
        &mut self,
        leg: &mut LegOutcome,
        outputs: &mut Vec<Array>,
    ) -> Result<(), Failure> {
        for case in sizes::candidates(&self.sample.case, &self.bound.fixed_slots) {
            let drawn = self.steps.draw(case);
            let allowed = drawn
                .and_then(|sample| Ok((self.steps.golden(&sample.case, &self.bound)?, sample)));
            let (expected, sample) = match allowed {
                Ok((expected, sample)) if sizes::outs_fit(&sample.case, &expected.goldens) => {
                    (expected, sample)
                }
                Err(failure) if !self.steps.has_worker() => return Err(failure),
                _ => continue,
            };
            leg.further_shapes.push(sample.shapes());
            let (failure, further) = match self.steps.again() {
                Ok(further) => (
                    self.steps
                        .judge(&sample.case, &self.bound, leg.name, &expected, &further)
                        .failure,
                    further,
                ),
                Err(failure) => (Some(failure), Vec::new()),
            };
            if let Some(mut failure) = failure {
                failure.message =
                    format!("with inputs of {:?}: {}", sample.shapes(), failure.message);
                (self.failing_size, self.expected, *outputs) =
                    (Some(sample), Some(expected), further);
                return Err(failure);
            }
            if leg.further_shapes.len() == FURTHER_SIZES {
                break;
            }
        }
        Ok(())
    }

    fn culprit(&mut self, leg: &'a LegSettings, failure: Failure) -> Culprit<'a> {
        let samples = [Some(self.sample.clone()), self.failing_size.take()];
        Culprit {
            leg,
            samples: samples.into_iter().flatten().collect(),
            failure,
        }
    }
}
