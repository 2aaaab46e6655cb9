//! Bad input exits with 1, names its place, and damages nothing but the report.

use crate::sandbox::{DEVICE, DEVICE_REPORT, END_TO_END, Sandbox, end_to_end_shard};

/// What a run says that fails and changes no file.
fn refusal(sandbox: &Sandbox, args: &[&str]) -> String {
    let before = sandbox.files();
    let run = sandbox.run(DEVICE, args);
    assert_eq!(run.code, 1, "{run:?}");
    assert!(sandbox.files() == before);
    run.stderr
}

#[test]
fn a_bad_row_is_traced_to_its_shard() {
    let sandbox = Sandbox::new();
    sandbox.write("perf_a_2026_03_14.csv", end_to_end_shard("a", "2, 2"));
    let messages = ["fast, 2", "0.0004, 0.0000"].map(|judged| {
        let shard = end_to_end_shard("b", judged);
        sandbox.write("perf_b_2026_03_14.csv", shard);
        let run = sandbox.run(END_TO_END, &[]);
        assert_eq!(run.code, 1);
        assert!(run.stdout.contains("[FAIL]") && !run.stdout.contains("[PASS]"));
        run.stderr
    });
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn a_merge_that_fails_leaves_the_old_report() {
    let mut sandbox = Sandbox::new();
    sandbox.write(DEVICE_REPORT, "old");

    sandbox.set("PERF_REPORT_DATE", "14.03.2026");
    assert_eq!(
        refusal(&sandbox, &[]),
        "error: PERF_REPORT_DATE: expected a date as YYYY_MM_DD, found `14.03.2026`\n"
    );
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_report() {
    let sandbox = Sandbox::with_samples();
    sandbox.write(DEVICE_REPORT, "old");
    let before = sandbox.files();
    // A file may have 512 bytes. Past that the write fails, whether or not the signal is ignored.
    for start in ["", "trap '' XFSZ;"] {
        let script = format!("{start} ulimit -c 0; ulimit -f 1; \"$0\"; exit $?");
        let failed = sandbox.run("sh", &["-c", &script, DEVICE]);
        assert_eq!(failed.code, 1);
        let message = format!("error: cannot write {DEVICE_REPORT}: ");
        assert!(failed.stderr.starts_with(&message), "{failed:?}");
        assert!(sandbox.files() == before);
    }
}

#[test]
fn a_path_that_leads_nowhere_is_named() {
    let sandbox = Sandbox::new();
    assert!(refusal(&sandbox, &["no/r.csv"]).contains("error: cannot write no/r.csv: "));
    assert!(refusal(&sandbox, &["r.csv", "CHECK"]).contains("error: cannot read r.csv: "));
    assert!(refusal(&sandbox, &[".", "CHECK"]).contains("found a folder"));
}
