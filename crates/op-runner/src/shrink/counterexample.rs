//! Running one candidate, and keeping what a reproducer needs of it.

use e2e_switches::Leg;

use crate::context::JobContext;
use crate::{Counterexample, Failure, Sample};

/// Runs `leg` on each of `samples`, and judges the last. Inputs that the reference rejects prove nothing.
pub(super) fn find(
    context: &mut JobContext,
    leg: Leg,
    samples: &[Sample],
    needs_domain: bool,
) -> Option<Counterexample> {
    let last = samples.last().filter(|_| !context.settings.is_stopped())?;
    let binding = context.bind(&mut last.case.clone()).ok()?;
    context.worker.load(last).ok()?;
    let expected = match context.has_golden(&last.case) {
        true => Some(context.golden(&last.case, &binding).ok()?),
        false => None,
    };
    let is_in_domain = expected.is_some() && context.worker.is_in_domain() == Ok(true);
    if needs_domain && !is_in_domain {
        return None;
    }
    let mut blames_reference = false;
    let mut call = || {
        context.worker.load(&samples[0])?;
        let run = context.worker.run_leg(leg)?;
        if run.deterministic == Some(false) {
            return Err(Failure::not_deterministic());
        }
        let mut outputs = run.outputs;
        for sample in &samples[1..] {
            context.worker.load(sample)?;
            outputs = context.worker.call_again()?;
        }
        Ok(outputs)
    };
    let (outputs, mut failure, comparisons) = match call() {
        Ok(outputs) => {
            let expected = expected.as_ref()?;
            let verdict = context.judge(&last.case, &binding, leg, expected, &outputs);
            blames_reference = verdict.missed.iter().any(|(.., by)| by.is_itself);
            let missed = verdict.missed.into_iter();
            let missed = missed.map(|(index, dtype, by)| by.comparison(expected, index, dtype));
            (verdict.outputs, verdict.failure?, missed.collect())
        }
        Err(failure) => (Vec::new(), failure, Vec::new()),
    };
    if let (Leg::Runtime, Some(expected)) = (leg, &expected) {
        context.blame(&last.case, &binding, expected, &mut failure);
    }
    Some(Counterexample {
        name: context.job.row.name.clone(),
        api: context.job.row.api.clone(),
        seed: context.seed(),
        leg,
        source: binding.source.clone(),
        samples: samples.to_vec(),
        comparisons,
        is_in_domain,
        blames_reference,
        binding,
        expected,
        outputs,
        failure,
    })
}
