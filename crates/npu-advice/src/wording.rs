//! How messages and reports write figures and names.

use itertools::Itertools;
use nn_graph::Tensor;
use plain_text::excerpt;

/// So many items of a list are spelt out.
const MOST_ITEMS: usize = 12;

pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} bytes"),
        _ => format!("{:.1} KiB", bytes as f64 / 1024.0),
    }
}

pub(crate) fn share(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn dimensions(shape: &[u32]) -> String {
    shape.iter().join("x")
}

/// Its name, shape and type.
pub(crate) fn described(tensor: &Tensor) -> String {
    let (shape, element) = (dimensions(&tensor.shape), tensor.element);
    match tensor.name.as_str() {
        "" => format!("a tensor of {shape} {element}"),
        name => format!("{} ({shape} {element})", excerpt(name)),
    }
}

/// The first of `items`, and how many more there are.
pub(crate) fn listed(items: impl ExactSizeIterator<Item: ToString>) -> String {
    let more = items.len().saturating_sub(MOST_ITEMS);
    let shown = items.take(MOST_ITEMS).map(|it| it.to_string()).join(", ");
    match more {
        0 => shown,
        _ => format!("{shown} and {more} more"),
    }
}
