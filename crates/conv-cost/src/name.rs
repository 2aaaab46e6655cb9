//! Reading a value from its name.

use crate::Error;
use crate::error::quote;

/// The one of `values` that is called `text`, in any letter case.
pub(crate) fn parse<T: Copy, const N: usize>(
    text: &str,
    values: [T; N],
    name: fn(T) -> &'static str,
) -> Result<T, Error> {
    let is_named = |value: &T| name(*value).eq_ignore_ascii_case(text);
    values.into_iter().find(is_named).ok_or_else(|| {
        let names = values.map(name).join(", ");
        Error::expected(format_args!("one of {names}"), quote(text))
    })
}
