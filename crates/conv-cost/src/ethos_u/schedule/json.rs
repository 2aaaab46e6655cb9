//! A schedule as JSON.

use serde::{Deserialize, Serialize, Serializer};

use super::{Choice, Schedule};
use crate::prelude::*;
use crate::{Error, json};

const SCHEMA_VERSION: u32 = 1;

impl Schedule {
    /// Reads the JSON that a schedule serialises to. Whether it suits a network is for
    /// [`EthosU::check_schedule`](crate::ethos_u::EthosU::check_schedule) to say.
    ///
    /// # Errors
    /// If the text is not such a document, or is of a later version.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let Version { schema_version } = json::parse(text, "a schedule")?;
        if schema_version != SCHEMA_VERSION {
            let expected = format_args!("a schedule with schema_version {SCHEMA_VERSION}");
            return Err(Error::expected(expected, schema_version));
        }
        let document: Document = json::parse(text, "a schedule")?;
        Ok(Self {
            steps: document.steps,
        })
    }
}

impl Serialize for Schedule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let document = Document {
            schema_version: SCHEMA_VERSION,
            steps: self.steps.clone(),
        };
        document.serialize(serializer)
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Version {
    schema_version: u32,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Document {
    schema_version: u32,
    steps: Vec<Choice>,
}
