//! Prints the name and the content of the shard that an end-to-end test would leave.

use std::error::Error;
use std::io::{self, Write};

use perf_report::{Date, Key, Row, Schema, Shard, Timings};

fn main() -> Result<(), Box<dyn Error>> {
    let timings = Timings {
        first_run_s: 12.4,
        inference_s: 0.0182,
        expected_compile_s: 15.0,
        expected_inference_s: 0.02,
        cpu_inference_s: None,
    };
    let row = Row::end_to_end(Key::new("acme/encoder", "seq128", 8)?, timings);
    let shard = Shard::new(Schema::EndToEnd, row);
    let name = shard.name(Date::new(2026, 3, 14)?);
    Ok(writeln!(io::stdout(), "{name}\n{shard}")?)
}
