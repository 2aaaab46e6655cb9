//! Reports as JSON. A number that is not finite is written as the text `inf`, `-inf` or `nan`.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Element, Report, Value};

/// `verdict`, `method`, `reason`, `elements`, `mismatches`, `matched_ratio`, each of the figures,
/// and `worst`.
impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("verdict", if self.passed() { "PASS" } else { "FAIL" })?;
        map.serialize_entry("method", &self.method.to_string())?;
        map.serialize_entry("reason", &self.failure)?;
        map.serialize_entry("elements", &self.elements)?;
        map.serialize_entry("mismatches", &self.mismatches)?;
        map.serialize_entry("matched_ratio", &self.matched_ratio())?;
        for &(name, value) in &self.figures {
            map.serialize_entry(name, &Value::Float(value))?;
        }
        map.serialize_entry("worst", &self.worst)?;
        map.end()
    }
}

/// `coordinates`, `actual`, `golden`, `abs_error`, `ulps` and `mismatch`.
impl Serialize for Element {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("coordinates", &self.coordinates)?;
        map.serialize_entry("actual", &self.actual)?;
        map.serialize_entry("golden", &self.golden)?;
        map.serialize_entry("abs_error", &Value::Float(self.error))?;
        map.serialize_entry("ulps", &self.ulps)?;
        map.serialize_entry("mismatch", &self.is_mismatch)?;
        map.end()
    }
}

/// A number, the text `inf`, `-inf` or `nan`, or a pair of those.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Integer(value) => serializer.serialize_i128(value),
            Self::Float(value) if value.is_finite() => serializer.serialize_f64(value),
            Self::Float(value) => serializer.serialize_str(&value.to_string().to_lowercase()),
            Self::Complex(real, imaginary) => {
                [real, imaginary].map(Self::Float).serialize(serializer)
            }
        }
    }
}
