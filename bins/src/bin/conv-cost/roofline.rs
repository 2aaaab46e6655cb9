//! `estimate --target roofline`

use accelkit::output::{self, Format};
use anyhow::Result;
use clap::Args;
use conv_cost::{CostModel, DataType, Roofline};

use crate::{args, explain};

const TARGET: &str = "roofline";

#[derive(Args)]
#[command(next_help_heading = "Roofline")]
pub(crate) struct RooflineFlags {
    /// Your hardware's peak rate
    #[arg(long, value_name = "N", required_if_eq("target", TARGET))]
    macs_per_cycle: Option<u64>,
    /// Its memory's bandwidth
    #[arg(long, value_name = "X", required_if_eq("target", TARGET))]
    bytes_per_cycle: Option<f64>,
}

pub(crate) fn estimate(args: &args::Estimate, format: Format) -> Result<()> {
    let RooflineFlags {
        macs_per_cycle,
        bytes_per_cycle,
    } = args.roofline;
    let model = Roofline::new(
        macs_per_cycle.unwrap_or_default(),
        bytes_per_cycle.unwrap_or_default(),
    )?;
    let estimate = model.estimate(&args.layer.layer(DataType::Int8)?)?;
    explain::warn_if_unvalidated(estimate.unvalidated);
    match format {
        Format::Json => output::print_json(&estimate),
        Format::Text => output::print(explain::text(&estimate, "of tensors")),
    }
}
