//! The JSON of `conv-cost model`.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::figures::CONV_COST;
use super::json::{Limited, documents};
use super::{ALL_ON_CPU, Imported, Reading, Tool, ethos_u_key};
use crate::error::{Error, excerpt};

const VERSION: u32 = 1;
/// This stands for the name of a model that came through a pipe.
const UNNAMED: &str = "model";

/// This is read first, so that a later version is refused as such.
#[derive(Deserialize)]
struct Versioned {
    schema_version: u32,
}

#[derive(Deserialize)]
struct Estimate {
    model: Option<String>,
    accelerator: String,
    system_config: String,
    memory_mode: String,
    total_cycles: f64,
    latency_s: f64,
    sram_bytes: f64,
    flash_bytes: f64,
    unvalidated: Option<String>,
    layers: Limited<Layer>,
}

#[derive(Deserialize)]
struct Layer {
    on_cpu: Option<IgnoredAny>,
}

pub(super) fn read(text: &str) -> Result<Reading, Error> {
    let versions = documents::<Versioned>(Tool::ConvCost, text, |_| 1)?;
    if let Some(other) = versions.iter().find(|it| it.schema_version != VERSION) {
        let expected = format_args!("schema_version {VERSION}");
        return Err(Error::expected(expected, other.schema_version));
    }
    let estimates = documents(Tool::ConvCost, text, |_| 1)?;
    Ok(estimates.iter().map(Estimate::import).collect())
}

impl Estimate {
    fn import(&self) -> Result<Imported, Error> {
        let setup = [&self.accelerator, &self.system_config, &self.memory_mode];
        let model = self.model.as_deref().unwrap_or(UNNAMED);
        let mut result = Imported::new(ethos_u_key(model, setup.map(String::as_str))?, None);
        if self.total_cycles <= 0.0 {
            return Ok(result.failed(CONV_COST[0].metric(), ALL_ON_CPU.to_owned()));
        }
        // An operator that falls back to the CPU makes every other figure look better.
        let on_cpu = self.layers.0.iter().filter(|layer| layer.on_cpu.is_some());
        let values: [f64; CONV_COST.len()] = [
            self.total_cycles,
            self.latency_s,
            self.sram_bytes,
            self.flash_bytes,
            on_cpu.count() as f64,
        ];
        for (figure, value) in CONV_COST.iter().zip(values) {
            result.push(figure.metric(), value);
        }
        let doubt = |why: &String| format!("the estimate was not validated: {}", excerpt(why));
        let warnings = &mut result.detail.warnings;
        warnings.extend(self.unvalidated.as_ref().map(doubt));
        Ok(result)
    }
}
