//! `estimate`, `model` and `batch` for Ethos-U.

mod batch;
mod estimate;
mod model;
mod with_data;

use std::path::Path;

use snapbox::cmd::{Command, cargo_bin};

use crate::run;

/// What one of the scripts in `benches` prints, having met its targets.
fn script(name: &str, args: &[&str]) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../benches")
        .join(name);
    let command = Command::new("python").arg("-B").arg(path).args(args);
    run(command.arg("--tool").arg(cargo_bin!("conv-cost")), 0).stdout
}

#[test]
#[ignore = "needs Vela and its Python on the PATH"]
fn new_models_meet_the_limits_against_vela() {
    let folder = tempfile::tempdir().unwrap();
    let plot = folder.path().join("plot.svg");
    let args = [
        "--no-data",
        "--seed=test",
        "--rounds=6",
        "--plot",
        plot.to_str().unwrap(),
    ];
    let table = script("conv_cost_accuracy.py", &args);
    assert_eq!(table.matches("| met |").count(), 8, "{table}");
    assert!(
        std::fs::read_to_string(plot)
            .unwrap()
            .contains("U85 convolutions")
    );
}

#[test]
#[ignore = "needs Vela and its Python on the PATH"]
fn each_operator_costs_what_vela_says() {
    let table = script(
        "operator_accuracy.py",
        &["--only=operators", "--seed=test", "--rounds=2"],
    );
    assert_eq!(table.matches("| met |").count(), 2, "{table}");
}

#[test]
#[ignore = "needs Vela, its Python and the TOSA tools on the PATH"]
fn tosa_files_cost_what_vela_says() {
    let table = script(
        "operator_accuracy.py",
        &["--only=tosa", "--seed=test", "--rounds=5"],
    );
    assert_eq!(table.matches("| met |").count(), 1, "{table}");
}

#[test]
#[ignore = "needs Vela and its Python on the PATH"]
fn operators_are_placed_as_vela_places_them() {
    let printed = script("operator_accuracy.py", &["--only=placement"]);
    assert!(
        printed.starts_with("Placement: the same count"),
        "{printed}"
    );
}
