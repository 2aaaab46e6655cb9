//! Prints the bandwidths that Vela schedules each accelerator with under the evaluation kit's setups.

use std::error::Error;
use std::io::{self, Write};

use npu_config::{Profile, Setup};

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout().lock();
    for config in Profile::Kit.configs().iter() {
        let name = config.config_name();
        let setup = Setup::new(Profile::Kit, &config.into())?;
        let (front_end, core) = setup.resolution().accepted().map_err(Clone::clone)?;
        for speed in core.memories() {
            let gigabytes = speed.bytes_per_cycle * front_end.core_clock_hz / 1e9;
            writeln!(out, "{name:16}{:14}{gigabytes:6.2} GB/s", speed.memory)?;
        }
    }
    Ok(())
}
