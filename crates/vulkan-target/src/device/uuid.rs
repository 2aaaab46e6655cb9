//! The identifier that stays with a device when the order of devices changes.

use std::fmt;
use std::str::FromStr;

use crate::ParseError;

/// A `deviceUUID`. It prints as vulkaninfo does, and parses with or without the dashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uuid(pub [u8; 16]);

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = format!("{:032x}", u128::from_be_bytes(self.0));
        let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]);
        f.write_str(&groups.join("-"))
    }
}

impl FromStr for Uuid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Some(text.replace('-', ""))
            .filter(|digits| digits.len() == 32 && !digits.starts_with('+'))
            .and_then(|digits| u128::from_str_radix(&digits, 16).ok())
            .map(|number| Self(number.to_be_bytes()))
            .ok_or_else(|| ParseError::new("a UUID of 32 hexadecimal digits", text))
    }
}
