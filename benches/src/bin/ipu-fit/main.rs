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
usage: ipu-fit refit      rewrite fitted.rs from all reference figures, and the tests' folds.csv
       ipu-fit held-out   print as CSV each reference figure beside an estimate that never saw it";

fn main() -> Result<()> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let data = env::var_os("ACCELKIT_DATA").map_or(workspace.join("../shared/data"), PathBuf::from);
    let command = match env::args().nth(1).as_deref() {
        Some("refit") => refit,
        Some("held-out") => held_out,
        _ => bail!(USAGE),
    };
    command(&reference::cases(&data)?, &reference::timings(&data)?)
}

/// The tests judge each fold by constants that never saw it. Fitting those takes minutes in a debug
/// build, so they are written here, together with the constants that ship.
fn refit(cases: &[Case], timings: &[Timing]) -> Result<()> {
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/conv-cost");
    let calibration = fit::fit(&Vec::from_iter(cases), &Vec::from_iter(timings))?;
    let mut folds = csv::Writer::from_writer(Vec::new());
    folds.write_record(calibration.iter().map(|(name, _)| name))?;
    for fold in 0..FOLDS {
        let constants = fit_without(fold, cases, timings)?;
        folds.write_record(constants.iter().map(|(_, value)| value.to_string()))?;
    }
    fs::write(library.join("src/ipu/fitted.rs"), source(&calibration)?)?;
    fs::write(library.join("tests/it/ipu/folds.csv"), folds.into_inner()?)?;
    Ok(writeln!(io::stdout(), "{calibration:#?}")?)
}

fn source(calibration: &Calibration) -> Result<String> {
    let mut text = String::from(
        "//! Written by `cargo run --release -p accelkit-benches --bin ipu-fit refit`, from Graphcore's\n\
         //! figures for PopLibs 2.0 and its timings of the AMP vertex.\n\n\
         use super::Calibration;\n\n\
         impl Default for Calibration {\n    fn default() -> Self {\n        Self {\n",
    );
    for (name, value) in calibration.iter() {
        writeln!(text, "            {name}: {value:?},")?;
    }
    Ok(text + "        }\n    }\n}\n")
}

/// The cases in `fold`, and the others. Layers of one shape fall in one fold, as they are much alike.
fn split(fold: usize, cases: &[Case]) -> (Vec<&Case>, Vec<&Case>) {
    let shapes = BTreeSet::from_iter(cases.iter().map(|case| &case.shape_group));
    let left_out = BTreeSet::from_iter(shapes.into_iter().skip(fold).step_by(FOLDS));
    cases
        .iter()
        .partition(|case| left_out.contains(&case.shape_group))
}

fn fit_without(fold: usize, cases: &[Case], timings: &[Timing]) -> Result<Calibration> {
    let timings = timings.iter().enumerate();
    let seen = timings.filter_map(|(index, timing)| (index % FOLDS != fold).then_some(timing));
    fit::fit(&split(fold, cases).1, &Vec::from_iter(seen))
}

/// Each fold is estimated by a fit to the others.
fn held_out(cases: &[Case], timings: &[Timing]) -> Result<()> {
    let mut out = csv::Writer::from_writer(io::stdout());
    out.write_record(["name", "class", "reference", "estimate"])?;
    for fold in 0..FOLDS {
        let calibration = fit_without(fold, cases, timings)?;
        for case in split(fold, cases).0 {
            let ipu = case.job.ipu.clone().with_calibration(calibration.clone());
            let estimate = ipu.estimate_workload(&case.job.layer, case.job.workload)?;
            out.serialize((&case.name, &case.class, case.cycles, estimate.cycles.0))?;
        }
        for &Timing { rows, cycles } in timings.iter().skip(fold).step_by(FOLDS) {
            let estimate = fit::vertex_cycles(&calibration, rows)?;
            out.serialize((format!("{rows} rows"), "hardware", cycles, estimate))?;
        }
    }
    Ok(out.flush()?)
}
