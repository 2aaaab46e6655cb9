//! The one pass over a whole JSON document.
//!
//! Looking into a value means parsing it again. Nearly all of a Profiles file is two levels down, in
//! its sets of capabilities, and most of that is tables of formats that nothing reads. So this pass
//! opens those two levels as it goes.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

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
