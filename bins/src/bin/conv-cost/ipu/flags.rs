//! The flags that set the IPU's planner up. Most are those of PopLibs' `single_conv_layer`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use accelkit::units;
use anyhow::{Context, Result, ensure};
use clap::Args;
use conv_cost::ipu::{Chip, Constraints, Ipu, Workload};
use conv_cost::{Bytes, DataType, Pass};
use serde_json::Value;

use crate::load;

#[derive(Args)]
#[command(next_help_heading = "IPU")]
pub(crate) struct IpuFlags {
    /// fwd, bwd, wu, or all for a whole training step
    #[arg(long, visible_alias = "pass", value_name = "PASS", default_value = "all", value_parser = parse_phase)]
    single_phase: Workload,
    /// The same as --single-phase fwd
    #[arg(long, conflicts_with = "single_phase")]
    inference_only: bool,
    /// Use only this many tiles
    #[arg(long, value_name = "N")]
    tiles_per_ipu: Option<u32>,
    /// What half data is summed in: half or float [default: float]
    #[arg(long, value_name = "TYPE")]
    partials_type: Option<DataType>,
    /// The most temporary memory on a tile, such as 64K [default: 0.6 of the tile]
    #[arg(long, value_name = "SIZE", value_parser = units::parse_size)]
    memory_limit: Option<u64>,
    /// An object with availableMemoryProportion or partialsType, which the flags above override
    #[arg(long, value_name = "JSON")]
    convolution_options: Option<String>,
    /// PopLibs' constraints on the forward plan, as text or a file; bwd and wu have theirs too
    #[arg(long, alias = "fwd-plan-constraints-file", value_name = "JSON")]
    fwd_plan_constraints: Option<String>,
    #[arg(
        long,
        alias = "bwd-plan-constraints-file",
        value_name = "JSON",
        hide = true
    )]
    bwd_plan_constraints: Option<String>,
    #[arg(
        long,
        alias = "wu-plan-constraints-file",
        value_name = "JSON",
        hide = true
    )]
    wu_plan_constraints: Option<String>,
    /// End each search after this many steps
    #[arg(long, value_name = "STEPS", default_value_t = Ipu::DEFAULT_BUDGET)]
    budget: u64,
    /// Also list the plans that trade cycles for memory
    #[arg(long)]
    pub(super) front: bool,
    /// Write <PASS>-plan-estimates.txt into this folder, for `conv-cost compare`
    #[arg(long, value_name = "DIR")]
    pub(super) write_estimates: Option<PathBuf>,
}

fn parse_phase(text: &str) -> Result<Workload, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        return Ok(Workload::TrainingStep);
    }
    text.parse()
        .map(Workload::Pass)
        .map_err(|_| "expected all, fwd, bwd or wu")
}

impl IpuFlags {
    pub(super) const fn workload(&self) -> Workload {
        if self.inference_only {
            Workload::Pass(Pass::Forward)
        } else {
            self.single_phase
        }
    }

    pub(super) fn ipu(&self, chip: Chip) -> Result<Ipu> {
        let mut ipu = Ipu::new(chip).with_budget(self.budget);
        let options = self.convolution_options.as_deref().unwrap_or("{}");
        let options: BTreeMap<String, Value> = serde_json::from_str(options)
            .context("expected a JSON object for --convolution-options")?;
        for (key, value) in options {
            ipu = ipu.with_option(&key, value.as_str().unwrap_or(&value.to_string()))?;
        }
        if let Some(tiles) = self.tiles_per_ipu {
            ipu = ipu.with_tiles(tiles)?;
        }
        if let Some(partials) = self.partials_type {
            ipu = ipu.with_partials(partials)?;
        }
        Ok(match self.memory_limit {
            Some(limit) => ipu.with_memory_limit(Bytes(limit)),
            None => ipu,
        })
    }

    /// The passes to plan, each with its constraints.
    pub(super) fn passes(&self) -> Result<Vec<(Pass, Constraints)>> {
        let given = [
            &self.fwd_plan_constraints,
            &self.bwd_plan_constraints,
            &self.wu_plan_constraints,
        ];
        let mut passes = Vec::new();
        for (pass, json) in Pass::ALL.into_iter().zip(given) {
            if self.workload().passes().contains(&pass) {
                passes.push((
                    pass,
                    load::json(json.as_deref().unwrap_or("{}"), Constraints::from_json)?,
                ));
            } else {
                ensure!(
                    json.is_none(),
                    "--{pass}-plan-constraints is for a pass that is not planned"
                );
            }
        }
        Ok(passes)
    }
}
