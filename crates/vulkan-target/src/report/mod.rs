//! Saved reports: telling their forms apart, and what can be wrong with one.

mod devsim;
mod document;
mod gpuinfo;
mod json;
mod node;
mod profiles;
mod saved;
mod text;

use std::ops::Range;

use plain_text::excerpt;

use crate::{Device, Os, ParseError};

pub use saved::write_report;

/// Far more than any machine has, and few enough to hold and print.
const MAX_DEVICES: usize = 256;
/// Real reports nest about ten deep.
const MAX_DEPTH: usize = 128;

/// Reads the devices in a saved report: the text of `vulkaninfo` or `vulkaninfo --summary`, DevSim
/// or Profiles JSON, a report of the Hardware Capability Viewer, or what [`write_report`] wrote.
/// Loader warnings and notes may come first.
///
/// # Errors
/// If the text is none of these, is cut short, has a wrong value, nests more than 128 deep, or
/// holds no device or more than 256.
pub fn read_report(report: &str) -> Result<Vec<Device>, ReportError> {
    // Notes that come before the text may hold braces.
    let is_all_json = report.trim_start().starts_with('{') && report.trim_end().ends_with('}');
    let devices = if !is_all_json && lines(report).any(text::is_sign) {
        with_os(text::read(report)?, report)
    } else {
        json::read(report)?
    };
    if devices.is_empty() {
        return Err(why_empty(report));
    }
    Ok(devices)
}

/// The loader offers a surface extension for the window system that it was built for.
fn with_os(mut devices: Vec<Device>, report: &str) -> Vec<Device> {
    let lowercase = report.to_ascii_lowercase();
    let surfaces = [
        ("vk_khr_win32_surface", Os::Windows),
        ("vk_ext_metal_surface", Os::MacOs),
        ("vk_mvk_macos_surface", Os::MacOs),
        ("vk_khr_android_surface", Os::Android),
        ("vk_khr_wayland_surface", Os::Linux),
        ("vk_khr_xcb_surface", Os::Linux),
        ("vk_khr_xlib_surface", Os::Linux),
    ];
    let found = surfaces.iter().find(|(name, _)| lowercase.contains(name));
    for device in &mut devices {
        device.os = found.map(|&(_, os)| os);
    }
    devices
}

fn why_empty(report: &str) -> ReportError {
    let lowercase = report.to_ascii_lowercase();
    let failures = [
        "found no drivers",
        "error_incompatible_driver",
        "failed to detect any valid gpus",
        "vkenumeratephysicaldevices failed",
    ];
    let failure = failures
        .iter()
        .find_map(|failure| lowercase.find(failure).map(|at| at..at + failure.len()));
    if let Some(span) = failure {
        return ReportError::new(ReportErrorKind::NoDevice, span);
    }
    if lowercase.contains("vulkan instance version") {
        return ReportError::cut_short(report, "a line `GPU0:` that starts a device");
    }
    let first = lines(report).next().unwrap_or(&report[..0]);
    let kind = ReportErrorKind::NotAReport {
        found: excerpt(first),
    };
    ReportError::new(kind, span_of(report, first))
}

/// The lines that are not blank, trimmed.
fn lines(report: &str) -> impl DoubleEndedIterator<Item = &str> {
    let lines = report.split(['\n', '\r']).map(str::trim);
    lines.filter(|line| !line.is_empty())
}

/// Where `part`, a slice of `report`, lies in it.
fn span_of(report: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - report.as_ptr().addr();
    start..start + part.len()
}

/// Why a report could not be read, and where in it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct ReportError {
    kind: Box<ReportErrorKind>,
    span: Range<usize>,
}

impl ReportError {
    /// What is wrong.
    pub fn kind(&self) -> &ReportErrorKind {
        &self.kind
    }

    /// The bytes of the report that the error is about.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    fn new(kind: impl Into<ReportErrorKind>, span: Range<usize>) -> Self {
        let kind = Box::new(kind.into());
        Self { kind, span }
    }

    /// An error at the last line of `part`, which starts where the report does.
    fn cut_short(part: &str, expected: impl Into<String>) -> Self {
        let expected = expected.into();
        let last = lines(part).next_back().unwrap_or(part);
        Self::new(ReportErrorKind::CutShort { expected }, span_of(part, last))
    }
}

/// What is wrong with a report.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReportErrorKind {
    /// The text is in no form that this crate reads.
    #[error(
        "expected vulkaninfo's text (with a line `GPU0:`) or JSON from vulkaninfo, gpuinfo or \
         `vulkan-target save`, found {found}"
    )]
    #[non_exhaustive]
    NotAReport {
        /// What it is, or how it starts.
        found: String,
    },
    /// The report is vulkaninfo's complaint that it had no device to describe.
    #[error("no Vulkan device: vulkaninfo found no working driver when this report was saved")]
    NoDevice,
    /// The report, or one device's part of it, ends too soon.
    #[error("expected {expected}, found no more; save the whole output of vulkaninfo")]
    #[non_exhaustive]
    CutShort {
        /// What should have followed.
        expected: String,
    },
    /// A device's part is missing, as when a terminal has dropped the start of the output.
    #[error(
        "expected GPU{expected} before this line, found GPU{found}; save the whole output of \
         vulkaninfo"
    )]
    #[non_exhaustive]
    SkippedDevice {
        /// The index that was due.
        expected: usize,
        /// The one that came.
        found: usize,
    },
    /// A value does not suit its place.
    #[error(transparent)]
    Value(#[from] ParseError),
    /// The JSON is malformed.
    #[error("expected well-formed JSON, found an error: {problem}")]
    #[non_exhaustive]
    Json {
        /// The parser's account of it.
        problem: String,
    },
    /// There are more devices than any machine has.
    #[error("expected at most {MAX_DEVICES} devices, found more")]
    TooManyDevices,
    /// The JSON nests deeper than any report does.
    #[error("expected at most {MAX_DEPTH} levels of nesting, found more")]
    TooDeep,
}
