//! JSON as tools leave it: below their remarks, and one document after another.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Tool;
use super::tool::json_start;
use crate::error::Error;
use crate::limits::{MAX_RESULTS, too_many_results};

/// Every document in `text`, which `tool` wrote. `size` counts the results in one.
pub(super) fn documents<T: DeserializeOwned>(
    tool: Tool,
    text: &str,
    size: impl Fn(&T) -> usize,
) -> Result<Vec<T>, Error> {
    documents_from(json_start(text).unwrap_or(0), tool, text, size)
}

/// The same for JSON that begins at the byte `start`.
pub(super) fn documents_from<T: DeserializeOwned>(
    start: usize,
    tool: Tool,
    text: &str,
    size: impl Fn(&T) -> usize,
) -> Result<Vec<T>, Error> {
    let (mut documents, mut results) = (Vec::new(), 0);
    for document in serde_json::Deserializer::from_str(&text[start..]).into_iter() {
        let document = document.map_err(|error| misread(tool, text, start, &error))?;
        results += size(&document).max(1);
        if results > MAX_RESULTS {
            return Err(too_many_results());
        }
        documents.push(document);
    }
    Ok(documents)
}

/// `error` is in the JSON that begins at byte `start` of `text`.
fn misread(tool: Tool, text: &str, start: usize, error: &serde_json::Error) -> Error {
    let lines_above = text[start..].split_inclusive('\n');
    let lines_above = lines_above.take(error.line().saturating_sub(1));
    let at = start + lines_above.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let at = text.floor_char_boundary(at);
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |m| m.0);
    let cause: String = cause.chars().take(200).collect();
    Error::expected(tool, format_args!("a fault: {cause}")).within(text, at..at)
}

/// An array of no more items than a file may have results.
pub(super) struct Limited<T>(pub(super) Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Limited<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Limited<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut array: A) -> Result<Self, A::Error> {
        while let Some(item) = array.next_element()? {
            if self.0.len() == MAX_RESULTS {
                return Err(de::Error::custom(format_args!("over {MAX_RESULTS} items")));
            }
            self.0.push(item);
        }
        Ok(self)
    }
}

/// The members of an object, in order, and no more than a file may have results.
pub(super) struct Members<T>(pub(super) Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Members<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Members<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some(member) = object.next_entry()? {
            if self.0.len() == MAX_RESULTS {
                return Err(de::Error::custom(format_args!(
                    "over {MAX_RESULTS} members"
                )));
            }
            self.0.push(member);
        }
        Ok(self)
    }
}
