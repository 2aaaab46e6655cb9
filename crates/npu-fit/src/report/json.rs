//! The report, for programs.

use npu_config::{Excess, Setup, Usage};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Candidate, Doubt, FitReport, Layer};

impl Serialize for FitReport<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("fits", &self.fit.winner().is_some())?;
        map.serialize_entry("vela_version", &self.vela_version)?;
        map.serialize_entry("settings", &self.settings)?;
        map.serialize_entry("candidates", &Vec::from_iter(self.fit.candidates()))?;
        map.serialize_entry("trade_off", &self.fit.trade_off())?;
        map.end()
    }
}

impl Serialize for Candidate {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Document<'a> {
            #[serde(flatten)]
            setup: &'a Setup,
            #[serde(flatten)]
            usage: &'a Usage,
            fits: bool,
            too_close_to_call: bool,
            excesses: &'a [Excess],
            estimated: Usage,
            range: [Usage; 2],
            measured: Option<Usage>,
            doubts: &'a [Doubt],
            peak_layer: &'a Layer,
        }
        let document = Document {
            setup: &self.setup,
            usage: self.usage(),
            fits: self.fits(),
            too_close_to_call: self.is_too_close_to_call(),
            excesses: &self.excesses,
            estimated: self.estimated,
            range: self.range,
            measured: self.measured,
            doubts: &self.doubts,
            peak_layer: &self.peak_layer,
        };
        document.serialize(to)
    }
}

impl Serialize for Doubt {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map([("code", self.code()), ("message", &self.to_string())])
    }
}
