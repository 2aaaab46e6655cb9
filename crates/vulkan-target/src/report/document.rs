//! The passes over a whole JSON document.
//!
//! Looking into a value means parsing it again. Nearly all of a Profiles file is two levels down, in
//! its sets of capabilities, and most of that is tables of formats that nothing reads. So the parser
//! opens those two levels as it goes.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::MAX_DEPTH;
use crate::names::same_name;

/// An object whose values are still text.
pub(super) type Members<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Default)]
pub(super) struct Document<'a> {
    /// All but `capabilities`.
    pub(super) members: Members<'a>,
    /// The sets in `capabilities`, by name.
    pub(super) sets: Option<BTreeMap<String, Members<'a>>>,
}

impl<'a> Deserialize<'a> for Document<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Document<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if same_name(&name, "capabilities") {
                self.sets = Some(map.next_value()?);
            } else {
                self.members.insert(name, map.next_value()?);
            }
        }
        Ok(self)
    }
}

/// Where well-formed `json` first nests past the limit. The parser sets none for what it skips.
pub(super) fn too_deep(json: &str) -> Option<usize> {
    let bytes = json.as_bytes();
    let (mut depth, mut is_in_string, mut scanned) = (0_usize, false, 0);
    // Brackets are few, so only the quotes between two of them are counted.
    let brackets = memchr::memchr2_iter(b'{', b'}', bytes);
    let others = memchr::memchr3_iter(b'[', b']', b'\\', bytes);
    for at in itertools::merge(brackets, others) {
        let Some(between) = bytes.get(scanned..at) else {
            continue;
        };
        is_in_string ^= memchr::memchr_iter(b'"', between).count() % 2 == 1;
        scanned = at + 1;
        match bytes[at] {
            b'\\' => scanned += 1,
            _ if is_in_string => {}
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ if depth == MAX_DEPTH => return Some(at),
            _ => depth += 1,
        }
    }
    None
}
