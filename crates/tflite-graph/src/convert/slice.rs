//! The two ways in which a model says what a slice takes.

use alloc::vec::Vec;

use nn_graph::{Error, Op, Span};

use super::operator::size;

/// A block of `shape` from `starts`.
pub(super) fn plain(starts: &[i64], shape: &[u32]) -> Result<Op, Error> {
    let span = |(&start, &count)| {
        Ok(Span {
            start: size(start)?,
            count,
            step: 1,
        })
    };
    Ok(Op::Slice {
        spans: starts
            .iter()
            .zip(shape)
            .map(span)
            .collect::<Result<_, Error>>()?,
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
    let whole = |count| Span {
        start: 0,
        count,
        step: 1,
    };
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
                spans.push(Span {
                    count: 1,
                    ..span(size, begin, None, 1)?
                });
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
