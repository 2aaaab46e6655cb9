//! A user's own choice of device.

use std::fmt;
use std::str::FromStr;

use crate::classify::words;
use crate::names::Named;
use crate::vendor::Vendor;
use crate::{Device, ParseError, Uuid};

/// Narrows the devices that [`choose`](crate::choose) considers. It is parsed from the first of
/// these that fits:
///
/// - an index of one or two digits (so `3090` is part of a name);
/// - a UUID, with or without dashes and IREE's prefix `GPU-`;
/// - a vendor, such as `nvidia`, `amd`, `intel`, `arm`, `qualcomm` or `apple`;
/// - part of a name, whatever its letter case, punctuation and trademark signs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Index(usize),
    Uuid(Uuid),
    Vendor(Vendor),
    Name(String),
}

impl Selector {
    pub(crate) fn matches(&self, index: usize, device: &Device) -> bool {
        let is_named = |part: &str| words(&device.name).contains(&words(part));
        match &self.0 {
            Kind::Index(wanted) => index == *wanted,
            Kind::Uuid(uuid) => device.uuid == Some(*uuid),
            Kind::Vendor(vendor) => {
                device.vendor_id.and_then(Vendor::from_id) == Some(*vendor)
                    || is_named(&vendor.to_string())
            }
            Kind::Name(part) => is_named(part),
        }
    }
}

impl FromStr for Selector {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let kind = if let (Ok(index), ..=2) = (text.parse(), text.len()) {
            Kind::Index(index)
        } else if let Ok(uuid) = text.trim_start_matches("GPU-").parse() {
            Kind::Uuid(uuid)
        } else if let Some(vendor) = Vendor::named(text) {
            Kind::Vendor(vendor)
        } else if words(text).is_empty() {
            return Err(ParseError::new(
                "an index, a UUID, a vendor or part of a name",
                text,
            ));
        } else {
            Kind::Name(text.to_owned())
        };
        Ok(Self(kind))
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Index(index) => index.fmt(f),
            Kind::Uuid(uuid) => uuid.fmt(f),
            Kind::Vendor(vendor) => vendor.fmt(f),
            Kind::Name(part) => part.fmt(f),
        }
    }
}
