//! Values that are one of a few names.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::Finding;

/// Reads an enum as an option's value, and lists its names in the help.
pub(crate) fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Finding> + strum::VariantNames + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}
