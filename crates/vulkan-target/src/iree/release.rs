//! IREE's releases, and the ones at which its interface changed.

use std::fmt;
use std::str::FromStr;

use crate::ParseError;

/// A release of IREE, ordered by age: `3.14`, `3.1.0`, or one from before they were numbered, such
/// as `20240410.859`.
///
/// A suffix such as `rc20261115`, which `iree-compile --version` prints even for a stable release,
/// is passed over, and so is the `.dev0+abc123` of a build from source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(Scheme);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Scheme {
    Dated {
        date: u32,
        build: u32,
    },
    /// The major, minor and patch numbers.
    Numbered(u32, u32, u32),
}

impl Release {
    /// The last release that takes a triple of any vendor, and no preset.
    pub(super) const LAST_WITH_ALL_TRIPLES: Self = Self::dated(20240410, 859);
    /// The first release that has presets. They are values of the triple flag at first.
    pub(super) const FIRST_WITH_PRESETS: Self = Self::dated(20240621, 931);
    /// The last release that has the triple flag.
    pub(super) const LAST_WITH_TRIPLES: Self = Self::dated(20240724, 964);
    /// The first release that keeps a target under `iree_codegen.target_info`.
    pub(super) const FIRST_WITH_TARGET_INFO: Self = Self::numbered(3, 7);
    /// The first release with the rewritten Vulkan runtime, which has a baseline and its own URIs.
    pub(super) const FIRST_WITH_BASELINE: Self = Self::numbered(3, 12);
    /// The newest release that has been tried.
    pub const NEWEST: Self = Self::numbered(3, 14);

    const fn dated(date: u32, build: u32) -> Self {
        Self(Scheme::Dated { date, build })
    }

    pub(super) const fn numbered(major: u32, minor: u32) -> Self {
        Self(Scheme::Numbered(major, minor, 0))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Scheme::Dated { date, build } => write!(f, "{date}.{build}"),
            Scheme::Numbered(major, minor, 0) => write!(f, "{major}.{minor}"),
            Scheme::Numbered(major, minor, patch) => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}

impl FromStr for Release {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let version = text.trim().trim_start_matches('v');
        let suffixes = ["rc", ".dev", "+"].map(|suffix| version.find(suffix));
        let end = suffixes.into_iter().flatten().min();
        let version = &version[..end.unwrap_or(version.len())];
        let numbers: Result<Vec<u32>, _> = version.split('.').map(str::parse).collect();
        match numbers.as_deref() {
            Ok(&[date @ 20190101..=20241231, build]) => Ok(Self::dated(date, build)),
            Ok(&[major @ 2..100, minor]) => Ok(Self::numbered(major, minor)),
            Ok(&[major @ 2..100, minor, patch]) => Ok(Self(Scheme::Numbered(major, minor, patch))),
            _ => Err(ParseError::new(
                "an IREE release such as 3.14, 3.1.0 or 20240410.859",
                text,
            )),
        }
    }
}
