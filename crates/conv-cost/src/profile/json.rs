//! The `conv-profile/1` format.

use core::fmt;

use plain_text::excerpt;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Entry, Profile, Program, ProgramKind, Step, TileCycles, Variable};
use crate::prelude::*;
use crate::{Bytes, Error, json};

impl Profile {
    /// Reads a `conv-profile/1` document.
    ///
    /// # Errors
    /// If `text` is not such a document, and as for [`Profile::new`]. Each error has a span.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let Document {
            format: Format::Version1,
            tiles,
            programs,
            steps,
        } = json::parse(text, "a conv-profile/1 document")?;
        let programs = programs.into_iter().map(Program::from).collect();
        let steps = Vec::from_iter(steps.into_iter().map(Step::from));
        Self::link(tiles.0, programs, &steps).map_err(|(entry, error)| match find(entry, text) {
            Some(json) => error.at(json, text),
            None => error,
        })
    }
}

/// The text of an entry. Reading the document again spares valid ones the cost of keeping spans.
fn find(entry: Entry, text: &str) -> Option<&str> {
    #[derive(Deserialize)]
    struct Outline<'a> {
        #[serde(borrow)]
        programs: Vec<&'a RawValue>,
        steps: Vec<&'a RawValue>,
    }
    let outline: Outline<'_> = serde_json::from_str(text).ok()?;
    let json = match entry {
        Entry::Program(index) => outline.programs.get(index),
        Entry::Step(index) => outline.steps.get(index),
    };
    json.map(|&json| json.get())
}

#[derive(Deserialize)]
#[serde(expecting = "an object with format, tiles, programs and steps")]
struct Document {
    format: Format,
    tiles: Whole,
    programs: Vec<JsonProgram>,
    steps: Vec<JsonStep>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
enum Format {
    Version1,
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.as_str() {
            "conv-profile/1" => Ok(Self::Version1),
            other => Err(format!("found the format {}", excerpt(other))),
        }
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object with id, type, name, children and vars")]
struct JsonProgram {
    id: Whole,
    r#type: String,
    name: String,
    children: Vec<Whole>,
    vars: Vec<JsonVariable>,
}

impl From<JsonProgram> for Program {
    fn from(json: JsonProgram) -> Self {
        let kinds = [
            ("Repeat", ProgramKind::Repeat),
            ("DoExchange", ProgramKind::Exchange),
            ("OnTileExecute", ProgramKind::Compute),
        ];
        let known = kinds
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&json.r#type));
        let variable =
            |var: JsonVariable| Variable::new(var.name, Bytes(var.bytes.0), var.always_live);
        Self {
            id: json.id.0,
            kind: known.map_or(ProgramKind::Other, |&(_, kind)| kind),
            name: json.name,
            children: json.children.into_iter().map(|id| id.0).collect(),
            variables: json.vars.into_iter().map(variable).collect(),
        }
    }
}

#[derive(Deserialize)]
#[serde(
    rename_all = "camelCase",
    expecting = "an object with name, bytes and alwaysLive"
)]
struct JsonVariable {
    name: String,
    bytes: Whole,
    always_live: bool,
}

#[derive(Deserialize)]
#[serde(
    rename_all = "camelCase",
    expecting = "an object with program and cyclesByTile"
)]
struct JsonStep {
    program: Whole,
    #[serde(deserialize_with = "fold_cycles")]
    cycles_by_tile: TileCycles,
}

impl From<JsonStep> for Step {
    fn from(json: JsonStep) -> Self {
        Self {
            program: json.program.0,
            cycles: json.cycles_by_tile,
        }
    }
}

/// Sums a step's cycles up as they are read. They are nearly all of a profile, and none is stored.
fn fold_cycles<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TileCycles, D::Error> {
    struct Fold;

    impl<'de> Visitor<'de> for Fold {
        type Value = TileCycles;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list of cycles, one for each tile")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut tiles: A) -> Result<TileCycles, A::Error> {
            let mut folded = TileCycles::default();
            while let Some(Whole(cycles)) = tiles.next_element()? {
                folded.add(cycles);
            }
            Ok(folded)
        }
    }

    deserializer.deserialize_seq(Fold)
}

/// A `u64` that messages describe in words.
struct Whole(u64);

impl<'de> Deserialize<'de> for Whole {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Number;

        impl Visitor<'_> for Number {
            type Value = Whole;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a whole number from 0 to 2^64 - 1")
            }

            #[inline]
            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Whole, E> {
                Ok(Whole(number))
            }
        }

        deserializer.deserialize_u64(Number)
    }
}
