//! Summaries of a few numbers.

/// The middle of `values`, or NaN if there are none.
pub(crate) fn median(values: &[f64]) -> f64 {
    if values.len() < 2 {
        return values.first().copied().unwrap_or(f64::NAN);
    }
    let mut values = values.to_vec();
    let (half, is_odd) = (values.len() / 2, values.len() % 2 == 1);
    let (below, &mut middle, _) = values.select_nth_unstable_by(half, f64::total_cmp);
    if is_odd {
        return middle;
    }
    middle.midpoint(below.iter().copied().fold(f64::NEG_INFINITY, f64::max))
}

/// The least and the greatest of `values`.
pub(crate) fn extremes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let widen = |(least, most): (f64, f64), value: f64| (least.min(value), most.max(value));
    values
        .into_iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The rise from `old` to `new` as a share of `old`. It is infinite if only `old` is 0.
pub(crate) fn relative(old: f64, new: f64) -> f64 {
    if old == new {
        0.0
    } else {
        (new - old) / old.abs()
    }
}

/// The last `count` of `items`, or all if there are fewer.
pub(crate) fn last<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
}
