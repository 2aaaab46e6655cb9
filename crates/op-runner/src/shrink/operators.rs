//! Candidates with fewer operators.

use itertools::Itertools;
use op_cases::{Generator, Golden, Operand, Slot, TensorSpec};

use super::Search;
use crate::Sample;

impl Search<'_, '_> {
    /// Keeps the first shorter chain that still fails, and says whether there was one. An operator
    /// is left out, or else its result becomes an input.
    pub(super) fn remove_operators(&mut self) -> bool {
        let samples = self.best.samples.clone();
        let (case, binding) = (&samples[0].case, &self.best.binding);
        // Another golden, or a hook, is right only for the whole call.
        let is_tied = matches!(case.golden, Golden::Call(_))
            || binding.has_plugin_golden
            || binding.has_compare_hook;
        if is_tied {
            return false;
        }
        for shorter in case.shorter() {
            let with_call = |sample: &Sample| {
                let mut sample = sample.clone();
                let whole = std::mem::replace(&mut sample.case, shorter.clone());
                sample.case.slots = whole.slots;
                sample
            };
            if self.attempt_chain(samples.iter().map(with_call).collect()) {
                return true;
            }
        }
        case.intermediates().iter().any(|result| {
            let given = samples.iter().map(|sample| self.given(sample, result));
            let given: Option<Vec<_>> = given.collect();
            given.is_some_and(|samples| self.attempt_chain(samples))
        })
    }

    fn attempt_chain(&mut self, samples: Vec<Sample>) -> bool {
        let fitted = samples.into_iter().map(|sample| self.fitted(sample));
        let fitted: Option<Vec<_>> = fitted.collect();
        fitted.is_some_and(|samples| self.attempt(&samples))
    }

    /// `sample` with just the inputs that its chain needs. If the modules are others, their
    /// parameters are drawn anew.
    fn fitted(&mut self, mut sample: Sample) -> Option<Sample> {
        let counts = sample.case.slots.iter().map(|slot| slot.tensors().len());
        let counts = counts.collect_vec();
        let slots = sample.case.drop_unused_slots().into_iter().zip(counts);
        let mut stays = slots.flat_map(|(stays, count)| std::iter::repeat_n(stays, count));
        sample.storages.retain(|_| stays.next() == Some(true));

        let before = sample.case.clone();
        self.context.bind(&mut sample.case).ok()?;
        if sample.case != before {
            let own = sample.storages.len() - before.parameter_slots;
            let mut generator = Generator::new(self.best.seed, self.context.settings.distribution);
            let drawn = generator.inputs(&sample.case).split_off(own);
            sample.storages.splice(own.., drawn);
        }
        Some(sample)
    }

    /// `sample` with `result` as a further input, which holds what the reference makes of it.
    fn given(&mut self, sample: &Sample, result: &Operand) -> Option<Sample> {
        let mut start = sample.clone();
        start.case = sample.case.up_to(result);
        let start = self.fitted(start).filter(|_| self.tries > 0)?;
        self.context.worker.load(&start).ok()?;
        let reference = self.context.worker.reference().ok()?;
        let outputs = reference
            .outputs
            .into_iter()
            .dropping_back(reference.written.len());
        let value = outputs.exactly_one().ok()?;

        let mut given = sample.clone();
        let slot = Slot::Tensor(TensorSpec::new(value.dtype, value.shape));
        given.case = sample.case.given(result, slot);
        let place = given.storages.len() - given.case.parameter_slots;
        given.storages.insert(place, value.bytes);
        Some(given)
    }
}
