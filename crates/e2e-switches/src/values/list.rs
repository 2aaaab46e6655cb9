//! Lists with commas.

/// The items, trimmed, without the empty ones.
pub(crate) fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

/// The items of a list that may not have been given.
pub(crate) fn owned<'a, T: From<&'a str>>(text: Option<&'a str>) -> Vec<T> {
    text.into_iter().flat_map(items).map(T::from).collect()
}
