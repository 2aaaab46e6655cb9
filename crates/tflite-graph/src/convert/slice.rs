//! The two ways in which a model says what a slice takes.

use nn_graph::{Error, Op, Span};

use crate::prelude::*;

/// A block of `shape` from `starts`.
pub(super) fn plain(starts: &[i64], shape: &[u32]) -> Result<Op, Error> {
    let span = |(&start, &count)| size(start).map(|start| Span::run(start, count));
    let spans = starts.iter().zip(shape).map(span);
    Ok(Op::Slice {
        spans: spans.collect::<Result<_, _>>()?,
        reshaped: None,
    })
}

/// A slice as NumPy writes it, of begins, ends and steps. Each mask has a bit for each of those.
pub(super) fn strided(data: &[u32], bounds: &[Vec<i64>; 3], masks: [i32; 6]) -> Result<Op, Error> {
    let [begins, ends, steps] = bounds;
    let count = begins.len();
    if ends.len() != count || steps.len() != count || count > 31 {
        return Err(Error::new(
            "as many begins as ends and strides",
            "other numbers",
        ));
    }
    let [no_begin, no_end, ellipsis, new_axis, shrinks, is_offset] = masks;
    let has = |mask: i32, entry: usize| mask >> entry & 1 == 1;
    let named = (0..count)
        .filter(|&entry| !has(ellipsis | new_axis, entry))
        .count();
    let mut sizes = data.iter().copied();
    let (mut spans, mut shape) = (Vec::new(), Vec::new());
    let whole = |count| Span::run(0, count);
    for entry in 0..count {
        if has(ellipsis, entry) {
            for size in sizes.by_ref().take(data.len().saturating_sub(named)) {
                spans.push(whole(size));
                shape.push(size);
            }
        } else if has(new_axis, entry) {
            shape.push(1);
        } else {
            let too_many = || Error::new(format_args!("bounds for {} axes", data.len()), named);
            let size = sizes.next().ok_or_else(too_many)?;
            let begin = (!has(no_begin, entry)).then_some(begins[entry]);
            let offset = if is_offset == 0 { 0 } else { begins[entry] };
            let end = (!has(no_end, entry)).then(|| ends[entry].saturating_add(offset));
            if has(shrinks, entry) {
                spans.push(Span::run(span(size, begin, None, 1)?.start, 1));
            } else {
                let span = span(size, begin, end, steps[entry])?;
                spans.push(span);
                shape.push(span.count);
            }
        }
    }
    shape.extend(sizes.clone());
    spans.extend(sizes.map(whole));
    let is_reshaped = !spans
        .iter()
        .map(|span| span.count)
        .eq(shape.iter().copied());
    Ok(Op::Slice {
        spans,
        reshaped: is_reshaped.then_some(shape),
    })
}

fn span(whole: u32, begin: Option<i64>, end: Option<i64>, step: i64) -> Result<Span, Error> {
    let narrow = i32::try_from(step).ok().filter(|&step| step != 0);
    let narrow = narrow.ok_or_else(|| Error::new("a stride of 32 bits that is not 0", step))?;
    let whole = i64::from(whole);
    let (first, past) = if step > 0 {
        (0, whole)
    } else {
        (whole - 1, -1)
    };
    let inside =
        |at: i64| (at + if at < 0 { whole } else { 0 }).clamp(first.min(past), first.max(past));
    let (start, stop) = (begin.map_or(first, inside), end.map_or(past, inside));
    let distance = ((stop - start) * step.signum()).max(0).cast_unsigned();
    Ok(Span {
        start: start.max(0) as u32,
        count: distance.div_ceil(step.unsigned_abs()) as u32,
        step: narrow,
    })
}

pub(super) fn size(value: i64) -> Result<u32, Error> {
    u32::try_from(value).map_err(|_| Error::new("a size or a position", value))
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;

    /// A start, a count and a step.
    type Taken = (u32, u32, i32);

    /// What is taken of each axis, and the shape if that is not the counts.
    fn of(bounds: [&[i64]; 3], masks: [i32; 6]) -> (Vec<Taken>, Option<Vec<u32>>) {
        let Ok(Op::Slice { spans, reshaped }) = strided(&[4, 10, 6], &bounds.map(Vec::from), masks)
        else {
            panic!("{bounds:?}");
        };
        (
            spans
                .iter()
                .map(|it| (it.start, it.count, it.step))
                .collect(),
            reshaped,
        )
    }

    #[test]
    fn bounds_and_masks_mean_what_they_do_in_numpy() {
        // [1:100, -4::3]
        let expected = vec![(1, 3, 1), (6, 2, 3), (0, 6, 1)];
        assert_eq!(
            of([&[1, -4], &[100, 0], &[1, 3]], [0, 2, 0, 0, 0, 0]),
            (expected, None)
        );
        // [::-1, 8:2:-4]
        let expected = vec![(3, 4, -1), (8, 2, -4), (0, 6, 1)];
        assert_eq!(
            of([&[0, 8], &[0, 2], &[-1, -4]], [1, 1, 0, 0, 0, 0]),
            (expected, None)
        );
        // [None, ..., -1]
        let expected = (vec![(0, 4, 1), (0, 10, 1), (5, 1, 1)], Some(vec![1, 4, 10]));
        assert_eq!(
            of([&[0, 0, -1], &[0; 3], &[1; 3]], [0, 0, 2, 1, 4, 0]),
            expected
        );
        // [1:3], with its end as an offset from its start
        assert_eq!(of([&[1], &[2], &[1]], [0, 0, 0, 0, 0, 1]).0[0], (1, 2, 1));
    }
}
