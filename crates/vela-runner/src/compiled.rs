//! What a run of Vela gives.

use npu_config::{LayerReport, Summary};

use crate::Error;

/// The bytes of the compiled model, the summary and the per-layer report.
pub(crate) type Files = [Vec<u8>; 3];

/// A compiled model, with Vela's estimates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Compiled {
    /// For the whole model.
    pub summary: Summary,
    /// For each operation, those on the CPU too.
    pub layers: Vec<LayerReport>,
    pub(crate) files: Files,
}

impl Compiled {
    pub(crate) fn new(files: Files) -> Result<Self, Error> {
        let [summary, layers] = [&files[1], &files[2]].map(|it| String::from_utf8_lossy(it));
        Ok(Self {
            summary: Summary::parse("Vela's summary", &summary).map_err(Error::Config)?,
            layers: LayerReport::parse_all("Vela's per-layer report", &layers)
                .map_err(Error::Config)?,
            files,
        })
    }

    /// The .tflite file.
    pub fn model(&self) -> &[u8] {
        &self.files[0]
    }

    /// The first of the layers during which the most SRAM is in use.
    pub fn peak_layer(&self) -> Option<&LayerReport> {
        self.layers.iter().rev().max_by_key(|it| it.sram_bytes)
    }
}
