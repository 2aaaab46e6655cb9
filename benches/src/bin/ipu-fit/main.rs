//! Cross-validates the IPU model, or refits its constants.

mod fit;
mod reference;

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, bail};
use conv_cost::ipu::Calibration;

use reference::{Case, Timing};

const FOLDS: usize = 5;
const USAGE: &str = "\
usage: ipu-fit refit      fit the constants to all reference figures, and rewrite fitted.rs
       ipu-fit held-out   print as CSV each reference figure beside an estimate that never saw it";

fn main() -> Result<()> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let data = env::var_os("ACCELKIT_DATA").map_or(workspace.join("../shared/data"), PathBuf::from);
    match env::args().nth(1).as_deref() {
        Some("refit") => {
            let cases = reference::cases(&data)?;
            let calibration = fit::fit(&Vec::from_iter(&cases), &reference::timings(&data)?)?;
            let path = workspace.join("crates/conv-cost/src/ipu/fitted.rs");
            fs::write(path, source(&calibration)?)?;
            Ok(writeln!(io::stdout(), "{calibration:#?}")?)
        }
        Some("held-out") => held_out(&reference::cases(&data)?, &reference::timings(&data)?),
        _ => bail!(USAGE),
    }
}

fn source(calibration: &Calibration) -> Result<String> {
    let mut text = String::from(
        "//! Written by `cargo run --release -p accelkit-benches --bin ipu-fit refit`, from Graphcore's\n\
         //! figures for PopLibs 2.0 and its timings of the AMP vertex.\n\n\
         use super::Calibration;\n\n\
         pub(super) const FITTED: Calibration = Calibration {\n",
    );
    for (name, value) in calibration.iter() {
        writeln!(text, "    {name}: {value:?},")?;
    }
    Ok(text + "};\n")
}

/// Layers of one shape fall in one fold, and each fold is estimated by a fit to the others.
fn held_out(cases: &[Case], timings: &[Timing]) -> Result<()> {
    let shapes = BTreeSet::from_iter(cases.iter().map(|case| &case.shape_group));
    let mut out = csv::Writer::from_writer(io::stdout());
    out.write_record(["name", "class", "reference", "estimate"])?;
    for fold in 0..FOLDS {
        let left_out = BTreeSet::from_iter(shapes.iter().copied().skip(fold).step_by(FOLDS));
        let (unseen, seen): (Vec<_>, Vec<_>) = cases
            .iter()
            .partition(|case| left_out.contains(&case.shape_group));
        let calibration = fit::fit(&seen, timings)?;
        for case in unseen {
            let ipu = case.job.ipu.clone().with_calibration(calibration.clone());
            let estimate = ipu.estimate_workload(&case.job.layer, case.job.workload)?;
            out.serialize((&case.name, &case.class, case.cycles, estimate.cycles.0))?;
        }
    }
    // One constant is fitted to these, so they are not held out.
    for timing in timings {
        let estimate = fit::vertex_cycles(&Calibration::default(), timing.rows)?;
        out.serialize((
            format!("{} rows", timing.rows),
            "hardware",
            timing.cycles,
            estimate,
        ))?;
    }
    Ok(out.flush()?)
}
