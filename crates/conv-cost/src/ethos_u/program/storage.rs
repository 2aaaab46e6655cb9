//! Which maps share their memory, in which layout, and for how long.
//!
//! A map between two operations of the NPU is in bricks (NHCWB16), which pad its channels to 16. It is
//! NHWC instead if:
//!
//! - the CPU or the caller reads or writes it;
//! - two operations see it with different widths or depths, as after most reshapes;
//! - a slice of it is anything but whole rows, or a part or a border starts inside a brick;
//! - it has the 32-bit terms of a sum;
//! - it is mirrored, gathered or reversed along its channels, or on U55 and U65 transposed.
//!
//! | Tensor | From | Until |
//! |---|---|---|
//! | Input of the network | the start | its last reader |
//! | Output of the network | its first writer | the end |
//! | Any other map | its first writer, which for a concatenation is that of its first part | its last reader, also through a reshape or a slice |
//! | State and variables that the NPU uses | the start | the end |
//!
//! An elementwise operation or a copy writes over an input of the same shape and layout that nothing
//! else reads.
//! Each map starts on a multiple of 16 bytes. The maps of the CPU's operators count like any others.

use core::ops::Range;

use super::maps::{FeatureMap, Role};
use super::{Access, Residence, Step, Store, Work};
use crate::ethos_u::shape::{BRICK_DEPTH, Shape};
use crate::prelude::*;

pub(super) const ALIGNMENT: u64 = 16;

/// The maps of a subgraph's tensors, and its steps. Subgraphs take turns in the same memory.
pub(super) struct Scope {
    pub maps: Range<usize>,
    pub steps: Range<usize>,
}

const UNUSED: Store = Store {
    bytes: 0,
    bricks: true,
    residence: Residence::Internal,
    from: usize::MAX,
    until: 0,
    replaces: None,
    writers: 0,
    readers: 0,
    is_result: false,
    is_uncached: false,
};

/// One store for each map, of which those that own no memory stay unused.
struct Storage<'a> {
    maps: &'a [FeatureMap],
    owners: Vec<usize>,
    stores: Vec<Store>,
    /// For each store, the map in whose shape it is measured: its last reshape, if it has one.
    measured_as: Vec<usize>,
}

/// The stores, and each map's index among them.
pub(super) fn allocate(
    maps: &[FeatureMap],
    steps: &[Step],
    scopes: &[Scope],
) -> (Vec<Store>, Vec<usize>) {
    let mut storage = Storage::new(maps);
    for scope in scopes {
        storage.hold_inputs_and_outputs(scope);
    }
    for (index, step) in steps.iter().enumerate() {
        storage.record(index, step);
    }
    storage.hold_state(scopes);
    storage.lay_out(steps);
    for (index, step) in steps.iter().enumerate() {
        if let Some(work) = step.work.as_ref().filter(|work| may_overwrite(work, maps)) {
            storage.overwrite_input(index, work);
        }
    }
    (storage.stores, storage.owners)
}

impl<'a> Storage<'a> {
    fn new(maps: &'a [FeatureMap]) -> Self {
        let owners = owners(maps);
        let mut stores = vec![UNUSED; maps.len()];
        let mut measured_as: Vec<_> = (0..maps.len()).collect();
        for (index, (map, &owner)) in maps.iter().zip(&owners).enumerate() {
            let is_reshape = !map.is_part && map.parent == Some(measured_as[owner]);
            if is_reshape && map.tensor.elements() == maps[owner].tensor.elements() {
                measured_as[owner] = index;
            }
            let store = &mut stores[owner];
            store.residence = store.residence.max(map.residence);
            store.is_uncached |= map.is_uncached;
            store.bricks &= !map.needs_nhwc && map.residence == Residence::Internal;
        }
        Self {
            maps,
            owners,
            stores,
            measured_as,
        }
    }

    fn hold_inputs_and_outputs(&mut self, scope: &Scope) {
        for map in scope.maps.clone() {
            let store = &mut self.stores[self.owners[map]];
            match self.maps[map].tensor.role {
                Role::Input => store.from = scope.steps.start,
                Role::Output => (store.until, store.is_result) = (scope.steps.end, true),
                _ => {}
            }
        }
    }

    /// Notes what the step at `index` reads and writes.
    fn record(&mut self, index: usize, step: &Step) {
        let output = step.work.as_ref().map(|work| work.output.map);
        for map in step.inputs() {
            let store = &mut self.stores[self.owners[map]];
            // What the CPU meets first and is no input of the network, it makes.
            store.readers += usize::from(step.work.is_some() || store.from <= index);
        }
        if let Some(map) = output {
            self.stores[self.owners[map]].writers += 1;
        }
        for map in step.inputs().chain(output) {
            let store = &mut self.stores[self.owners[map]];
            (store.from, store.until) = (store.from.min(index), store.until.max(index + 1));
        }
    }

    /// State that any step uses stays for all of its subgraph.
    fn hold_state(&mut self, scopes: &[Scope]) {
        for (map, &owner) in self.maps.iter().zip(&self.owners) {
            let store = &mut self.stores[owner];
            if map.tensor.role == Role::State && store.from < store.until {
                let scope = scopes.partition_point(|scope| scope.steps.end <= store.from);
                let Range { start, end } = scopes[scope].steps;
                (store.from, store.until, store.is_result) = (start, end, true);
            }
        }
    }

    /// Bricks interleave a row's columns and channels, so all steps have to agree on those.
    fn lay_out(&mut self, steps: &[Step]) {
        let mut rows = vec![None; self.maps.len()];
        for access in steps
            .iter()
            .flat_map(|step| &step.work)
            .flat_map(Work::maps)
        {
            let (owner, seen) = (self.owners[access.map], whole_shape(self.maps, access));
            let row = (seen.width, seen.depth);
            self.stores[owner].bricks &= *rows[owner].get_or_insert(row) == row;
        }
        for (store, &map) in self.stores.iter_mut().zip(&self.measured_as) {
            if store.from < store.until {
                store.bytes = bytes(&self.maps[map], store.bricks);
            }
        }
    }

    /// An output may take the place of an input like it that nothing else reads.
    fn overwrite_input(&mut self, index: usize, work: &Work) {
        let output = self.owners[work.output.map];
        let form = |store: usize| {
            let Store { bytes, bricks, .. } = self.stores[store];
            (
                self.maps[self.measured_as[store]].tensor.form(),
                bytes,
                bricks,
            )
        };
        let is_dead = |store: &Store| {
            store.readers == 1 && !store.is_result && store.residence != Residence::Constant
        };
        let inputs = work.inputs().filter(|input| !self.maps[input.map].is_part);
        let mut inputs = inputs.map(|input| self.owners[input.map]);
        let input =
            inputs.find(|&input| form(input) == form(output) && is_dead(&self.stores[input]));
        let made = &mut self.stores[output];
        made.replaces = input.filter(|_| (made.from, made.writers) == (index, 1));
    }
}

/// The shape that `access` takes all of its store to have.
fn whole_shape(maps: &[FeatureMap], access: Access) -> Shape {
    let map = &maps[access.map];
    match map.parent.filter(|_| map.is_part) {
        Some(whole) => maps[whole].tensor.shape,
        None if access.shape.elements() < map.tensor.shape.elements() => map.tensor.shape,
        None => access.shape,
    }
}

/// For each map, the one that owns its memory.
fn owners(maps: &[FeatureMap]) -> Vec<usize> {
    let parents = maps.iter().enumerate();
    let mut owners: Vec<_> = parents
        .map(|(own, map)| map.parent.unwrap_or(own))
        .collect();
    for start in 0..owners.len() {
        let mut owner = start;
        while owners[owner] != owner {
            owner = owners[owner];
        }
        // The way is never walked again.
        let mut map = start;
        while map != owner {
            map = core::mem::replace(&mut owners[map], owner);
        }
    }
    owners
}

/// Bricks are counted in the shape of `map`, even if all steps see it in another.
fn bytes(map: &FeatureMap, bricks: bool) -> u64 {
    let (tensor, unit) = (map.tensor, if bricks { BRICK_DEPTH } else { 1 });
    let elements = tensor.batch * tensor.shape.area() * tensor.shape.depth.next_multiple_of(unit);
    (elements * tensor.element_bytes).next_multiple_of(ALIGNMENT)
}

/// A batch within a larger map takes an operation for each sample, and none can work in place.
fn may_overwrite(work: &Work, maps: &[FeatureMap]) -> bool {
    let is_batch_within =
        |access: Access| maps[access.map].is_part && maps[access.map].tensor.batch > 1;
    work.may_overwrite && !work.maps().any(is_batch_within)
}
