//! The examples in the help.

use snapbox::cmd::cargo_bin;

use crate::workbench::Workbench;

#[test]
#[ignore = "needs vela"]
fn every_example_works() {
    let bench = Workbench::new(cargo_bin!("npu-config"));
    for subcommand in [
        "", "list", "show", "resolve", "fit", "advise", "compile", "emit", "inspect", "lint",
    ] {
        for example in bench.examples(subcommand) {
            let run = bench.shell(&example);
            // The sample has faults for `lint` to find.
            let has_findings = run.code == 1 && example.contains(" lint ");
            assert!(run.code == 0 || has_findings, "{example}: {run:?}");
        }
    }
    let printed = bench.shell("npu-config emit ini --profile kit").stdout;
    assert_eq!(bench.read("kit.ini"), printed.as_bytes());
}
