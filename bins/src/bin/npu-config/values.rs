//! Options whose values are the library's names.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Takes the name of one of `all`, and lists them in the help.
pub(crate) fn one_of<T>(all: &[T]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Copy + Into<&'static str> + FromStr<Err = npu_config::Error> + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().map(|&it| it.into())).try_map(|name| name.parse::<T>())
}
