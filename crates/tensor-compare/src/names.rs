//! Enums that print as, and are read from, a name.

use crate::Error;
use crate::error::quote;

/// Gives an enum `name`, `Display` and `FromStr`.
macro_rules! names {
    ($type:ident { $($variant:ident = $name:literal,)+ }) => {
        impl $type {
            /// The name that `ttk` gives it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $crate::names::named(text, &[$(Self::$variant),+], Self::name)
            }
        }
    };
}

pub(crate) use names;

/// The one of `values` that is called `text`, in any letter case.
pub(crate) fn named<T: Copy>(
    text: &str,
    values: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, Error> {
    let found = values
        .iter()
        .find(|&&value| name(value).eq_ignore_ascii_case(text));
    found.copied().ok_or_else(|| {
        let names = Vec::from_iter(values.iter().copied().map(name)).join(", ");
        Error::expected(format_args!("one of {names}"), quote(text))
    })
}
