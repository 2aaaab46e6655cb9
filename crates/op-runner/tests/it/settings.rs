//! Settings, from a command line and from a program.

use std::fs;
use std::time::Duration;

use op_runner::{PyTorch, Settings, run};

use crate::settings;

#[test]
fn the_defaults_are_those_of_the_command_line_on_the_cpu() {
    let (mut typed, usual) = (settings("--backend cpu"), Settings::default());
    assert_eq!(typed.results.take(), Some("t_result.csv".into()));
    // These may come from the environment, and the table is named.
    typed.python.clone_from(&usual.python);
    typed.dump_folder.clone_from(&usual.dump_folder);
    typed.table.clone_from(&usual.table);
    assert_eq!(format!("{typed:?}"), format!("{usual:?}"));
}

#[test]
fn either_option_sets_the_time_limit() {
    for (options, seconds) in [
        ("--proc-timeout 7", 7),
        ("--timeout 2m --proc-timeout 7", 120),
    ] {
        assert_eq!(settings(options).timeout, Duration::from_secs(seconds));
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn pytorch_gives_up_at_a_callers_time_limit() {
    let folder = tempfile::tempdir().unwrap();
    let [table, plugin] = ["t.csv", "slow.py"].map(|name| folder.path().join(name));
    fs::write(
        &table,
        "api_name|tensor_view_shapes|tensor_dtypes\ntorch.abs|(2,)|'fp32'",
    )
    .unwrap();
    fs::write(
        &plugin,
        "import time\nGOLDEN = {'torch.abs': lambda x: time.sleep(60)}",
    )
    .unwrap();
    let mut own = Settings::default();
    (own.table, own.plugins, own.python) = (table, vec![plugin], settings("").python);
    own.timeout = Duration::from_millis(1500);

    let summary = run(&own, PyTorch::start, |_| {}).unwrap();
    assert_eq!(
        summary.outcomes[0].failures(),
        ["TIMEOUT: no answer within 1.5 s"]
    );
}
