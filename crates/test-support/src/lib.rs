//! Helpers shared by the workspace's tests.
//!
//! A test that needs the data folder or a vendor's tool is marked `#[ignore = "needs ..."]`. One
//! that needs the data folder also has `with_data` in its path (put it in a module of that name),
//! which is how `.ci/run` leaves it out on a machine without the folder.

mod confine;
mod processes;
mod pte;
mod run;
mod tflite;

use std::path::{Path, PathBuf};
use std::{env, fs};

use proptest::test_runner::{Config, RngSeed};

pub use confine::{capped, on_a_full_disk, unprivileged};
pub use processes::{count_running, send_signal, wait_until};
pub use pte::{Pte, PteDelegate, PteMethod};
pub use run::Run;
pub use tflite::custom::{CPU_WEIGHT_BYTES, Imitation, cop1, interrupted, only_for_cpu};
pub use tflite::{Numbers, convolutions, two_subgraphs};

/// The path of `relative` in the data folder: `ACCELKIT_DATA`, or `../shared/data` from the
/// workspace root.
///
/// # Panics
/// If nothing is there.
pub fn data(relative: &str) -> PathBuf {
    let folder = env::var_os("ACCELKIT_DATA").unwrap_or_else(|| "../shared/data".into());
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let path = workspace.join(folder).join(relative);
    path.canonicalize()
        .unwrap_or_else(|error| panic!("{}: {error}; set ACCELKIT_DATA", path.display()))
}

/// The text of a UTF-8 file in the data folder.
pub fn data_text(relative: &str) -> String {
    fs::read_to_string(data(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
}

/// The records of a JSON Lines file in the data folder.
pub fn data_jsonl(relative: &str) -> Vec<serde_json::Value> {
    serde_json::Deserializer::from_str(&data_text(relative))
        .into_iter()
        .collect::<Result<_, _>>()
        .unwrap_or_else(|error| panic!("{relative}: {error}"))
}

/// Settings that make a property test try the same cases on every run.
pub fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(0x00ac_ce11),
        failure_persistence: None,
        ..Config::default()
    }
}

/// `report` without a cost model's own numbers, for a snapshot that pins only its presentation. A
/// number becomes `N`, a bar goes, and so does the padding that depends on their widths.
pub fn without_figures(report: &str) -> String {
    let is_figure = |word: &str| word.trim_matches(['(', '%', ',']).parse::<f64>().is_ok();
    let line = |line: &str| {
        let words = line
            .split_whitespace()
            .filter(|word| !word.starts_with('#'));
        let words = words.map(|word| match is_figure(word) {
            true => word.replacen(word.trim_matches(['(', '%', ',']), "N", 1),
            false => word.into(),
        });
        Vec::from_iter(words).join(" ") + "\n"
    };
    report.lines().map(line).collect()
}
