//! Copies that bring a convolution's input from DRAM into a dedicated cache.

use alloc::vec::Vec;

use super::builder::copy;
use super::storage::ALIGNMENT;
use super::{Access, Program, Residence, Step, Store};

impl Access {
    /// The size of its copy, which has only the part of the store that is read.
    pub(in crate::ethos_u) const fn staged_bytes(&self) -> u64 {
        (self.shape.elements() * self.element_bytes).next_multiple_of(ALIGNMENT)
    }
}

impl Program {
    /// The convolutions that are alone in reading a map from the CPU.
    pub(in crate::ethos_u) fn stageable_steps(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().enumerate().filter_map(|(index, step)| {
            let work = step
                .work
                .as_ref()
                .filter(|work| work.is_convolution && work.runs_once())?;
            let input = self.store(work.input);
            let is_handed_over = input.residence == Residence::External && input.writers == 0;
            (is_handed_over && input.readers == 1).then_some(index)
        })
    }

    /// The program with a copy before each of the `staged` steps, which are in order.
    pub(in crate::ethos_u) fn with_staged_inputs(&self, staged: &[usize]) -> Self {
        let moved =
            |step: usize| step.saturating_add(staged.partition_point(|&other| other <= step));
        let stores = self.stores.iter().map(|store| Store {
            from: moved(store.from),
            until: store.until.checked_sub(1).map_or(0, |last| moved(last) + 1),
            first_reader: store.first_reader.map(moved),
            ..*store
        });
        let mut program = Self {
            steps: Vec::with_capacity(self.steps.len() + staged.len()),
            stores: stores.collect(),
            store_of: self.store_of.clone(),
            layers: Vec::new(),
        };
        let mut staged = staged.iter().peekable();
        for (index, step) in self.steps.iter().enumerate() {
            let mut step = step.clone();
            if let (Some(_), Some(work)) = (staged.next_if_eq(&&index), &mut step.work) {
                work.input = program.push_copy(work.input, step.layer);
            }
            program.steps.push(step);
        }
        program
    }

    fn push_copy(&mut self, input: Access, layer: usize) -> Access {
        let from = self.steps.len();
        let output = Access {
            map: self.store_of.len(),
            ..input
        };
        let store = Store {
            bytes: input.staged_bytes(),
            residence: Residence::Staged,
            from,
            until: from + 2,
            is_computed: false,
            is_result: false,
            ..*self.store(input)
        };
        // The copy is now the one reader of the source.
        let source = &mut self.stores[self.store_of[input.map]];
        source.from = source.from.min(from);
        source.first_reader = Some(from);
        if !source.is_result {
            source.until = from + 1;
        }
        self.store_of.push(self.stores.len());
        self.stores.push(store);
        self.steps.push(Step {
            layer,
            work: Some(copy(input, output)),
            held: Vec::new(),
        });
        output
    }
}
