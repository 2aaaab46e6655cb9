//! Prints the target of every device in a report, for a model in f32:
//! `vulkaninfo | cargo run --example flags`.

use std::error::Error;
use std::io::{self, Write};

use vulkan_target::{Mode, NarrowType, read_report};

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout();
    for device in read_report(&io::read_to_string(io::stdin())?)? {
        match Mode::Auto.flags_without(&device, None, NarrowType::ALL) {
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
