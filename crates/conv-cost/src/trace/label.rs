//! What the labels of PopLibs' convolution vertices mean.

use alloc::collections::BTreeMap;

use crate::Error;
use crate::prelude::*;

/// What the symbol of every convolution vertex starts with, before `ConvPartial`.
const CODELET: &str = "__runCodelet_poplin__";
const VERTEX: &str = "__runCodelet_poplin__ConvPartial";

const LOOP_MARKS: [&str; 3] = ["Loop", "ZeroConvGroup", "ZeroOutChanGroup"];

/// A loop's label is shortened to the first of these that it contains.
const LOOP_NAMES: [&str; 11] = [
    "ZeroConvGroup",
    "ZeroOutChanGroup",
    "ConvGroupLoop",
    "InChanLoop",
    "OutChanLoop",
    "KyLoop",
    "KxLoop",
    "AmpOutGroupLoop",
    "PartitionLoop",
    "Loop_start_Amp",
    "Loop_start_zero",
];

/// The most text that a trace's distinct labels may take: several times a tile's memory.
const MAX_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The entry of a convolution vertex.
    Vertex,
    /// The head of a loop.
    Loop,
    Other,
}

/// A short name, which several labels can share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Name(usize);

#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub(super) role: Role,
    pub(super) name: Name,
}

/// The labels met so far, so that each is examined once.
#[derive(Debug, Default)]
pub(super) struct Labels {
    known: BTreeMap<Box<[u8]>, Label>,
    bytes: usize,
    names: Vec<String>,
    ids: BTreeMap<String, Name>,
}

impl Labels {
    pub(super) fn get(&mut self, text: &[u8]) -> Label {
        let known = self.known.get(text).copied();
        known.unwrap_or_else(|| self.learn(text))
    }

    pub(super) fn text(&self, name: Name) -> &str {
        &self.names[name.0]
    }

    #[inline]
    pub(super) fn check_size(&self) -> Result<(), Error> {
        match self.bytes {
            ..=MAX_BYTES => Ok(()),
            _ => Err(Error::expected("at most 4 MiB of distinct labels", "more")),
        }
    }

    fn learn(&mut self, text: &[u8]) -> Label {
        self.bytes += text.len();
        let decoded = String::from_utf8_lossy(text);
        let (role, short) = classify(&decoded);
        let name = *self.ids.entry(short.into()).or_insert_with(|| {
            self.names.push(short.into());
            Name(self.names.len() - 1)
        });
        let label = Label { role, name };
        self.known.insert(text.into(), label);
        label
    }
}

/// A label's role and its short name.
fn classify(label: &str) -> (Role, &str) {
    let symbol = label.rsplit(".text.").next().unwrap_or(label);
    if LOOP_MARKS.iter().any(|mark| symbol.contains(mark)) {
        if symbol.contains("end") {
            return (Role::Other, symbol);
        }
        let known = LOOP_NAMES.into_iter().find(|name| symbol.contains(name));
        return (Role::Loop, known.unwrap_or(symbol));
    }
    match label.find(VERTEX) {
        // Template arguments follow the vertex's class after three underscores.
        Some(start) => {
            let vertex = &label[start + CODELET.len()..];
            (Role::Vertex, vertex.split("___").next().unwrap_or(vertex))
        }
        None => (Role::Other, symbol),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_get_a_role_and_a_short_name() {
        let cases = [
            (
                "__runCodelet_poplin__ConvPartialnx1___half_8",
                Role::Vertex,
                "ConvPartialnx1",
            ),
            (
                "__vertexCode_4_.text.__runCodelet_poplin__ConvPartial1x4SLIC___half",
                Role::Vertex,
                "ConvPartial1x4SLIC",
            ),
            (
                "__runCodelet_poplin__ConvPartialnx1___half_KyLoop",
                Role::Loop,
                "KyLoop",
            ),
            ("ZeroConvGroupLoop_half", Role::Loop, "ZeroConvGroup"),
            ("__vertexCode_4_.text.RowLoop", Role::Loop, "RowLoop"),
            ("KxLoop_end", Role::Other, "KxLoop_end"),
            (
                "convNx1ZeroOutField_half",
                Role::Other,
                "convNx1ZeroOutField_half",
            ),
        ];
        for (label, role, name) in cases {
            assert_eq!(classify(label), (role, name));
        }
    }
}
