//! Which maps share their memory, in which layout, and for how long.

use alloc::vec;
use alloc::vec::Vec;

use super::builder::{Map, Role};
use super::{Residence, Step, Store};
use crate::ethos_u::shape::BRICK_DEPTH;

pub(super) const ALIGNMENT: u64 = 16;

/// The stores, and each map's index among them.
pub(super) fn allocate(maps: &[Map], steps: &[Step]) -> (Vec<Store>, Vec<usize>) {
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
    };
    let mut stores = vec![unused; maps.len()];
    for (map, &owner) in maps.iter().zip(&owners) {
        let store = &mut stores[owner];
        store.residence = store.residence.max(map.residence);
        store.bricks &= !map.linear && map.residence == Residence::Internal;
        match map.tensor.role {
            Role::Input => store.from = 0,
            Role::Output => (store.until, store.is_result) = (steps.len(), true),
            _ => {}
        }
    }
    for (index, step) in steps.iter().enumerate() {
        record(&mut stores, &owners, index, step);
    }
    for (store, map) in stores
        .iter_mut()
        .zip(maps)
        .filter(|(store, _)| store.from < store.until)
    {
        store.bytes = bytes(map, store.bricks);
    }
    overwrite_inputs(&mut stores, &owners, steps);
    (stores, owners)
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
    let mut owners: Vec<_> = maps
        .iter()
        .enumerate()
        .map(|(own, map)| map.home.unwrap_or(own))
        .collect();
    // Each round halves every path, and no path is as long as there are maps.
    for _ in 0..=maps.len().max(1).ilog2() {
        for index in 0..owners.len() {
            owners[index] = owners[owners[index]];
        }
    }
    owners
}

fn bytes(map: &Map, bricks: bool) -> u64 {
    let (tensor, unit) = (map.tensor, if bricks { BRICK_DEPTH } else { 1 });
    let elements = tensor.batch * tensor.shape.area() * tensor.shape.depth.next_multiple_of(unit);
    (elements * tensor.element_bytes).next_multiple_of(ALIGNMENT)
}

/// An output may take the place of an input that nothing else reads.
fn overwrite_inputs(stores: &mut [Store], owners: &[usize], steps: &[Step]) {
    for (index, step) in steps.iter().enumerate() {
        let Some(work) = step.work.filter(|work| work.may_overwrite) else {
            continue;
        };
        let output = stores[owners[work.output.map]];
        let can_be_replaced = |&input: &usize| {
            let input = stores[input];
            let is_alike = (input.bytes, input.bricks) == (output.bytes, output.bricks);
            is_alike
                && input.readers == 1
                && !input.is_result
                && input.residence != Residence::Constant
        };
        if output.from == index && output.writers == 1 {
            let mut inputs = work.inputs().map(|input| owners[input.map]);
            stores[owners[work.output.map]].replaces = inputs.find(can_be_replaced);
        }
    }
}
