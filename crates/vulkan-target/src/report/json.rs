//! What the JSON forms share: finding documents, telling their forms apart, and walking them.
//!
//! Values stay slices of the report until they are recorded, so that an error can point at one.

use serde_json::value::RawValue;

use super::document::{Document, Members, too_deep};
use super::{
    MAX_DEVICES, ReportError, ReportErrorKind, devsim, gpuinfo, lines, profiles, saved, span_of,
    with_os,
};
use crate::device::is_recorded;
use crate::names::same_name;
use crate::{Device, ParseError, Value};

/// The longest value that we read is a name of at most 256 characters.
const MAX_VALUE_BYTES: usize = 4096;
/// Published files have at most a few hundred.
const MAX_SETS: usize = 4096;

/// Gives no device if no line of `report` opens a JSON object.
pub(super) fn read(report: &str) -> Result<Vec<Device>, ReportError> {
    let Some(start) = start_of_json(report) else {
        return Ok(Vec::new());
    };
    let mut devices = Vec::new();
    let mut documents = serde_json::Deserializer::from_str(&report[start..]).into_iter();
    let mut rest = &report[start..];
    while let Some(document) = documents.next() {
        let document = document.map_err(|error| syntax_error(report, start, &error))?;
        let end = start + documents.byte_offset();
        let json = &report[span_of(report, rest).start..end];
        if let Some(at) = too_deep(json) {
            let span = span_of(report, &json[at..=at]);
            return Err(ReportError::new(ReportErrorKind::TooDeep, span));
        }
        let whole = Node { report, json };
        devices.extend(read_document(whole, document)?);
        if devices.len() > MAX_DEVICES {
            return Err(whole.error(ReportErrorKind::TooManyDevices));
        }
        // A note or a code fence may follow. What looks like more JSON has to be well formed.
        rest = report[end..].trim_start();
        if !rest.starts_with(['{', '}', ']', ',', '"']) {
            break;
        }
    }
    Ok(devices)
}

/// Where the first line that opens an object does so.
fn start_of_json(report: &str) -> Option<usize> {
    let first = match report.trim_start() {
        trimmed if trimmed.starts_with('{') => trimmed,
        _ => lines(report).find(|line| line.starts_with('{'))?,
    };
    Some(span_of(report, first).start)
}

fn read_document<'a>(whole: Node<'a>, document: Document<'a>) -> Result<Vec<Device>, ReportError> {
    let top = &whole.with_members(document.members);
    let has = |member| top.get(member).is_some();
    if has(saved::MARK) {
        saved::read(top)
    } else if has("VkPhysicalDeviceProperties") {
        Ok(with_os(vec![devsim::read(top)?], whole.json))
    } else if let Some(sets) = document.sets {
        if sets.len() > MAX_SETS {
            let expected = format!("at most {MAX_SETS} sets of capabilities");
            return Err(whole.error(ParseError::new(expected, &sets.len().to_string())));
        }
        let sets = sets.into_iter();
        profiles::read(top, sets.map(|(name, set)| (name, whole.with_members(set))))
    } else if has("properties") && has("features") {
        Ok(vec![gpuinfo::read(top)?])
    } else {
        Err(whole.error(another_kind()))
    }
}

fn another_kind() -> ReportErrorKind {
    let found = "JSON of another kind".to_owned();
    ReportErrorKind::NotAReport { found }
}

/// `start` is where in `report` the parser began.
fn syntax_error(report: &str, start: usize, error: &serde_json::Error) -> ReportError {
    if error.is_eof() {
        return ReportError::cut_short(report, "the rest of the JSON document");
    }
    let earlier_lines = report[start..]
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let offset = earlier_lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let at = report.floor_char_boundary(start + offset);
    if error.is_data() {
        return ReportError::new(another_kind(), at..at);
    }
    // The parser's own position would count from `start`.
    let mut problem = error.to_string();
    problem.truncate(problem.rfind(" at line ").unwrap_or(problem.len()));
    ReportError::new(ReportErrorKind::Json { problem }, at..at)
}

/// Tools that keep numbers as floats write `32768.0`.
fn whole_number(json: &serde_json::Value) -> Option<u64> {
    json.as_u64()
        .or_else(|| json.as_f64()?.to_string().parse().ok())
}

/// A well-formed JSON value that has not been looked into.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    report: &'a str,
    json: &'a str,
}

impl<'a> Node<'a> {
    pub(super) fn object(self) -> Result<Object<'a>, ReportError> {
        let members = serde_json::from_str(self.json).map_err(|_| self.is_not("an object"))?;
        Ok(self.with_members(members))
    }

    /// A member that is `null` counts as absent.
    fn with_members(self, members: Members<'a>) -> Object<'a> {
        let members = members
            .into_iter()
            .filter(|(_, raw)| raw.get() != "null")
            .map(|(name, raw)| (name, self.part(raw)));
        Object {
            node: self,
            members: members.collect(),
        }
    }

    fn part(self, raw: &'a RawValue) -> Self {
        let json = raw.get();
        Self { json, ..self }
    }

    pub(super) fn array(self) -> Result<Vec<Self>, ReportError> {
        let items: Vec<&RawValue> =
            serde_json::from_str(self.json).map_err(|_| self.is_not("an array"))?;
        Ok(items.into_iter().map(|raw| self.part(raw)).collect())
    }

    pub(super) fn value(self) -> Result<Value, ReportError> {
        fn convert(json: serde_json::Value) -> Value {
            match json {
                serde_json::Value::String(text) => Value::Text(text),
                serde_json::Value::Bool(truth) => Value::Boolean(truth),
                serde_json::Value::Array(items) => {
                    Value::List(items.into_iter().map(convert).collect())
                }
                other => whole_number(&other)
                    .map_or_else(|| Value::Text(other.to_string()), Value::Number),
            }
        }
        Some(self.json)
            .filter(|json| json.len() <= MAX_VALUE_BYTES)
            .and_then(|json| serde_json::from_str(json).ok())
            .map(convert)
            .ok_or_else(|| self.is_not("a number, a name or a short array"))
    }

    pub(super) fn is_array(self) -> bool {
        self.json.starts_with('[')
    }

    /// Takes this for the value of `field`.
    pub(super) fn record(self, field: &str, device: &mut Device) -> Result<(), ReportError> {
        let recorded = device.record(field, self.value()?);
        recorded.map_err(|error| self.error(error))
    }

    pub(super) fn is_not(self, expected: &str) -> ReportError {
        self.error(ParseError::new(expected, self.json))
    }

    pub(super) fn error(self, kind: impl Into<ReportErrorKind>) -> ReportError {
        ReportError::new(kind, span_of(self.report, self.json))
    }
}

pub(super) struct Object<'a> {
    node: Node<'a>,
    members: Vec<(String, Node<'a>)>,
}

impl<'a> Object<'a> {
    pub(super) fn members(&self) -> impl Iterator<Item = (&str, Node<'a>)> {
        self.members
            .iter()
            .map(|(name, node)| (name.as_str(), *node))
    }

    pub(super) fn get(&self, name: &str) -> Option<Node<'a>> {
        let found = self.members.iter().find(|(key, _)| same_name(key, name));
        found.map(|&(_, node)| node)
    }

    pub(super) fn require(&self, name: &str) -> Result<Node<'a>, ReportError> {
        let missing = || ParseError::new(format!("a member {name}"), "");
        self.get(name).ok_or_else(|| self.node.error(missing()))
    }

    /// The items of the member `name`, which may be absent.
    pub(super) fn array(&self, name: &str) -> Result<Vec<Node<'a>>, ReportError> {
        self.get(name).map_or(Ok(Vec::new()), Node::array)
    }

    /// Takes the members for the fields of a Vulkan structure.
    pub(super) fn record(&self, device: &mut Device) -> Result<(), ReportError> {
        let mut fields = self.members().filter(|(name, _)| is_recorded(name));
        fields.try_for_each(|(name, node)| node.record(name, device))
    }

    /// Records those of the structures `names` that are here.
    pub(super) fn record_members(
        &self,
        names: &[&str],
        device: &mut Device,
    ) -> Result<(), ReportError> {
        let mut structures = names.iter().filter_map(|name| self.get(name));
        structures.try_for_each(|structure| structure.object()?.record(device))
    }

    /// Records the members that are named after Vulkan's structures. NVIDIA's own matrix extension
    /// is left out, since its feature has the same name as the standard one.
    pub(super) fn record_structures(&self, device: &mut Device) -> Result<(), ReportError> {
        if let Some(properties) = self.get("VkPhysicalDeviceProperties") {
            let properties = properties.object()?;
            properties.record(device)?;
            properties.record_members(&["limits"], device)?;
        }
        let mut structures = self.members().filter(|&(name, _)| {
            name.starts_with("VkPhysicalDevice") && !name.ends_with("MatrixFeaturesNV")
        });
        structures.try_for_each(|(_, structure)| structure.object()?.record(device))
    }

    /// Takes this for `VkPhysicalDeviceMemoryProperties`.
    pub(super) fn record_heaps(&self, device: &mut Device) -> Result<(), ReportError> {
        for heap in self.array("memoryHeaps")? {
            let heap = heap.object()?;
            let (size, flags) = (heap.require("size")?, heap.require("flags")?);
            let recorded = device.record_heap(size.value()?, flags.value()?);
            recorded.map_err(|error| size.error(error))?;
        }
        Ok(())
    }
}
