//! Cascades: which steps can be joined, their stripes, and the rolling buffers between them.

use core::ops::Range;

use crate::ethos_u::program::{Program, Residence, Work};
use crate::ethos_u::shape::BRICK_DEPTH;
use crate::prelude::*;

/// The search tries no cascade of more steps, which keeps its time linear.
pub(super) const MAX_CASCADE_STEPS: usize = 24;

/// How many rows the steps of a cascade make at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stripes {
    /// Each makes what its reader needs to move on by one row. No stripes take less memory.
    Thinnest,
    /// The last makes this many, and each other what its reader needs to move on by a stripe.
    EndingIn(u64),
}

/// The buffer between the step `reader`, in stripes of `rows`, and the one before it, in stripes of
/// `rows_before`. It holds a stripe that is written and one that is read, in units of the second.
pub(super) fn rolling_bytes(program: &Program, reader: usize, rows_before: u64, rows: u64) -> u64 {
    let (Some(writer), Some(reader)) = (program.work(reader - 1), program.work(reader)) else {
        return 0;
    };
    let (read, map) = (
        reader.operation.stripe(rows).input.height.max(1),
        writer.output,
    );
    let row_bytes =
        map.shape.width * map.shape.depth.next_multiple_of(BRICK_DEPTH) * map.element_bytes;
    (rows_before + read)
        .next_multiple_of(read)
        .saturating_mul(row_bytes)
}

/// The steps of a program that can pass their output on to the next in stripes.
pub(super) struct CascadeLinks<'a> {
    program: &'a Program,
    /// For each step that can, the rows by which the next moves on for one row of its own.
    strides: Vec<Option<u64>>,
}

impl<'a> CascadeLinks<'a> {
    pub(super) fn new(program: &'a Program, is_dedicated: bool) -> Self {
        let strides = (0..program.steps.len())
            .map(|index| stride(program, index, is_dedicated))
            .collect();
        Self { program, strides }
    }

    /// Links no steps, for a schedule without cascades.
    pub(super) const fn none(program: &'a Program) -> Self {
        Self {
            program,
            strides: Vec::new(),
        }
    }

    /// Whether the step at `index` can follow the one before in a cascade, and has maps that pass
    /// `limit` by themselves.
    pub(super) fn needs_cascade(&self, index: usize, limit: u64) -> bool {
        let program = self.program;
        let link = index
            .checked_sub(1)
            .and_then(|before| *self.strides.get(before)?);
        link.and(program.work(index)).is_some_and(|work| {
            let stores = work.maps().map(|map| program.store(map));
            let sizes = stores
                .filter(|store| store.takes_memory())
                .map(|store| store.bytes);
            sizes.fold(0, u64::saturating_add) > limit
        })
    }

    /// The first steps of the cascades that can end before `end`, from the shortest cascade on.
    pub(super) fn starts(&self, end: usize) -> impl Iterator<Item = usize> {
        let starts = (end.saturating_sub(MAX_CASCADE_STEPS)..end - 1).rev();
        starts.take_while(|&start| matches!(self.strides.get(start), Some(Some(_))))
    }

    /// The rows by which the next step moves on, if the one at `index` can pass its output on to it.
    pub(super) fn stride(&self, index: usize) -> Option<u64> {
        *self.strides.get(index)?
    }

    fn height(&self, index: usize) -> u64 {
        let work = self.program.work(index);
        work.map_or(1, |work| work.operation.output.height)
    }

    /// The rows of each step of `steps`, from the last back.
    pub(super) fn rows(&self, steps: Range<usize>, stripes: Stripes) -> impl Iterator<Item = u64> {
        steps
            .rev()
            .scan(None, move |after: &mut Option<u64>, index| {
                let stride = self.strides[index].unwrap_or(1);
                let rows = match (stripes, *after) {
                    (Stripes::Thinnest, _) => stride,
                    (Stripes::EndingIn(rows), None) => rows.max(stride),
                    (Stripes::EndingIn(_), Some(after)) => after.saturating_mul(stride),
                };
                *after = Some(rows.min(self.height(index)));
                *after
            })
    }

    /// The least rolling buffer after the step at `index`, in any cascade.
    pub(super) fn thinnest_bytes(&self, index: usize) -> u64 {
        self.bytes(index..index + 2, Stripes::Thinnest)
    }

    /// The bytes of all the rolling buffers of a cascade.
    pub(super) fn bytes(&self, steps: Range<usize>, stripes: Stripes) -> u64 {
        let mut rows = self.rows(steps.clone(), stripes);
        let (mut bytes, mut after) = (0_u64, rows.next().unwrap_or(1));
        for (reader, rows) in steps.rev().zip(rows) {
            bytes = bytes.saturating_add(rolling_bytes(self.program, reader, rows, after));
            after = rows;
        }
        bytes
    }

    /// The tallest stripes, at least two of them, whose buffers fit in `room`; or else the thinnest.
    pub(super) fn tallest(&self, steps: Range<usize>, room: u64) -> Stripes {
        let (mut fitting, mut too_tall) = (0, self.height(steps.end - 1) / 2 + 1);
        while fitting + 1 < too_tall {
            let rows = fitting.midpoint(too_tall);
            match self.bytes(steps.clone(), Stripes::EndingIn(rows)) <= room {
                true => fitting = rows,
                false => too_tall = rows,
            }
        }
        match fitting {
            0 => Stripes::Thinnest,
            rows => Stripes::EndingIn(rows),
        }
    }
}

/// The next step's stride, if the one at `index` makes a map for it alone and both can run in stripes.
fn stride(program: &Program, index: usize, is_dedicated: bool) -> Option<u64> {
    let can_stripe =
        |work: &&Work| work.is_stripable && work.runs_once() && work.operation.output.height > 1;
    let inputs = |index: usize| {
        let inputs = program.steps[index]
            .inputs()
            .map(|map| &program.stores[program.store_of[map]]);
        inputs.filter(|store| store.takes_memory()).count()
    };
    let writer = program.work(index).filter(can_stripe)?;
    let reader = program.work(index + 1).filter(can_stripe)?;
    let (map, store) = (writer.output, program.store(writer.output));
    let is_private = store.residence == Residence::Internal
        && (store.writers, store.readers) == (1, 1)
        && (store.from, store.until) == (index, index + 2);
    let reads_it_all = reader.inputs().any(|input| {
        program.store_of[input.map] == program.store_of[map.map] && input.shape == map.shape
    });
    // After their first operation, Vela's cascades take in no map that has other readers, and
    // with a cache or for a chained operation no other map at all.
    let mut taken = program.steps[index + 1].inputs();
    let may_take = !is_dedicated
        && reader.chained == 0
        && taken.all(|map| program.stores[program.store_of[map]].readers == 1);
    if (inputs(index + 1) > 1 && !may_take) || (writer.chained > 0 && inputs(index) > 1) {
        return None;
    }
    let is_by_rows = reader.operation.input.height == map.shape.height;
    (is_private && store.bricks && reads_it_all && is_by_rows)
        .then_some(reader.operation.window.stride[0])
}
