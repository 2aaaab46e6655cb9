//! The stream of programs, steered toward pairs of operators that it has not tried.

use std::collections::HashMap;

use fastrand::Rng;
use itertools::Itertools;
use op_cases::Case;

use crate::draft::{Draft, Value};
use crate::span::Domain;
use crate::{catalog, inputs, types};

/// An endless stream of programs. It depends on its seed alone.
#[derive(Clone, Debug)]
pub struct Programs {
    rng: Rng,
    /// How often the second operator has read a result of the first, or else an input.
    pairs: HashMap<(Option<usize>, usize), u32>,
}

impl Programs {
    /// The stream of `seed`.
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            pairs: HashMap::new(),
        }
    }

    fn program(&mut self) -> Option<Case> {
        let mut draft = Draft::new(self.rng.fork());
        let dtype = match draft.is_backward {
            true => inputs::pick(&mut self.rng, types::FLOATS),
            false => inputs::pick(&mut self.rng, types::ALL),
        };
        let mut x = draft.input(dtype, &inputs::shape(&mut self.rng), Domain::Any)?;
        for _ in 0..self.rng.usize(2..=10) {
            self.extend(&mut draft, &x)?;
            // Mostly the program goes on from its last result, and else it branches.
            let last = draft.values.last()?;
            x = match self.rng.u8(..if last.elements() > 1 { 6 } else { 2 }) {
                0 => inputs::pick(&mut self.rng, &draft.values),
                _ => last.clone(),
            };
        }
        draft.finish()
    }

    /// Calls on `x` the operator that has followed its maker least often, of those that take it.
    fn extend(&mut self, draft: &mut Draft, x: &Value) -> Option<()> {
        let tried = |(place, operator): (usize, &catalog::Operator)| {
            let count = self.pairs.get(&(x.maker, place)).copied().unwrap_or(0);
            ((f64::from(count) + self.rng.f64()) / operator.weight, place)
        };
        let all = catalog::all().iter().enumerate().map(tried);
        let mut all = all.sorted_by(|one, other| one.0.total_cmp(&other.0));
        let (place, operands) = all.find_map(|(_, it)| Some((it, draft.apply(it, x)?)))?;
        for maker in operands.iter().map(|it| it.maker).unique() {
            if maker.is_some() || x.maker.is_none() {
                *self.pairs.entry((maker, place)).or_default() += 1;
            }
        }
        Some(())
    }
}

impl Iterator for Programs {
    type Item = Case;

    fn next(&mut self) -> Option<Case> {
        std::iter::repeat_with(|| self.program()).flatten().next()
    }
}
