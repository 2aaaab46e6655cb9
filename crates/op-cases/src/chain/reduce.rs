//! Shorter chains, for cutting a failing case down. None need compute what the whole does.

use std::collections::HashSet;

use itertools::{Itertools, chain};

use super::{Call, Form, Operand, Step};
use crate::{Case, Slot};

impl Case {
    /// The cases whose chains lack some of this one's operations, the shortest first. They have
    /// the same slots. There are none for a single operator.
    pub fn shorter(&self) -> Vec<Self> {
        let Call::Chain(steps) = &self.call else {
            return Vec::new();
        };
        let ends = self
            .intermediates()
            .into_iter()
            .map(|end| ending(steps, end));
        let mut chains = Vec::from_iter(ends);
        for (index, step) in steps.iter().enumerate() {
            let own = Operand::Step(index, None);
            if index + 1 == steps.len() {
                let fewer = step.leaves().filter(|_| step.form == Form::Value);
                chains.extend(fewer.map(|leaf| ending(steps, leaf.clone())));
            } else if !is_used(steps, index) {
                chains.push(pruned(steps, steps.clone(), Some(index)));
            } else if has_value(step) {
                let inputs = step.leaves().filter(|leaf| !is_module(steps, leaf));
                chains.extend(inputs.map(|input| replaced(steps, &own, input)));
            }
        }
        let size = |steps: &[Step]| {
            steps
                .iter()
                .map(|it| 1 + it.leaves().count())
                .sum::<usize>()
        };
        chains.retain(|it| size(it) < size(steps) && it.iter().any(|it| it.form != Form::Value));
        let sorted = chains.into_iter().sorted_by_key(|it| size(it)).dedup();
        sorted.map(|steps| self.with_steps(steps)).collect()
    }

    /// The results within its chain, the latest first.
    pub fn intermediates(&self) -> Vec<Operand> {
        let Call::Chain(steps) = &self.call else {
            return Vec::new();
        };
        let results = |(index, step): (usize, &Step)| match step.form {
            Form::Unpack(count, _) => {
                Vec::from_iter((0..count).map(|it| Operand::Step(index, Some(it))))
            }
            _ => Vec::from_iter(has_value(step).then_some(Operand::Step(index, None))),
        };
        let inner = steps.iter().enumerate().rev().skip(1);
        inner.flat_map(results).collect()
    }

    /// The case whose only output is `result`, one of the [`intermediates`](Self::intermediates),
    /// as it is when it has just been made.
    #[must_use]
    pub fn up_to(&self, result: &Operand) -> Self {
        let (Call::Chain(steps), &Operand::Step(last, _)) = (&self.call, result) else {
            return self.clone();
        };
        let mut steps = Vec::from_iter(steps.iter().take(last + 1).cloned());
        steps.push(value(result.clone()));
        Self {
            call: Call::Chain(steps),
            backward: false,
            out_slots: Vec::new(),
            in_place_slots: Vec::new(),
            ..self.clone()
        }
    }

    /// The case that takes `result`, one of the [`intermediates`](Self::intermediates), from `slot`.
    /// That comes after the other slots, but before those of [parameters](Self::parameter_slots).
    #[must_use]
    pub fn given(&self, result: &Operand, slot: Slot) -> Self {
        let Call::Chain(steps) = &self.call else {
            return self.clone();
        };
        let place = self.slots.len() - self.parameter_slots;
        let mut case = self.with_steps(replaced(steps, result, &Operand::Slot(place)));
        case.slots.insert(place, slot);
        case
    }

    /// Takes away the slots that its chain does not name, and says of each slot whether it stays.
    pub fn drop_unused_slots(&mut self) -> Vec<bool> {
        let Call::Chain(steps) = &mut self.call else {
            return vec![true; self.slots.len()];
        };
        let first_parameter = self.slots.len() - self.parameter_slots;
        let is_named = |slot| {
            steps
                .iter()
                .flat_map(Step::leaves)
                .contains(&Operand::Slot(slot))
        };
        let stays = (0..self.slots.len()).map(|slot| slot >= first_parameter || is_named(slot));
        let stays = stays.collect_vec();
        let renumbered = |slot: usize| stays[..slot].iter().filter(|&&stays| stays).count();
        rewrite(steps, &|leaf| {
            if let Operand::Slot(slot) = leaf {
                *slot = renumbered(*slot);
            }
        });
        for marked in [&mut self.out_slots, &mut self.in_place_slots] {
            let kept = marked.iter().filter(|&&slot| stays[slot]);
            *marked = kept.map(|&slot| renumbered(slot)).collect();
        }
        let mut each = stays.iter();
        self.slots.retain(|_| each.next() == Some(&true));
        stays
    }

    fn with_steps(&self, steps: Vec<Step>) -> Self {
        let mut case = self.clone();
        case.call = Call::Chain(steps);
        case.out_slots.retain(|&slot| case.call.can_write(slot));
        case
    }
}

fn value(result: Operand) -> Step {
    Step {
        api: String::new(),
        form: Form::Value,
        arguments: vec![(None, result)],
    }
}

fn has_value(step: &Step) -> bool {
    !matches!(
        step.form,
        Form::Store | Form::Unpack(..) | Form::Module | Form::Setup
    )
}

fn is_module(steps: &[Step], leaf: &Operand) -> bool {
    matches!(*leaf, Operand::Step(index, _) if steps[index].form == Form::Module)
}

/// Whether a step takes the result of that at `index`.
fn is_used(steps: &[Step], index: usize) -> bool {
    steps.iter().any(|step| sources(step).contains(&index))
}

/// The steps whose results `step` takes.
fn sources(step: &Step) -> impl Iterator<Item = usize> {
    step.leaves().filter_map(|leaf| match *leaf {
        Operand::Step(index, _) => Some(index),
        _ => None,
    })
}

/// The chain with `result` as its result. Statements that may change that in place stay.
fn ending(steps: &[Step], result: Operand) -> Vec<Step> {
    let mut changed = steps.to_vec();
    changed.push(value(result));
    pruned(steps, changed, Some(steps.len() - 1))
}

/// The chain with `new` wherever it had `old`.
fn replaced(steps: &[Step], old: &Operand, new: &Operand) -> Vec<Step> {
    let mut changed = steps.to_vec();
    rewrite(&mut changed, &|leaf| {
        if leaf == old {
            leaf.clone_from(new);
        }
    });
    pruned(steps, changed, None)
}

/// `changed` without the step at `dropped`, and without those that were used in `original` and no
/// longer are.
fn pruned(original: &[Step], changed: Vec<Step>, dropped: Option<usize>) -> Vec<Step> {
    let mut needed = HashSet::new();
    for (index, step) in changed.iter().enumerate().rev() {
        let is_statement = !is_used(original, index) && step.form != Form::Setup;
        if dropped != Some(index) && is_statement || needed.contains(&index) {
            needed.extend(chain!([index], sources(step)));
        }
    }
    let stays = |&(index, ref step): &(usize, Step)| match step.form {
        Form::Setup => dropped != Some(index) && sources(step).all(|it| needed.contains(&it)),
        _ => needed.contains(&index),
    };
    let (places, mut steps): (Vec<_>, Vec<_>) =
        changed.into_iter().enumerate().filter(stays).unzip();
    rewrite(&mut steps, &|leaf| {
        if let Operand::Step(index, _) = leaf {
            *index = places.partition_point(|place| place < index);
        }
    });
    if let Some(before) = steps.len().checked_sub(2) {
        steps.pop_if(|last| *last == value(Operand::Step(before, None)));
    }
    steps
}

fn rewrite(steps: &mut [Step], change: &dyn Fn(&mut Operand)) {
    fn visit(operand: &mut Operand, change: &dyn Fn(&mut Operand)) {
        match operand {
            Operand::List(items) | Operand::Tuple(items) | Operand::Slice(items) => {
                items.iter_mut().for_each(|item| visit(item, change));
            }
            Operand::Starred(inner) => visit(inner, change),
            leaf => change(leaf),
        }
    }
    for (_, operand) in steps.iter_mut().flat_map(|step| &mut step.arguments) {
        visit(operand, change);
    }
}
