//! Bad input exits with 1, names its place, and damages nothing.

use std::fs::File;

use crate::sandbox::{DEVICE, DEVICE_REPORT, END_TO_END, Sandbox, device_shard};

const SHARD: &str = "device_perf_m_s_2026_03_14.csv";

/// The one line of a run that fails and changes no file.
fn refusal(sandbox: &Sandbox, args: &[&str]) -> String {
    let before = sandbox.files();
    let run = sandbox.run(DEVICE, args);
    assert_eq!(run.code, 1, "{run:?}");
    assert!(sandbox.files() == before);
    // `replay` tests the comparison with the sound check.
    let own = run
        .stderr
        .lines()
        .filter(|line| !line.contains("`perf-report check`") && !line.contains("is read as"));
    own.map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_bad_report_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write(SHARD, device_shard("m", "2, 1, 3"));
    sandbox.run(DEVICE, &["r.csv"]);
    let good = sandbox.read("r.csv");
    let reports = [
        String::new(),
        good.replace("hash: unknown ", ""),
        good.replace("branch: unknown \n", ""),
        good.replace("Batch", "batch"),
        good.replace("[ns] \n", "[ns], Notes\n"),
        good.replace("2, 1, 3", "2, 1"),
        good.replace("2, 1, 3", "2, one, 3").replace('\n', "\r"),
        good.replace("2, 1, 3", "2, 3, 1") + "\n",
        format!("{good}\"{}", "é\n".repeat(65_537)),
    ];
    let messages = reports.map(|report| {
        sandbox.write("r.csv", report);
        refusal(&sandbox, &["r.csv", "CHECK"])
    });
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn a_bad_row_is_traced_to_its_shard() {
    let sandbox = Sandbox::new();
    sandbox.write("perf_a_2026_03_14.csv", "\na, s, 1, 4, 5, 6, 7, 2, 2");
    let messages = ["header only", "\nb, s, 1, 4, 5, 6, 7, 0.0004, 0.0000"].map(|shard| {
        sandbox.write("perf_b_2026_03_14.csv", shard);
        let run = sandbox.run(END_TO_END, &[]);
        assert_eq!(run.code, 1);
        run.stderr
    });
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn a_merge_that_fails_leaves_the_old_report() {
    let mut sandbox = Sandbox::new();
    sandbox.write(DEVICE_REPORT, "old");

    sandbox.write(SHARD, b"header\ncaf\xe9");
    assert!(refusal(&sandbox, &[]).starts_with(&format!("error: {SHARD}:2: expected UTF-8")));

    let shard = File::create(sandbox.work.join(SHARD)).unwrap();
    shard.set_len((16 << 20) + 1).unwrap();
    assert!(refusal(&sandbox, &[]).contains(&format!("{SHARD}: expected at most 16777216 bytes")));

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
