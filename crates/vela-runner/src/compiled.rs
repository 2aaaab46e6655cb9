//! What a run of Vela gives.

use npu_config::{CompiledModel, Footprint, LayerReport, Setup, Summary, Usage};
use vela_summary::{ARENA_BYTES, CPU_OPERATORS, FILE_BYTES, NARROW_PORT_TIME, with_columns};

use crate::Error;

/// The bytes of the compiled model, the summary, the per-layer report and what Vela printed.
pub(crate) type Files = [Vec<u8>; 4];

/// A compiled model, with Vela's estimates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Compiled {
    /// Vela's figures for the whole model.
    pub summary: Summary,
    /// Vela's figures for each operation of the last subgraph. The legacy core leaves out those on
    /// the CPU.
    pub layers: Vec<LayerReport>,
    /// How many operators stay on the CPU, in all subgraphs.
    pub cpu_operator_count: usize,
    footprint: Footprint,
    pub(crate) obstacles: Vec<String>,
    pub(crate) files: Files,
}

impl Compiled {
    pub(crate) fn new(files: Files) -> Result<Self, Error> {
        let [summary, layers] = [1, 2].map(|it| String::from_utf8_lossy(&files[it]));
        let model = CompiledModel::parse(&files[0]).map_err(Error::Output)?;
        let layers = LayerReport::parse_all("Vela's per-layer report", &layers);
        Ok(Self {
            summary: Summary::parse("Vela's summary", &summary).map_err(Error::Config)?,
            layers: layers.map_err(Error::Config)?,
            cpu_operator_count: model.cpu_operator_counts.values().sum(),
            footprint: model.footprint(),
            obstacles: model.obstacles,
            files,
        })
    }

    /// Adds to the summary's file what a verdict needs and Vela does not write there. `narrow` is
    /// the same model [at the ports' real width](Setup::with_narrow_ports).
    pub(crate) fn with_our_columns(self, narrow: Option<&Self>) -> Result<Self, Error> {
        let columns = [
            (CPU_OPERATORS, self.cpu_operator_count as f64),
            (FILE_BYTES, self.footprint.file_bytes as f64),
            (ARENA_BYTES, self.footprint.arena_bytes as f64),
        ];
        let narrow = narrow.map(|it| (NARROW_PORT_TIME, it.summary.latency_s));
        let mut files = self.files;
        let summary = String::from_utf8_lossy(&files[1]);
        files[1] = with_columns(&summary, columns.into_iter().chain(narrow)).into();
        Self::new(files)
    }

    /// The .tflite file.
    pub fn model(&self) -> &[u8] {
        &self.files[0]
    }

    /// What the model takes when it is deployed with `setup`, for which it was compiled.
    pub fn usage(&self, setup: &Setup) -> Usage {
        let mut usage = Usage::reported(&self.summary, setup.layout());
        usage.cpu_operator_count = self.cpu_operator_count;
        usage.obstacle_count = self.obstacles.len();
        usage.narrow_port_latency_s = self.narrow_port_latency_s();
        usage.deployed(setup, &self.footprint)
    }

    pub(crate) fn narrow_port_latency_s(&self) -> Option<f64> {
        self.summary.number(NARROW_PORT_TIME)
    }

    /// The first of the [`layers`](Self::layers) during which the most SRAM is in use.
    pub fn peak_layer(&self) -> Option<&LayerReport> {
        self.layers.iter().rev().max_by_key(|it| it.sram_bytes)
    }
}
