//! Prints what each leg would set: `cargo run --example legs -- -i cases.csv -c --core-limit 8,16`.

use std::error::Error;
use std::io::{Write, stdout};

use e2e_switches::{Remote, Request, parse};

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = stdout().lock();
    match parse(std::env::args().skip(1))? {
        Request::Help(help) => write!(out, "{help}")?,
        Request::Run(typed) => {
            for settings in typed.resolve(Remote::Absent)?.execution.leg_settings() {
                for option in &settings.options {
                    writeln!(out, "{}: {option}", settings.leg)?;
                }
            }
        }
    }
    Ok(())
}
