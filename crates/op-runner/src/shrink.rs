//! Cuts a failing case down, keeping each change after which it still fails in the same way.

use std::fs;
use std::iter::once;
use std::ops::Range;
use std::path::Path;

use e2e_switches::Leg;
use itertools::Itertools;
use op_cases::folder_name;
use tensor_compare::{DType, Value};

use crate::array::gather;
use crate::context::JobContext;
use crate::{Counterexample, Failure, Outcome, Sample, dump};

/// The tries are limited because each new shape costs a compilation.
const MAX_TRIES: usize = 300;
/// Up to this many elements, a tensor's are also simplified one by one.
const FEW_ELEMENTS: usize = 16;

/// Candidates are made one at a time, as each holds a copy of the inputs.
type Candidates<'a> = Box<dyn Iterator<Item = Sample> + 'a>;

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
    let mut fails = |samples: &[Sample]| {
        counterexample(context, leg, samples).filter(|found| is_alike(&found.failure, failure))
    };
    // A failure on further sizes may or may not need the call that came first.
    let Some(mut best) = fails(&samples[samples.len() - 1..]).or_else(|| fails(samples)) else {
        let note = "the failure did not come again, so there is no reproducer";
        outcome.notes.push(note.into());
        return Ok(());
    };
    // Each try of a hang would take the whole time limit.
    let mut tries = match failure.reason.as_str() {
        Failure::TIMEOUT => 0,
        _ => MAX_TRIES,
    };
    for candidates in [smaller, simpler, smaller] {
        while let Some((last, earlier)) = best.samples.split_last() {
            let changed = candidates(last).filter(|sample| {
                sample.storages != last.storages || sample.shapes() != last.shapes()
            });
            let better = changed.dedup().take(tries).find_map(|sample| {
                tries -= 1;
                fails(&[earlier, &[sample]].concat())
            });
            match better {
                Some(better) => best = better,
                None => break,
            }
        }
    }
    let shapes = best.samples.iter().map(Sample::shapes);
    let shapes = shapes.map(|it| format!("{it:?}")).join(" and then ");
    let limit = match tries {
        0 => "; smaller inputs may fail too",
        _ => "",
    };
    let note = format!("{leg} still fails with inputs of {shapes}{limit}");
    outcome.notes.push(note);

    let Some(script) = context.system.reproducer(&best) else {
        return Ok(());
    };
    let path = folder.join(format!("{}.py", folder_name(&outcome.testcase_name)));
    let written =
        fs::create_dir_all(folder).and_then(|()| whole_file::write(&path, script.as_bytes()));
    written.map_err(|cause| dump::unwritten(&path, cause))?;
    outcome.reproducer = Some(path);
    Ok(())
}

/// Whether two failures have the same reason and, for exceptions, the same type.
fn is_alike(new: &Failure, old: &Failure) -> bool {
    fn exception(failure: &Failure) -> Option<&str> {
        failure.message.split(": ").find(|it| it.ends_with("Error"))
    }
    // Only a trial tells a second draw from a first.
    let is_second = (&*new.reason, &*old.reason) == (Failure::MISMATCH, Failure::SECOND_DRAW);
    (new.reason == old.reason || is_second) && exception(new) == exception(old)
}

/// Runs `leg` on each of `samples`, and judges the last. Inputs that the reference rejects prove nothing.
fn counterexample(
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
        let mut outputs = context.worker.run_leg(leg)?.outputs;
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
    Some(Counterexample {
        name: context.job.row.name.clone(),
        seed: context.seed(),
        leg,
        source: binding.source,
        samples: samples.to_vec(),
        expected,
        outputs,
        failure,
    })
}

/// Parts of `sample`, the boldest cuts first. Dimensions of one size are cut together, as they are
/// often tied, and then each alone.
fn smaller(sample: &Sample) -> Candidates<'_> {
    let shapes = sample.shapes();
    let axes = shapes
        .iter()
        .enumerate()
        .flat_map(|(tensor, shape)| (0..shape.len()).map(move |axis| (tensor, axis)));
    let size = |&(tensor, axis): &(usize, usize)| shapes[tensor][axis];
    let axes = axes
        .filter(|axis| size(axis) > 1)
        .sorted_by_key(size)
        .rev()
        .collect_vec();
    let tied = axes.chunk_by(|a, b| size(a) == size(b));
    let groups = tied.chain(axes.chunks(1)).unique().collect_vec();

    let bold = |size: u64| [0..1, 0..size / 2, size / 2..size];
    let fine = |size: u64| [0..size - size.div_ceil(4), 0..size - 1, 1..size];
    let cuts = [bold, fine]
        .into_iter()
        .cartesian_product(groups)
        .flat_map(|(windows, group)| windows(size(&group[0])).map(|window| (group, window)));
    let cuts = cuts
        .unique()
        .map(|(group, window)| (group.to_vec(), window));
    // The first cuts nothing, and only does away with views.
    let cuts = once((Vec::new(), 0..0)).chain(cuts).collect_vec();
    let parts = cuts
        .into_iter()
        .map(|(group, window)| cut(sample, &group, &window));
    Box::new(parts.chain(once(without_unit_dimension(sample))))
}

/// `sample` with row-major tensors, and only `window` of each `(tensor, axis)` in `axes`.
fn cut(sample: &Sample, axes: &[(usize, usize)], window: &Range<u64>) -> Sample {
    let mut sample = sample.clone();
    for (index, (tensor, storage)) in sample.tensors_mut().enumerate() {
        for &(_, axis) in axes.iter().filter(|(tensor, _)| *tensor == index) {
            tensor.shape[axis] = window.end - window.start;
            tensor.offset += window.start * tensor.strides[axis];
        }
        *storage = gather(tensor, storage);
        tensor.reshape(tensor.shape.clone());
    }
    sample
}

fn without_unit_dimension(sample: &Sample) -> Sample {
    let mut sample = sample.clone();
    for tensor in sample.case.tensors_mut() {
        let can_lose_one = tensor.shape.len() > 1 && !tensor.is_view();
        let unit = tensor.shape.iter().position(|&size| size == 1);
        if let Some(unit) = unit.filter(|_| can_lose_one) {
            tensor.shape.remove(unit);
            tensor.reshape(tensor.shape.clone());
        }
    }
    sample
}

/// `sample` with plainer values: in a whole tensor, and then in single elements.
fn simpler(sample: &Sample) -> Candidates<'_> {
    let mut changes = Vec::new();
    for (index, (tensor, storage)) in sample.case.tensors().zip(&sample.storages).enumerate() {
        let (dtype, width) = (tensor.dtype.part(), tensor.dtype.part().bytes());
        let singles = (0..storage.len())
            .step_by(width)
            .map(|start| start..start + width);
        let singles = singles.filter(|_| storage.len() <= FEW_ELEMENTS * width);
        let spans = once(0..storage.len()).chain(singles).unique();
        changes.extend(spans.map(|span| (index, dtype, span)));
    }
    let changes = changes.into_iter().cartesian_product(0..PLAINER.len());
    Box::new(changes.map(|((index, dtype, span), level)| {
        let mut candidate = sample.clone();
        for element in candidate.storages[index][span].chunks_mut(dtype.bytes()) {
            simplify(dtype, element, level);
        }
        candidate
    }))
}

/// Ways to round a value, from the plainest on. A value only ever moves up this list, so shrinking ends.
const PLAINER: [fn(f64) -> f64; 5] = [
    |_| 0.0,
    |_| 1.0,
    |value| value.round(),
    |value| (value * 2.0).round() / 2.0,
    |value| (value * 10.0).round() / 10.0,
];

fn simplify(dtype: DType, element: &mut [u8], level: usize) {
    let value = match dtype.decode(element).next() {
        Some(Value::Float(value)) => value,
        Some(Value::Integer(value)) => value as f64,
        _ => return,
    };
    let forms = PLAINER.map(|plainer| {
        let mut bytes = Vec::new();
        dtype.encode(plainer(value), &mut bytes);
        bytes
    });
    if !forms[..level].iter().any(|form| form == element) {
        element.copy_from_slice(&forms[level]);
    }
}
