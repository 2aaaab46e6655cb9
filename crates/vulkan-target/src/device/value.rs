//! A field's value as its source spells it, and the ways to read one.

use std::fmt;

use itertools::Itertools;

use super::{ApiVersion, Uuid};
use crate::ParseError;
use crate::names::same_name;

/// Vulkan's own limit on the name of a device or a driver.
const MAX_TEXT_CHARS: usize = 256;

/// The value of a Vulkan field, in any of the spellings that drivers and reports use.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// A count, a `VkBool32`, an enumerant, a bit mask or a packed version.
    Number(u64),
    /// Whether a feature is present.
    Boolean(bool),
    /// A name, or any other value as vulkaninfo prints it: `0xc000`, `true`, `DISCRETE_GPU`,
    /// `GRAPHICS | COMPUTE`, `4206847 (1.3.255)`.
    Text(String),
    /// An array, or the members of a set of flags.
    List(Vec<Value>),
}

macro_rules! from_unsigned {
    ($($type:ty),+) => {$(
        impl From<$type> for Value {
            fn from(number: $type) -> Self {
                Self::Number(number.into())
            }
        }
    )+};
}

from_unsigned!(u8, u32, u64);

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Boolean(truth)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.into_iter().map_into().collect())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Boolean(truth) => write!(f, "{truth}"),
            Self::Text(text) => f.write_str(text),
            Self::List(items) => write!(f, "{}", items.iter().format(", ")),
        }
    }
}

/// Whether `word` names one of Vulkan's constants, whose set shares a `prefix` such as `QUEUE_`.
/// vulkaninfo's releases differ in which of the affixes in `VK_QUEUE_COMPUTE_BIT` they print.
fn spells(word: &str, prefix: &str, name: &str) -> bool {
    let word = word.trim().to_ascii_uppercase();
    let core = word.trim_start_matches("VK_").trim_start_matches(prefix);
    same_name(core.trim_end_matches("_BIT"), name)
}

impl Value {
    /// Control characters are blanked, because callers print a name as it is.
    pub(super) fn text(&self) -> Result<String, ParseError> {
        match self {
            Self::Text(text) if text.chars().nth(MAX_TEXT_CHARS).is_none() => {
                Ok(text.replace(char::is_control, " ").trim().to_owned())
            }
            _ => Err(self.is_not(format!("text of at most {MAX_TEXT_CHARS} characters"))),
        }
    }

    pub(super) fn number<T: TryFrom<u64>>(&self) -> Result<T, ParseError> {
        let number = self.as_u64().and_then(|number| number.try_into().ok());
        number.ok_or_else(|| self.is_not(format!("a {}-bit whole number", 8 * size_of::<T>())))
    }

    pub(super) fn array<T: TryFrom<u64>, const N: usize>(&self) -> Result<[T; N], ParseError> {
        let numbers = match self {
            Self::List(items) => items.iter().map(Self::number).collect::<Result<_, _>>()?,
            _ => Vec::new(),
        };
        numbers
            .try_into()
            .map_err(|_| self.is_not(format!("{N} numbers")))
    }

    pub(super) fn boolean(&self) -> Result<bool, ParseError> {
        if let Self::Boolean(truth) = self {
            return Ok(*truth);
        }
        match (self.as_u64(), self.word()) {
            (Some(number @ (0 | 1)), _) => Ok(number == 1),
            (_, Some(word)) if same_name(word, "true") => Ok(true),
            (_, Some(word)) if same_name(word, "false") => Ok(false),
            _ => Err(self.is_not("true or false")),
        }
    }

    pub(super) fn version(&self) -> Result<ApiVersion, ParseError> {
        match self.number() {
            Ok(packed) => Ok(ApiVersion::unpack(packed)),
            Err(_) => self.word().unwrap_or(&self.to_string()).parse(),
        }
    }

    pub(super) fn uuid(&self) -> Result<Uuid, ParseError> {
        self.word()
            .map_or_else(|| self.array().map(Uuid), str::parse)
    }

    /// Whether this is the enumerant that has this name and number.
    pub(super) fn is(&self, prefix: &str, name: &str, number: u64) -> bool {
        self.as_u64() == Some(number) || self.word().is_some_and(|word| spells(word, prefix, name))
    }

    /// Whether this set of flags holds the one that has this name and bit.
    pub(super) fn has(&self, prefix: &str, name: &str, bit: u64) -> bool {
        match self {
            Self::List(items) => items.iter().any(|item| item.has(prefix, name, bit)),
            Self::Text(words) if words.split('|').any(|word| spells(word, prefix, name)) => true,
            _ => self.as_u64().is_some_and(|mask| mask & bit != 0),
        }
    }

    pub(super) fn is_not(&self, expected: impl Into<String>) -> ParseError {
        ParseError::new(expected, &self.to_string())
    }

    /// The text, less the other spellings that vulkaninfo adds in parentheses.
    fn word(&self) -> Option<&str> {
        match self {
            Self::Text(text) => text.split('(').next().map(str::trim),
            _ => None,
        }
    }

    fn as_u64(&self) -> Option<u64> {
        if let Self::Number(number) = self {
            return Some(*number);
        }
        let word = self.word()?;
        match word.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => u64::from_str_radix(digits, 16).ok(),
            _ => word.parse().ok(),
        }
    }
}
