//! Names the stage whose cycles the planner got most wrong in the forward pass.
//!
//! `cargo run -p conv-cost --features serde --example worst_stage -- bins/samples/conv-cost`

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use conv_cost::{Comparison, Pass, Profile, Rules, Scope, Stage};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("expected a folder")?);
    let profile = Profile::from_json(&fs::read_to_string(folder.join("profile.json"))?)?;
    let estimates = fs::read_to_string(folder.join("fwd-plan-estimates.txt"))?.parse()?;

    // Over all splits, a stage in the loop weighs what it does in the total.
    let scope = Scope {
        all_tiles: false,
        all_splits: true,
    };
    let comparison = Comparison::new(
        &profile,
        &estimates,
        Pass::Forward,
        &Rules::default(),
        scope,
    )?;

    let errors = Stage::ALL.into_iter().filter_map(|stage| {
        let measured = comparison.measured.stages[stage].cycles?;
        let estimate = comparison.estimate.stages[stage].cycles?;
        Some((measured.0.abs_diff(estimate.0), stage))
    });
    let (cycles, stage) = errors.max().ok_or("the planner estimated no stage")?;
    writeln!(io::stdout(), "{stage} is off by {cycles} cycles")?;
    Ok(())
}
