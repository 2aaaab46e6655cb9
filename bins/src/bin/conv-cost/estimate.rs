//! `estimate`

use accelkit::Answer;
use accelkit::output::Format;
use anyhow::{Context, Result, ensure};
use conv_cost::Target;

use crate::args::Estimate;
use crate::{ethos_u, ipu, roofline};

pub(crate) fn run(args: Estimate, format: Format) -> Result<Answer> {
    let target = args.target.parse::<Target>().context("--target")?;
    let (is_ipu, is_roofline) = (matches!(target, Target::Ipu(_)), target == Target::Roofline);
    let is_ethos_u = !is_ipu && !is_roofline;
    for (group, heading, applies) in [
        ("IpuFlags", "IPU", is_ipu),
        ("RooflineFlags", "Roofline", is_roofline),
        ("ContextFlags", "Ethos-U", is_ethos_u),
        ("SetupArgs", "Setup", is_ethos_u),
    ] {
        ensure!(
            applies || !args.layer.comes_with(group),
            "the flags under \"{heading}\" in --help do not apply to the target {target}"
        );
    }
    match target {
        Target::Ipu(chip) => ipu::estimate(&args, chip, format),
        Target::Roofline => roofline::estimate(&args, format).map(|()| Answer::Yes),
        _ => ethos_u::estimate(args, format).map(|()| Answer::Yes),
    }
}
