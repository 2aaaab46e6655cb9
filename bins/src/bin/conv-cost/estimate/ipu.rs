//! The flags that set the IPU's planner up. Most are those of PopLibs' `single_conv_layer`.

use std::path::PathBuf;

use accelkit::output::{self, Format};
use accelkit::{Answer, units};
use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use conv_cost::ipu::{Chip, Constraints, Ipu, Workload, WorkloadReport};
use conv_cost::{Bytes, DataType, ErrorKind, Layer, Pass};

use crate::load;

#[derive(Args)]
#[command(next_help_heading = "IPU")]
pub(super) struct IpuFlags {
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
    #[arg(long, alias = "bwd-plan-constraints-file", hide = true)]
    bwd_plan_constraints: Option<String>,
    #[arg(long, alias = "wu-plan-constraints-file", hide = true)]
    wu_plan_constraints: Option<String>,
    /// End each search after this many steps
    #[arg(long, value_name = "STEPS", default_value_t = Ipu::DEFAULT_BUDGET)]
    budget: u64,
    /// Also list the plans that trade cycles for memory
    #[arg(long)]
    front: bool,
    /// Write <PASS>-plan-estimates.txt into this folder, for `conv-cost compare`
    #[arg(long, value_name = "DIR")]
    write_estimates: Option<PathBuf>,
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
    pub(super) fn run(&self, chip: Chip, layer: &Layer, format: Format) -> Result<Answer> {
        let (ipu, constraints) = (self.ipu(chip)?, self.constraints()?);
        let report = ipu.plan_workload(layer, self.workload(), &constraints, self.front);
        let report = report.map_err(|error| match error.kind() {
            ErrorKind::OutOfBudget => anyhow!("{error}; raise --budget"),
            _ => error.into(),
        })?;
        report.warnings().iter().for_each(output::warn);
        if let (Some(folder), WorkloadReport::Fits { passes, .. }) =
            (&self.write_estimates, &report)
        {
            output::create_folder(folder)?;
            whole_file::write_set(passes.iter().map(|planned| {
                let path = folder.join(format!("{}-plan-estimates.txt", planned.pass));
                (path, planned.search.best.estimates.to_string())
            }))?;
        }
        accelkit::report::print(&report, format)?;
        Ok(matches!(report, WorkloadReport::Fits { .. }).into())
    }

    const fn workload(&self) -> Workload {
        if self.inference_only {
            Workload::Pass(Pass::Forward)
        } else {
            self.single_phase
        }
    }

    fn ipu(&self, chip: Chip) -> Result<Ipu> {
        let mut ipu = Ipu::new(chip).with_budget(self.budget);
        if let Some(options) = &self.convolution_options {
            ipu = (ipu.with_options_json(options)).context("--convolution-options")?;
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

    fn constraints(&self) -> Result<Vec<(Pass, Constraints)>> {
        let given = [
            &self.fwd_plan_constraints,
            &self.bwd_plan_constraints,
            &self.wu_plan_constraints,
        ];
        let mut constraints = Vec::new();
        for (pass, json) in Pass::ALL.into_iter().zip(given) {
            let Some(json) = json else { continue };
            ensure!(
                self.workload().passes().contains(&pass),
                "--{pass}-plan-constraints is for a pass that is not planned"
            );
            constraints.push((pass, load::json(json, Constraints::from_json)?));
        }
        Ok(constraints)
    }
}
