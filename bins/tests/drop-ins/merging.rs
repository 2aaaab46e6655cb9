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
        ("device_perf_m_2026_03_12.csv", "old"),
        ("kept/device_perf_Z_2026_03_14.csv", "copy"),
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
    assert_eq!(sandbox.run(DEVICE, &[]).code, 0);
    assert_eq!(
        models(&sandbox.read(DEVICE_REPORT)),
        ["capital", "linked", "accent", "below"]
    );
}

#[cfg(unix)]
#[test]
fn no_shard_is_overwritten() {
    let sandbox = Sandbox::new();
    let (name, shard) = ("device_perf_m_2026_03_14.csv", device_shard("m", "2, 1, 3"));
    sandbox.write(name, &shard);
    std::os::unix::fs::symlink(name, sandbox.work.join("link.csv")).unwrap();
    for report in [name, "link.csv"] {
        assert_eq!(sandbox.run(DEVICE, &[report, "REPORT"]).code, 1);
        assert_eq!(sandbox.read(name), shard);
    }
}

#[test]
fn the_day_before_counts_unless_it_is_another_run() {
    for (model, code) in [("early", 1), ("m", 0)] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "device_perf_a_2026_03_13.csv",
            device_shard(model, "1, 2, 3"),
        );
        sandbox.write("device_perf_a_2026_03_14.csv", device_shard("m", "2, 2, 3"));
        assert_eq!(sandbox.run(DEVICE, &[]).code, code, "{model}");
    }
}

#[test]
fn what_fails_when_merged_fails_a_later_check() {
    let duration = device_shard("m", "9, 1, 3").replace("SAMPLES/S", "DURATION [ns]");
    for shard in [
        duration,
        device_shard("m", "nan, 1, 3"),
        device_shard("m", "2, 1"),
        String::new(),
    ] {
        let sandbox = Sandbox::with_samples();
        sandbox.write("device_perf_m_2026_03_14.csv", &shard);
        let codes = [&[][..], &[DEVICE_REPORT, "CHECK"]].map(|args| sandbox.run(DEVICE, args).code);
        assert_eq!(codes, [1, 1], "{shard}");
    }
}

#[test]
fn without_a_shard_no_old_report_passes() {
    let mut sandbox = Sandbox::with_samples();
    assert_eq!(sandbox.run(DEVICE, &["r.csv"]).code, 0);
    sandbox.set("PERF_REPORT_DATE", "2026_03_15");
    let run = sandbox.run(DEVICE, &["r.csv", "REPORT"]);
    assert!(
        run.code == 1 && run.stderr.contains("_2026_03_14.csv"),
        "{run:?}"
    );
    assert_eq!(sandbox.run(DEVICE, &["r.csv", "CHECK"]).code, 1);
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
    let sandbox = Sandbox::with_samples();
    sandbox.write(DEVICE_REPORT, "old");
    let files = sandbox.files().len();
    let reader = std::fs::File::open(sandbox.work.join(DEVICE_REPORT)).unwrap();
    assert_eq!(sandbox.run(DEVICE, &[]).code, 0);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert!(sandbox.read(DEVICE_REPORT).starts_with("branch: "));
    assert_eq!(sandbox.files().len(), files);
}
