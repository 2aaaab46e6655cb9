//! Running one candidate, and keeping what a reproducer needs of it.

use e2e_switches::Leg;
use op_cases::Case;
use tensor_compare::{DType, Kind, Method, Settings};

use crate::context::JobContext;
use crate::golden::is_wider;
use crate::verdict::is_reference;
use crate::{Array, Binding, Counterexample, Expected, Failure, Output, Sample};

/// How the values of one tensor were judged.
#[derive(Debug)]
pub(crate) struct Comparison {
    pub(crate) subject: Subject,
    pub(crate) dtype: DType,
    pub(crate) settings: Settings,
    pub(crate) golden: Array,
    /// The reference's own result, if the method measured by that.
    pub(crate) third: Option<Array>,
    pub(crate) margins: Option<Array>,
}

/// A tensor that a call gives or writes, by its index.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    Output(usize),
    Input(usize),
}

/// Runs `leg` on each of `samples`, and judges the last. Inputs that the reference rejects prove nothing.
pub(super) fn find(
    context: &mut JobContext,
    leg: Leg,
    samples: &[Sample],
) -> Option<Counterexample> {
    let last = samples.last().filter(|_| !context.settings.is_stopped())?;
    let binding = context.bind(&mut last.case.clone()).ok()?;
    context.worker.load(last).ok()?;
    let expected = match context.has_golden(&last.case) {
        true => Some(context.golden(&last.case, &binding).ok()?),
        false => None,
    };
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
    let (outputs, failure) = match call() {
        Ok(outputs) => {
            let verdict = context.judge(&last.case, &binding, leg, expected.as_ref()?, &outputs);
            (verdict.outputs, verdict.failure?)
        }
        Err(failure) => (Vec::new(), failure),
    };
    let judged = |expected| comparisons(context, &last.case, &binding, leg, expected, &outputs);
    Some(Counterexample {
        name: context.job.row.name.clone(),
        api: context.job.row.api.clone(),
        seed: context.seed(),
        leg,
        source: binding.source.clone(),
        samples: samples.to_vec(),
        comparisons: expected.iter().flat_map(judged).collect(),
        binding,
        expected,
        outputs,
        failure,
    })
}

/// Those of the outputs that failed, and of the inputs that the reference writes.
fn comparisons(
    context: &JobContext,
    case: &Case,
    binding: &Binding,
    leg: Leg,
    expected: &Expected,
    outputs: &[Output],
) -> Vec<Comparison> {
    let is_itself = is_reference(binding, leg);
    let comparison = |index, subject, dtype: DType, golden: &Array, plain: &Array| {
        let mut settings = context.comparison(case, binding, index).ok()?;
        if is_itself && settings.method == Some(Method::CrossCheck) {
            settings.method = Some(Method::Scaled);
        }
        let is_whole = matches!(dtype.kind(), Kind::Bool | Kind::Integer);
        let has_margins = settings.method_for(dtype) == Method::Scaled
            || is_whole && settings.method == Some(Method::Scaled);
        let margins = expected.margins[usize::from(is_itself)].get();
        let margins = margins
            .and_then(|all| all.get(index))
            .filter(|_| has_margins);
        let is_yardstick = !is_itself && (plain.dtype == golden.dtype || is_wider(golden, plain));
        Some(Comparison {
            subject,
            dtype,
            settings,
            golden: golden.clone(),
            third: is_yardstick.then(|| plain.clone()),
            margins: margins.filter(|it| it.shape == golden.shape).cloned(),
        })
    };
    let has_failed = |output: &Output| output.report.as_ref().is_some_and(|it| !it.passed());
    let failed = outputs.iter().enumerate().filter(|(_, it)| has_failed(it));
    let of_outputs = failed.filter_map(|(index, output)| {
        let (golden, plain) = (&expected.goldens[index], &expected.unpromoted[index]);
        comparison(
            index,
            Subject::Output(index),
            output.dtype.parse().ok()?,
            golden,
            plain,
        )
    });
    let written = (expected.goldens.len()..).zip(&expected.written);
    let of_inputs = written.filter_map(|(index, it)| {
        let (subject, plain) = (Subject::Input(it.input), &it.unpromoted);
        comparison(index, subject, plain.dtype, &it.golden, plain)
    });
    of_outputs.chain(of_inputs).collect()
}
