//! Writes the inputs of the `conv-cost` benchmarks into a folder.

use std::path::PathBuf;
use std::{env, fs};

use accelkit_benches::cost_inputs;
use anyhow::{Context, Result};

fn main() -> Result<()> {
    let folder = PathBuf::from(env::args_os().nth(1).context("expected a folder")?);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("profile.json"), cost_inputs::profile())?;
    fs::write(
        folder.join("fwd-plan-estimates.txt"),
        cost_inputs::estimates().to_string(),
    )?;
    fs::write(folder.join("simulator.trace"), cost_inputs::trace())?;
    Ok(())
}
