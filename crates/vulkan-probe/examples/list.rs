//! Prints everything that the probe learns about each device: `cargo run --example list`.

use std::error::Error;
use std::io::{self, Write};

fn main() -> Result<(), Box<dyn Error>> {
    for device in vulkan_probe::probe()? {
        writeln!(io::stdout(), "{device:#?}")?;
    }
    Ok(())
}
