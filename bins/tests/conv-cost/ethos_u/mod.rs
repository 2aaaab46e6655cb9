//! `estimate`, `model` and `batch` for Ethos-U.

mod batch;
mod estimate;
mod model;
mod with_data;

use std::path::Path;

use snapbox::cmd::{Command, cargo_bin};

use crate::run;

#[test]
#[ignore = "needs Vela and its Python on the PATH"]
fn new_models_meet_the_limits_against_vela() {
    let folder = tempfile::tempdir().unwrap();
    let plot = folder.path().join("plot.svg");
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/conv_cost_accuracy.py");
    let command = Command::new("python")
        .arg("-B")
        .arg(script)
        .args(["--no-data", "--seed=test", "--rounds=6", "--tool"])
        .arg(cargo_bin!("conv-cost"))
        .arg("--plot")
        .arg(&plot);
    let table = run(command, 0).stdout;
    assert_eq!(table.matches("| met |").count(), 8, "{table}");
    assert!(
        std::fs::read_to_string(plot)
            .unwrap()
            .contains("U85 convolutions")
    );
}
