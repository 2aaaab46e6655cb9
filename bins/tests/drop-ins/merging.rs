//! Which shards are merged, on which day, and what is printed.

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use perf_report::Report;

use crate::sandbox::{DEVICE, DEVICE_REPORT, END_TO_END, END_TO_END_REPORT, Sandbox, device_shard};

fn models(report: &str) -> Vec<&str> {
    let rows = report.lines().skip(3);
    rows.map(|row| row.split(',').next().unwrap()).collect()
}

#[test]
fn the_device_samples() {
    let sandbox = Sandbox::with_samples();
    let run = sandbox.run(DEVICE, &[]);
    assert_eq!((run.code, &*run.stdout), (0, ""));
    let report = sandbox.read(DEVICE_REPORT);
    assert_eq!(report.parse::<Report>().unwrap().to_string(), report);
    insta::assert_snapshot!(report + &run.stderr);
}

#[test]
fn the_end_to_end_samples() {
    let sandbox = Sandbox::with_samples();
    let run = sandbox.run(END_TO_END, &[]);
    assert_eq!(run.code, 1);
    let stdout = run.stdout.replace('\x1b', "ESC");
    insta::assert_snapshot!(sandbox.read(END_TO_END_REPORT) + &stdout + &run.stderr);

    let lenient = sandbox.run(END_TO_END, &["CHECK", "--upper-threshold", "1.1"]);
    assert_eq!(lenient.code, 0);
}

#[test]
fn report_does_not_judge_and_check_does_not_merge() {
    let sandbox = Sandbox::new();
    let name = "device_perf_m_s_2026_03_14.csv";
    sandbox.write(name, device_shard("m", "1, 2, 3"));
    assert_eq!(sandbox.run(DEVICE, &["r.csv", "REPORT"]).code, 0);
    sandbox.write(name, device_shard("m", "2, 2, 3"));
    assert_eq!(sandbox.run(DEVICE, &["r.csv", "CHECK"]).code, 1);
    assert_eq!(sandbox.run(DEVICE, &["r.csv"]).code, 0);
}

#[cfg(unix)]
#[test]
fn files_and_links_to_them_are_merged_in_the_order_of_their_names() {
    use std::os::unix::fs::symlink;

    let sandbox = Sandbox::new();
    for (name, model) in [
        ("device_perf_é_2026_03_14.csv", "accent"),
        ("device_perf_m2_2026_03_14.csv.bak", "backup"),
        ("device_perf_m10_2026_03_14_csv", "no dot"),
        ("device_perf_Z_2026_03_14.csv", "capital"),
        ("device_perf_m_2026_03_13.csv", "yesterday"),
        ("device_perf_2026_03_14.csv", "no label"),
        ("perf_m_2026_03_14.csv", "other schema"),
        (
            "device_perf_d_2026_03_14.csv/device_perf_m_2026_03_14.csv",
            "below",
        ),
        ("target", "linked"),
    ] {
        sandbox.write(name, device_shard(model, "2, 1, 3"));
    }
    symlink("target", sandbox.work.join("device_perf_l_2026_03_14.csv")).unwrap();
    symlink("gone", sandbox.work.join("device_perf_g_2026_03_14.csv")).unwrap();
    assert_eq!(sandbox.run(DEVICE, &[]).code, 0);
    assert_eq!(
        models(&sandbox.read(DEVICE_REPORT)),
        ["capital", "linked", "no dot", "backup", "accent"]
    );
}

#[test]
fn a_report_named_like_a_shard_gives_no_stale_row() {
    let sandbox = Sandbox::new();
    let name = "device_perf_all_2026_03_14.csv";
    sandbox.write(name, device_shard("stale", "2, 1, 3"));
    let run = sandbox.run(DEVICE, &[name, "REPORT"]);
    assert_eq!(run.code, 0);
    assert!(run.stderr.contains("it is overwritten"), "{}", run.stderr);
    assert_eq!(models(&sandbox.read(name)), [""]);
}

#[cfg(unix)]
#[test]
fn the_date_is_the_local_one() {
    // The zones are more than a day apart, so they never share a date.
    for (zone, hours) in [("EAST-14", 14), ("WEST12", -12)] {
        let today = || {
            let zone = TimeZone::fixed(Offset::from_hours(hours).unwrap());
            let now = Timestamp::now().to_zoned_datetime(zone);
            now.strftime("Models_Perf_%Y_%m_%d.csv").to_string()
        };
        let mut sandbox = Sandbox::new();
        sandbox.set("PERF_REPORT_DATE", "");
        sandbox.set("TZ", zone);
        let before = today();
        sandbox.run(END_TO_END, &["REPORT"]);
        let files = sandbox.files();
        assert!(files.contains_key(&before) || files.contains_key(&today()));
    }
}

#[cfg(unix)]
#[test]
fn a_report_is_replaced_whole() {
    let sandbox = Sandbox::new();
    sandbox.write(DEVICE_REPORT, "old");
    let reader = std::fs::File::open(sandbox.work.join(DEVICE_REPORT)).unwrap();
    assert_eq!(sandbox.run(DEVICE, &[]).code, 0);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert!(sandbox.read(DEVICE_REPORT).starts_with("branch: "));
    assert_eq!(sandbox.files().len(), 1);
}
