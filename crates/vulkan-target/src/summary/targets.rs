//! What IREE should be told about one device.

use std::fmt::{self, Display};

use plain_text::{printable, table};
use serde::Serialize;

use super::ArchitectureSummary;
use crate::{Audit, Caveat, Device, Flags, Mode, NoTarget, NoUri, Preset, Release};

/// The answer of `flags`. It prints one argument a line.
#[derive(Clone, Debug, Serialize)]
pub struct FlagsSummary<'a> {
    device: &'a str,
    #[serde(flatten)]
    class: ArchitectureSummary,
    mode: Mode,
    iree: Option<Release>,
    #[serde(flatten)]
    flags: FlagsOrError<'a>,
}

impl<'a> FlagsSummary<'a> {
    /// Describes `flags`, which [`Mode::flags`] gave for the other arguments.
    pub fn new(
        device: &'a Device,
        mode: Mode,
        iree: Option<Release>,
        flags: &'a Result<Flags, NoTarget>,
    ) -> Self {
        Self {
            device: &device.name,
            class: ArchitectureSummary::new(device, iree),
            mode,
            iree,
            flags: FlagsOrError::new(flags.as_ref()),
        }
    }
}

impl Display for FlagsSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.flags.fmt(f)
    }
}

/// A failure has every field too, so that a script can read the document without a test first.
#[derive(Clone, Debug, Serialize)]
pub(super) struct FlagsOrError<'a> {
    target: Option<&'a str>,
    arguments: &'a [String],
    warnings: &'a [Caveat],
    error: Option<&'a NoTarget>,
}

impl<'a> FlagsOrError<'a> {
    pub(super) fn new(flags: Result<&'a Flags, &'a NoTarget>) -> Self {
        Self {
            target: flags.ok().map(|flags| flags.target.as_str()),
            arguments: flags.map_or(&[], |flags| &flags.arguments),
            warnings: flags.map_or(&[], |flags| &flags.caveats),
            error: flags.err(),
        }
    }

    pub(super) fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.arguments.iter().try_for_each(|it| writeln!(f, "{it}"))
    }
}

/// The answer of `uri`. It prints as the URI alone, if there is one.
#[derive(Clone, Debug, Serialize)]
pub struct UriSummary<'a> {
    device: &'a str,
    iree: Option<Release>,
    uri: Option<&'a str>,
    error: Option<&'a NoUri>,
}

impl<'a> UriSummary<'a> {
    /// Describes `uri`, which [`device_uri`](crate::device_uri) gave for the other arguments.
    pub fn new(device: &'a Device, iree: Option<Release>, uri: &'a Result<String, NoUri>) -> Self {
        Self {
            device: &device.name,
            iree,
            uri: uri.as_deref().ok(),
            error: uri.as_ref().err(),
        }
    }
}

impl Display for UriSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.uri.map_or(Ok(()), |uri| writeln!(f, "{uri}"))
    }
}

/// The answer of `audit`. It prints as a table of overclaims.
#[derive(Clone, Debug, Serialize)]
pub struct AuditSummary<'a> {
    device: &'a str,
    preset: &'a Preset,
    #[serde(flatten)]
    audit: &'a Audit,
}

impl<'a> AuditSummary<'a> {
    /// Describes `audit`, which [`audit`](crate::audit()) gave for the other arguments.
    pub fn new(preset: &'a Preset, device: &'a Device, audit: &'a Audit) -> Self {
        Self {
            device: &device.name,
            preset,
            audit,
        }
    }
}

impl Display for AuditSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (preset, device) = (self.preset.to_string(), self.device);
        if self.audit.overclaims.is_empty() {
            let device = printable(device);
            writeln!(f, "{preset} claims nothing that {device} lacks.")?;
        } else {
            let overclaims = self.audit.overclaims.iter();
            let rows = overclaims.map(|it| [it.code, &it.claimed, &it.offered]);
            table(&["overclaim", &preset, device], &[], rows).fmt(f)?;
        }
        let mut breach = self.audit.subgroup_rule.iter();
        breach.try_for_each(|it| writeln!(f, "\nSubgroup rule: {it}."))
    }
}
