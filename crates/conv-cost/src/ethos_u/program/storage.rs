//! Which maps share their memory, in which layout, and for how long.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::builder::{Map, Role};
use super::{Access, Residence, Step, Store, Work};
use crate::ethos_u::shape::{BRICK_DEPTH, Shape};

pub(super) const ALIGNMENT: u64 = 16;

/// The maps of a subgraph's tensors, and its steps. Subgraphs take turns in the same memory.
pub(super) struct Scope {
    pub maps: Range<usize>,
    pub steps: Range<usize>,
}

/// The stores, and each map's index among them.
pub(super) fn allocate(maps: &[Map], steps: &[Step], scopes: &[Scope]) -> (Vec<Store>, Vec<usize>) {
    let owners = owners(maps);
    let unused = Store {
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
    let mut stores = vec![unused; maps.len()];
    // For each store, the map in whose shape it is measured: its last reshape, if it has one.
    let mut models: Vec<_> = (0..maps.len()).collect();
    for (index, (map, &owner)) in maps.iter().zip(&owners).enumerate() {
        if !map.is_part
            && map.home == Some(models[owner])
            && map.tensor.elements() == maps[owner].tensor.elements()
        {
            models[owner] = index;
        }
        let store = &mut stores[owner];
        store.residence = store.residence.max(map.residence);
        store.is_uncached |= map.is_uncached;
        store.bricks &= !map.linear && map.residence == Residence::Internal;
    }
    for scope in scopes {
        for map in scope.maps.clone() {
            let store = &mut stores[owners[map]];
            match maps[map].tensor.role {
                Role::Input => store.from = scope.steps.start,
                Role::Output => (store.until, store.is_result) = (scope.steps.end, true),
                _ => {}
            }
        }
    }
    let mut rows = vec![None; maps.len()];
    for (index, step) in steps.iter().enumerate() {
        record(&mut stores, &owners, index, step);
        // Bricks of one row interleave its columns and channels, so all must agree on those.
        for access in step.work.iter().flat_map(|work| work.maps()) {
            let (owner, seen) = (owners[access.map], whole_shape(maps, access));
            let row = (seen.width, seen.depth);
            stores[owner].bricks &= *rows[owner].get_or_insert(row) == row;
        }
    }
    for scope in scopes {
        for map in scope
            .maps
            .clone()
            .filter(|&map| maps[map].tensor.role == Role::State)
        {
            let store = &mut stores[owners[map]];
            if store.from < store.until {
                (store.from, store.until, store.is_result) =
                    (scope.steps.start, scope.steps.end, true);
            }
        }
    }
    for (store, &model) in stores.iter_mut().zip(&models) {
        if store.from < store.until {
            store.bytes = bytes(&maps[model], store.bricks);
        }
    }
    for (index, step) in steps.iter().enumerate() {
        let Some(work) = step.work.as_ref().filter(|work| may_overwrite(work, maps)) else {
            continue;
        };
        let output = owners[work.output.map];
        let shape = |store: usize| maps[models[store]].tensor.shape;
        let inputs = work.inputs().filter(|input| !maps[input.map].is_part);
        let mut inputs = inputs.map(|input| owners[input.map]);
        let made = stores[output];
        if (made.from, made.writers) == (index, 1) {
            stores[output].replaces = inputs
                .find(|&input| shape(input) == shape(output) && can_replace(&made, &stores[input]));
        }
    }
    (stores, owners)
}

/// The shape that `access` takes all of its store to have.
fn whole_shape(maps: &[Map], access: Access) -> Shape {
    let map = &maps[access.map];
    match map.home.filter(|_| map.is_part) {
        Some(whole) => maps[whole].tensor.shape,
        None if access.shape.elements() < map.tensor.shape.elements() => map.tensor.shape,
        None => access.shape,
    }
}

/// Notes what the step at `index` reads and writes.
fn record(stores: &mut [Store], owners: &[usize], index: usize, step: &Step) {
    let output = step.work.map(|work| work.output.map);
    for map in step.inputs() {
        let store = &mut stores[owners[map]];
        // What the CPU meets first and is no input of the network, it makes.
        store.readers += usize::from(step.work.is_some() || store.from <= index);
    }
    if let Some(map) = output {
        stores[owners[map]].writers += 1;
    }
    for map in step.inputs().chain(output) {
        let store = &mut stores[owners[map]];
        (store.from, store.until) = (store.from.min(index), store.until.max(index + 1));
    }
}

/// For each map, the one that owns its memory.
fn owners(maps: &[Map]) -> Vec<usize> {
    let homes = maps.iter().enumerate();
    let mut owners: Vec<_> = homes.map(|(own, map)| map.home.unwrap_or(own)).collect();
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
fn bytes(map: &Map, bricks: bool) -> u64 {
    let (tensor, unit) = (map.tensor, if bricks { BRICK_DEPTH } else { 1 });
    let elements = tensor.batch * tensor.shape.area() * tensor.shape.depth.next_multiple_of(unit);
    (elements * tensor.element_bytes).next_multiple_of(ALIGNMENT)
}

/// A batch within a larger map takes an operation for each sample, and none can work in place.
fn may_overwrite(work: &Work, maps: &[Map]) -> bool {
    let is_batch_within =
        |access: Access| maps[access.map].is_part && maps[access.map].tensor.batch > 1;
    work.may_overwrite && !work.maps().any(is_batch_within)
}

/// An output may take the place of an input like it that nothing else reads.
fn can_replace(output: &Store, input: &Store) -> bool {
    (input.bytes, input.bricks) == (output.bytes, output.bricks)
        && input.readers == 1
        && !input.is_result
        && input.residence != Residence::Constant
}
