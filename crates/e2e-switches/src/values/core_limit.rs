//! Caps on the cores of an Ascend device.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use super::integer;
use crate::{Code, Finding};

/// Caps on AI cores, on vector cores, or on both. It parses from, and prints as, `8`, `,16` or
/// `8,16`. A kind with no cap gets all the cores that the device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CoreLimit {
    ai: Option<NonZeroU32>,
    vector: Option<NonZeroU32>,
}

impl CoreLimit {
    /// The cap on AI cores. Without one, the device's `cube_core_num` applies.
    pub fn ai(self) -> Option<u32> {
        self.ai.map(u32::from)
    }

    /// The cap on vector cores. Without one, the device's `vector_core_num` applies.
    pub fn vector(self) -> Option<u32> {
        self.vector.map(u32::from)
    }

    /// Both numbers, with `{property}` for one that only the device can tell.
    pub(crate) fn template(self, separator: &str) -> String {
        let side = |cap: Option<u32>, all: &str| cap.map_or(all.into(), |cap| cap.to_string());
        let ai = side(self.ai(), "{cube_core_num}");
        let vector = side(self.vector(), "{vector_core_num}");
        format!("{ai}{separator}{vector}")
    }
}

impl FromStr for CoreLimit {
    type Err = Finding;

    fn from_str(text: &str) -> Result<Self, Finding> {
        let error = || {
            let expected = "core counts from 1, as `AI`, `AI,VECTOR` or `,VECTOR`";
            Finding::expected(Code::BadCoreLimit, expected, text)
        };
        let cap = |side: &str| {
            if side.trim().is_empty() {
                return Ok(None);
            }
            let count = integer::parse(side)
                .ok()
                .and_then(|count| count.try_into().ok());
            count.and_then(NonZeroU32::new).map(Some).ok_or_else(error)
        };
        let (ai, vector) = text.split_once(',').unwrap_or((text, ""));
        match (cap(ai)?, cap(vector)?) {
            (None, None) => Err(error()),
            (ai, vector) => Ok(Self { ai, vector }),
        }
    }
}

impl fmt::Display for CoreLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(ai) = self.ai {
            write!(f, "{ai}")?;
        }
        self.vector.map_or(Ok(()), |vector| write!(f, ",{vector}"))
    }
}
