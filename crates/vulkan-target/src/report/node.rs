//! Walking a JSON document.
//!
//! Values stay slices of the report until they are recorded, so that an error can point at one.

use serde_json::value::RawValue;

use super::document::Members;
use super::{ReportError, ReportErrorKind, span_of};
use crate::device::is_recorded;
use crate::names::same_name;
use crate::{Device, ParseError, Value};

/// The longest value that we read is a name of at most 256 characters.
const MAX_VALUE_BYTES: usize = 4096;

/// Tools that keep numbers as floats write `32768.0`.
fn whole_number(json: &serde_json::Value) -> Option<u64> {
    json.as_u64()
        .or_else(|| json.as_f64()?.to_string().parse().ok())
}

/// A well-formed JSON value that has not been looked into.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) report: &'a str,
    pub(super) json: &'a str,
}

impl<'a> Node<'a> {
    pub(super) fn object(self) -> Result<Object<'a>, ReportError> {
        let members = serde_json::from_str(self.json).map_err(|_| self.is_not("an object"))?;
        Ok(self.with_members(members))
    }

    /// A member that is `null` counts as absent.
    pub(super) fn with_members(self, members: Members<'a>) -> Object<'a> {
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
