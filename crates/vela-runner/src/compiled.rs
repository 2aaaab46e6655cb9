//! What a run of Vela gives.

use npu_config::{LayerReport, Summary};

use crate::{Error, output};

/// The bytes of the compiled model, the summary, the per-layer report and what Vela printed.
pub(crate) type Files = [Vec<u8>; 4];

/// A compiled model, with Vela's estimates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Compiled {
    /// Vela's figures for the whole model.
    pub summary: Summary,
    /// Vela's figures for each operation. The legacy core leaves out those on the CPU.
    pub layers: Vec<LayerReport>,
    /// How many operators stay on the CPU, with either core.
    pub cpu_operator_count: usize,
    pub(crate) files: Files,
}

impl Compiled {
    pub(crate) fn new(files: Files) -> Result<Self, Error> {
        let [summary, layers, log] = [1, 2, 3].map(|it| String::from_utf8_lossy(&files[it]));
        let layers = LayerReport::parse_all("Vela's per-layer report", &layers);
        let layers = layers.map_err(Error::Config)?;
        let listed = layers.iter().filter(|layer| layer.on_cpu).count();
        Ok(Self {
            summary: Summary::parse("Vela's summary", &summary).map_err(Error::Config)?,
            cpu_operator_count: output::cpu_operator_count(&log).unwrap_or(listed),
            layers,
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
