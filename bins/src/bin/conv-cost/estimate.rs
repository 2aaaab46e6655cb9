//! `estimate`

use accelkit::Answer;
use accelkit::output::Format;
use anyhow::{Result, ensure};

use crate::args::Estimate;
use crate::{ethos_u, ipu, roofline};

pub(crate) fn run(args: Estimate, format: Format) -> Result<Answer> {
    let target = args.target.to_ascii_lowercase();
    let (is_ipu, is_roofline) = (target.starts_with("ipu"), target == roofline::TARGET);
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
    if is_ipu {
        ipu::estimate(&args, target.parse()?, format)
    } else if is_roofline {
        roofline::estimate(&args, format).map(|()| Answer::Yes)
    } else {
        ethos_u::estimate(args, format).map(|()| Answer::Yes)
    }
}
