//! Vulkan's version numbers.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use crate::ParseError;

/// A version of the Vulkan API, such as `1.3.255`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct ApiVersion {
    /// The first number.
    pub major: u32,
    /// The second number.
    pub minor: u32,
    /// The third number.
    pub patch: u32,
}

impl ApiVersion {
    /// The version `major.minor.patch`.
    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self {
            major,
            minor,
            patch,
        }
    }

    /// Undoes `VK_MAKE_API_VERSION`.
    pub(crate) fn unpack(packed: u32) -> Self {
        Self::new(packed >> 22 & 0x7f, packed >> 12 & 0x3ff, packed & 0xfff)
    }
}

impl fmt::Display for ApiVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

impl FromStr for ApiVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.split('.').map(str::parse).collect_array() {
            Some([Ok(major), Ok(minor), Ok(patch)]) => Ok(Self::new(major, minor, patch)),
            _ => Err(ParseError::new("a version such as 1.3.255", text)),
        }
    }
}
