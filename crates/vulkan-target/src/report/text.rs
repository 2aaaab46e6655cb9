//! vulkaninfo's text, from release 1.1 on, in full or as `--summary`.
//!
//! Nothing here depends on indentation, padding or blank lines, which rarely survive being pasted.

use std::collections::BTreeSet;
use std::iter::Peekable;

use itertools::Itertools;

use super::{MAX_DEVICES, ReportError, ReportErrorKind, lines, span_of};
use crate::names::same_name;
use crate::{Device, Feature, ParseError, Value};

/// No set of flags has more members, and no array that we read is as long.
const MAX_ITEMS: usize = 64;

/// A full report describes a device's properties first and its features last. Each of these
/// properties therefore promises some features: those of its Vulkan version that come last, whether
/// vulkaninfo prints a structure for each extension or one for the version.
const PROMISES: [(&str, &[Feature]); 3] = [
    (FIRST_LIMIT, &[Feature::ShaderInt16]),
    (
        "VkPhysicalDeviceVulkan12Properties",
        &[Feature::TimelineSemaphore, Feature::BufferDeviceAddress],
    ),
    (
        "VkPhysicalDeviceVulkan13Properties",
        &[Feature::Synchronization2, Feature::ShaderIntegerDotProduct],
    ),
];

/// What tells a full report from a summary or an excerpt, which promise nothing.
const FIRST_LIMIT: &str = "maxImageDimension1D";

/// Gives no device if `report` has no line that starts one.
pub(super) fn read(report: &str) -> Result<Vec<Device>, ReportError> {
    let mut devices = Vec::new();
    let mut section: Option<Section> = None;
    let mut highest_mentioned = None;
    let mut lines = lines(report).peekable();

    while let Some(line) = lines.next() {
        if let Some(index) = starts_device(line) {
            let span = span_of(report, line);
            if let Some(previous) = section.replace(Section::new(line)) {
                devices.push(previous.finish(&report[..span.start])?);
            }
            if devices.len() == MAX_DEVICES {
                return Err(ReportError::new(ReportErrorKind::TooManyDevices, span));
            }
            if index > devices.len() {
                let (expected, found) = (devices.len(), index);
                let kind = ReportErrorKind::SkippedDevice { expected, found };
                return Err(ReportError::new(kind, span));
            }
        } else if let Some(entry) = Entry::read(line, &mut lines) {
            highest_mentioned = highest_mentioned.max(entry.mentioned_device());
            if let Some(section) = &mut section {
                section
                    .add(entry)
                    .map_err(|(error, line)| ReportError::new(error, span_of(report, line)))?;
            }
        }
    }

    if let Some(last) = section {
        devices.push(last.finish(report)?);
    }
    match highest_mentioned {
        Some(index) if index >= devices.len() => Err(ReportError::cut_short(
            report,
            format!("a line `GPU{index}:` for the device that is listed as `GPU id` {index}"),
        )),
        _ => Ok(devices),
    }
}

/// Whether `line` starts a device or mentions one, as no line of JSON does.
pub(super) fn is_sign(line: &str) -> bool {
    let start = line.get(.."GPU id".len());
    starts_device(line).is_some() || start.is_some_and(|start| same_name(start, "GPU id"))
}

/// The N of a line `GPUN:`, or `GPUN` in release 1.1.
fn starts_device(line: &str) -> Option<usize> {
    let (gpu, rest) = line.split_at_checked(3)?;
    let index = rest.trim_end_matches(':').trim().parse().ok()?;
    gpu.eq_ignore_ascii_case("GPU").then_some(index)
}

/// A name with its value, which may have taken several lines. A heading is a name with an empty
/// list.
struct Entry<'a> {
    line: &'a str,
    name: &'a str,
    value: Value,
}

impl<'a> Entry<'a> {
    /// Reads the entry that starts at `line`, taking the rest of it from `following`.
    fn read(
        line: &'a str,
        following: &mut Peekable<impl Iterator<Item = &'a str>>,
    ) -> Option<Self> {
        let (name, text) = split(line)?;
        let is_list = !line[name.len()..].trim_start().starts_with('=')
            && (text.is_empty() || split(text).is_some_and(|(word, _)| same_name(word, "count")));

        let (name, value) = if is_list {
            // `name: count = 3` or `name:`, then one word a line.
            let items = following.peeking_take_while(|line| is_item(line));
            (name, list(items))
        } else if let Some(array) = name.strip_suffix("[0]") {
            // `name[0] = 1`, `name[1] = 2` and so on.
            let rest = following
                .peeking_take_while(|line| array_of(line) == Some(array))
                .filter_map(|line| Some(split(line)?.1));
            (array, list([text].into_iter().chain(rest)))
        } else {
            (name, text.into())
        };
        Some(Self { line, name, value })
    }

    /// The N of a line `GPU id = N (name)`, by which layers and surfaces refer to a device.
    fn mentioned_device(&self) -> Option<usize> {
        match &self.value {
            Value::Text(text) if same_name(self.name, "GPU id") => {
                text.split_whitespace().next()?.parse().ok()
            }
            _ => None,
        }
    }
}

fn split(line: &str) -> Option<(&str, &str)> {
    let (name, text) = line.split_once(['=', ':'])?;
    Some((name.trim_end(), text.trim_start()))
}

/// The `name` of `name[0]`.
fn array_of(element: &str) -> Option<&str> {
    Some(element.split_once('[')?.0)
}

fn is_item(line: &str) -> bool {
    starts_device(line).is_none() && line.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn list<'a>(items: impl Iterator<Item = &'a str>) -> Value {
    Value::List(items.take(MAX_ITEMS).map_into().collect())
}

/// One device's part of the report, as far as it has been read.
#[derive(Default)]
struct Section<'a> {
    heading: &'a str,
    device: Device,
    place: Place<'a>,
    has_name: bool,
    is_full: bool,
    promised: BTreeSet<Feature>,
}

/// The few places where a field's meaning depends on what it stands under.
#[derive(Default)]
enum Place<'a> {
    #[default]
    Anywhere,
    /// NVIDIA's own matrix extension, whose feature has the same name as the standard one.
    NvidiaMatrixFeatures,
    Heap {
        size: Option<Entry<'a>>,
    },
}

impl<'a> Section<'a> {
    fn new(heading: &'a str) -> Self {
        Self {
            heading: heading.trim_end_matches(':'),
            ..Self::default()
        }
    }

    /// An error comes with the line that it is about.
    fn add(&mut self, entry: Entry<'a>) -> Result<(), (ParseError, &'a str)> {
        let is = |name| same_name(entry.name, name);
        self.has_name |= is("deviceName");
        self.is_full |= is(FIRST_LIMIT);
        if let Some((_, features)) = PROMISES.iter().find(|(name, _)| self.is_full && is(name)) {
            self.promised.extend(*features);
        }

        match &mut self.place {
            _ if is("VkPhysicalDeviceCooperativeMatrixFeaturesNV") => {
                self.place = Place::NvidiaMatrixFeatures;
            }
            _ if array_of(entry.name).is_some_and(|array| same_name(array, "memoryHeaps")) => {
                self.place = Place::Heap { size: None };
            }
            Place::NvidiaMatrixFeatures if is("cooperativeMatrix") => self.place = Place::Anywhere,
            Place::Heap { size } if is("size") => *size = Some(entry),
            Place::Heap { size } if is("flags") => {
                if let Some(size) = size.take() {
                    let recorded = self.device.record_heap(size.value, entry.value);
                    recorded.map_err(|error| (error, size.line))?;
                }
                self.place = Place::Anywhere;
            }
            _ => {
                let recorded = self.device.record(entry.name, entry.value);
                recorded.map_err(|error| (error, entry.line))?;
            }
        }
        Ok(())
    }

    /// `so_far` is the report up to the end of this section. vulkaninfo prints the name last of a
    /// device's identity.
    fn finish(self, so_far: &str) -> Result<Device, ReportError> {
        let is_missing = |feature: &&Feature| !self.device.features.contains_key(feature);
        let missing = if !self.has_name {
            "deviceName".to_owned()
        } else if let Some(feature) = self.promised.iter().find(is_missing) {
            format!("feature {feature}")
        } else {
            return Ok(self.device);
        };
        let expected = format!("the {missing} of {}", self.heading);
        Err(ReportError::cut_short(so_far, expected))
    }
}
