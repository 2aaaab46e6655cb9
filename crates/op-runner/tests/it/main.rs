//! op-runner as a library.

#![cfg(test)]

mod other_system;
mod result_file;
mod settings;

use e2e_switches::{Remote, Request};
use op_runner::{Mode, Settings};

/// The settings of `op-test e2e -i t.csv` with `options`.
fn settings(options: &str) -> Settings {
    let words = ["-i", "t.csv"]
        .into_iter()
        .chain(options.split_whitespace());
    let Ok(Request::Run(typed)) = e2e_switches::parse(words) else {
        panic!("{options}");
    };
    let switches = typed.resolve(Remote::Absent).unwrap();
    Settings::from_switches(&typed, &switches, Mode::Test).unwrap()
}
