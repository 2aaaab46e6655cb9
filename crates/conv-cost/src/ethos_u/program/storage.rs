//! Which maps share their memory, in which layout, and for how long.

use alloc::vec;
use alloc::vec::Vec;

use super::builder::Map;
use super::{Residence, Step, Store};
use crate::ethos_u::graph::Role;
use crate::ethos_u::shape::BRICK_DEPTH;

const ALIGNMENT: u64 = 16;

/// The stores in the order in which they come to life, and each map's index among them.
pub(super) fn allocate(maps: &[Map], steps: &[Step]) -> (Vec<Store>, Vec<usize>) {
    let owners = owners(maps);
    let unused = Store {
        bytes: 0,
        bricks: true,
        residence: Residence::Internal,
        from: usize::MAX,
        until: 0,
    };
    let mut stores = vec![unused; maps.len()];
    for (map, &owner) in maps.iter().zip(&owners) {
        let store = &mut stores[owner];
        store.residence = store.residence.max(map.residence);
        store.bricks &= !map.linear && map.residence == Residence::Internal;
        match map.tensor.role {
            Role::Input => store.from = 0,
            Role::Output => store.until = steps.len(),
            _ => {}
        }
    }
    for (index, step) in steps.iter().enumerate() {
        for map in step.maps() {
            let store = &mut stores[owners[map]];
            (store.from, store.until) = (store.from.min(index), store.until.max(index + 1));
        }
    }
    for (store, map) in stores
        .iter_mut()
        .zip(maps)
        .filter(|(store, _)| store.from < store.until)
    {
        store.bytes = bytes(map, store.bricks);
    }
    overwrite_inputs(&mut stores, &owners, steps);
    in_order_of_birth(&stores, &owners)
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

/// An output that replaces an input takes no memory of its own until the step after.
fn overwrite_inputs(stores: &mut [Store], owners: &[usize], steps: &[Step]) {
    for (index, step) in steps.iter().enumerate() {
        let Some(work) = step.work.filter(|work| work.may_overwrite) else {
            continue;
        };
        let output = stores[owners[work.output.map]];
        let can_be_replaced = |input: Store| {
            let is_alike = (input.bytes, input.bricks, input.residence)
                == (output.bytes, output.bricks, output.residence);
            is_alike && input.until == index + 1
        };
        if output.from == index
            && work
                .inputs()
                .any(|input| can_be_replaced(stores[owners[input.map]]))
        {
            stores[owners[work.output.map]].from += 1;
        }
    }
}

fn in_order_of_birth(stores: &[Store], owners: &[usize]) -> (Vec<Store>, Vec<usize>) {
    let mut order: Vec<_> = (0..stores.len()).collect();
    order.sort_by_key(|&index| stores[index].from);
    let mut position = vec![0; stores.len()];
    for (place, &index) in order.iter().enumerate() {
        position[index] = place;
    }
    let sorted = order.iter().map(|&index| stores[index]).collect();
    (
        sorted,
        owners.iter().map(|&owner| position[owner]).collect(),
    )
}
