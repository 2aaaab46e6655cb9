//! The examples in the help.

use snapbox::cmd::cargo_bin;

use crate::workbench::Workbench;

#[test]
fn every_example_works() {
    let bench = Workbench::new(cargo_bin!("conv-cost"));
    let prepare = "ln -s . profile-dir && gzip -k simulator.trace";
    bench.shell(prepare).exited_with(0);
    for subcommand in ["", "estimate", "model", "batch", "compare", "trace"] {
        for example in bench.examples(subcommand) {
            let run = bench.shell(&example);
            assert_eq!(run.code, 0, "{example}: {run:?}");
        }
    }
    let printed = bench.shell("conv-cost batch ipu-layers.csv").stdout;
    assert_eq!(bench.read("estimated.csv"), printed.as_bytes());
}
