//! How much memory buffers take when those that are never in use together may share it.

use alloc::{vec, vec::Vec};

use crate::size::{Size, size};
use crate::spans::Span;

/// How many pairs of buffers may be in use together: this many, and [`PAIRS_PER_BUFFER`] more for
/// each buffer. Past that no memory is shared, which errs high and keeps the time nearly linear.
const PAIRS: usize = 1 << 20;
const PAIRS_PER_BUFFER: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    pub(crate) bytes: Size,
    pub(crate) span: Span,
    pub(crate) offset: Option<Size>,
}

impl Buffer {
    fn end(&self) -> Option<Size> {
        Some(self.offset? + self.bytes)
    }
}

/// The end of the highest buffer, once all have an offset.
///
/// TFLite Micro documents its planner as greedy by size, and so is this. A better packing would be
/// a wrong answer.
pub(crate) fn height(mut buffers: Vec<Buffer>) -> Size {
    let top = |buffers: &[Buffer]| buffers.iter().filter_map(Buffer::end).max();
    let mut open = Vec::from_iter((0..buffers.len()).filter(|&it| buffers[it].offset.is_none()));
    let Some(rivals) = rivals(&buffers) else {
        let stacked: Size = open.iter().map(|&it| buffers[it].bytes).sum();
        return top(&buffers).unwrap_or_default() + stacked;
    };
    open.sort_by_key(|&it| buffers[it].bytes);
    for &index in open.iter().rev() {
        let placed = rivals[index].iter().map(|&it| &buffers[it]);
        let mut taken = Vec::from_iter(placed.filter_map(|it| it.offset.zip(it.end())));
        taken.sort_unstable();
        let bytes = buffers[index].bytes;
        let lowest = taken.iter().fold(size(0), |offset, &(start, end)| {
            if start < offset + bytes {
                offset.max(end)
            } else {
                offset
            }
        });
        buffers[index].offset = Some(lowest);
    }
    top(&buffers).unwrap_or_default()
}

/// For each buffer, those that are in use together with it, unless there are too many.
fn rivals(buffers: &[Buffer]) -> Option<Vec<Vec<usize>>> {
    let mut order = Vec::from_iter(0..buffers.len());
    order.sort_unstable_by_key(|&it| buffers[it].span.first);
    let mut allowed = PAIRS + PAIRS_PER_BUFFER * buffers.len();
    let mut rivals = vec![Vec::new(); buffers.len()];
    for (rank, &one) in order.iter().enumerate() {
        let later = order[rank + 1..].iter();
        for &other in later.take_while(|&&it| buffers[it].span.first <= buffers[one].span.last) {
            allowed = allowed.checked_sub(1)?;
            rivals[one].push(other);
            rivals[other].push(one);
        }
    }
    Some(rivals)
}
