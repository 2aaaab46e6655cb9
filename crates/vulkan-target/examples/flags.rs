//! Prints the target of every device in a report: `vulkaninfo | cargo run --example flags`.

use std::error::Error;
use std::io::{self, Write};

use vulkan_target::{auto_flags, read_report};

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout();
    for device in read_report(&io::read_to_string(io::stdin())?)? {
        match auto_flags(&device, None) {
            Ok(flags) => {
                writeln!(out, "{device}: {}", flags.arguments.join(" "))?;
                for caveat in flags.caveats {
                    writeln!(out, "  but {caveat}")?;
                }
            }
            Err(why) => writeln!(out, "{device}: {why}")?,
        }
    }
    Ok(())
}
