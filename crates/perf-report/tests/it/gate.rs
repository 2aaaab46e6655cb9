//! The sound check, and the merge that feeds it.

use itertools::Itertools;
use perf_report::Status::{Improvement, Invalid, Pass, Regression, Unchecked};
use perf_report::{Gate, Intake, Outcome, Revision, Schema, Verdict};

use crate::{run_of, statuses};

const RATE: &str = "AVG DEVICE KERNEL SAMPLES/S";
const DURATION: &str = "AVG DEVICE KERNEL DURATION [ns]";

fn shard(metric: &str, cells: &str) -> String {
    format!(
        "Model, Setting, Batch, {metric}, Lower Threshold {metric}, Upper Threshold {metric}\nnet, s, 1, {cells}"
    )
}

fn check(text: &str) -> Verdict {
    Gate::default().check(&run_of(&[("a.csv", text)]))
}

fn revision() -> Revision {
    Revision::new("main", "c0ffee")
}

#[test]
fn each_metric_is_held_in_its_own_direction() {
    for (metric, cells, status) in [
        (RATE, "89, 90, 110", Regression),
        (RATE, "90, 90, 110", Pass),
        (RATE, "111, 90, 110", Improvement),
        (RATE, "999, 90, unknown", Pass),
        (DURATION, "89, 90, 110", Improvement),
        (DURATION, "111, 90, 110", Regression),
        ("Tokens/s", "111, 90, 110", Improvement),
        ("Peak memory (MB)", "89, 90, 110", Improvement),
        ("Score", "89, 90, 110", Regression),
        ("Score", "111, 90, 110", Regression),
        ("Score", "0, 0, 0", Pass),
        (RATE, "100, , ", Unchecked),
        (RATE, "nan, , ", Invalid),
        (RATE, "inf, 90, unknown", Invalid),
        (RATE, "100, nan, 110", Invalid),
        (RATE, "100, 110, 90", Invalid),
        (DURATION, "0, unknown, 110", Invalid),
    ] {
        assert_eq!(
            statuses(&check(&shard(metric, cells))),
            [status],
            "{metric}: {cells}"
        );
    }
}

#[test]
fn a_misspelt_threshold_is_not_a_metric() {
    let good = shard(RATE, "50, 90, 110");
    for slip in ["Lower Treshold", "Lowr Threshold", "lower_thresold"] {
        let verdict = check(&good.replace("Lower Threshold", slip));
        assert_eq!(statuses(&verdict), [Invalid], "{slip}");
        assert!(
            verdict.findings[0]
                .to_string()
                .starts_with("expected \"Lower Threshold AVG")
        );
    }
    let verdict = check(&good.replace("Lower Threshold", "Least"));
    assert!(
        verdict.warnings[0].contains("sets no target"),
        "{verdict:?}"
    );
}

#[test]
fn a_bad_shard_is_placed_and_hides_nothing_even_after_a_merge() {
    let bad = shard(RATE, "\"é, x\", 90, 110").replace('\n', "\r");
    let run = run_of(&[
        ("bad.csv", &bad),
        ("empty.csv", ""),
        ("slow.csv", &shard(RATE, "1, 90, 110")),
    ]);
    let fault = &run.faults()[0];
    assert_eq!(fault.origin.to_string(), "bad.csv:2:12");
    assert_eq!(
        (fault.key.as_ref().unwrap().model(), fault.metric.clone()),
        ("net", RATE.parse().ok())
    );

    let direct = Gate::default().check(&run);
    let merged = check(&run.merge(&revision()).to_string());
    assert!(merged.findings[0].to_string().contains("bad.csv:2:12"));
    for verdict in [direct, merged] {
        assert_eq!(statuses(&verdict), [Invalid, Invalid, Regression]);
        assert_eq!(verdict.outcome(), Outcome::Undecided);
    }
}

#[test]
fn a_merge_keeps_both_schemas_and_any_number_of_columns() {
    let timed = "Model, Setting, Batch, Inference Time (sec), Expected Inference Time (sec)\nnet, s, 1, 2, 1";
    let own =
        (0..100).map(|n| shard(&format!("Count {n}"), "1, 0, 2").replace("net", &format!("=m{n}")));
    let texts = own.chain([timed.to_owned()]).collect_vec();
    let run = run_of(&texts.iter().map(|text| ("a", text.as_str())).collect_vec());
    let report = run.clone().merge(&revision()).to_string();
    assert!(report.contains("\n'=m7, s, 1"));
    let read = run_of(&[("report", &report)]);
    assert!(
        read.rows()
            .map(|(row, _)| row)
            .eq(run.rows().map(|(row, _)| row))
    );
}

#[test]
fn shards_must_be_of_one_run() {
    let read = |days: Option<&str>, files: &[(&str, &str)]| {
        let mut intake = Intake::new(days.map(|days| days.parse().unwrap()));
        for (model, day) in files {
            let text = shard(RATE, "100, 90, 110").replace("net", model);
            intake.read(&format!("job/device_perf_{model}_s_2026_{day}.csv"), &text);
        }
        intake
            .finish()
            .map(|run| (run.rows().len(), run.warnings().len()))
            .ok()
    };
    assert_eq!(read(None, &[("a", "02_28"), ("b", "03_01")]), Some((2, 1)));
    assert_eq!(read(None, &[("a", "02_27"), ("b", "03_01")]), None);
    let yesterday_left = [("a", "02_28"), ("crashed", "02_28"), ("a", "03_01")];
    assert_eq!(read(None, &yesterday_left), None);
    assert_eq!(read(Some("2026_03_01"), &yesterday_left), Some((1, 1)));
    assert_eq!(
        read(Some("2026-02-28..2026-03-01"), &yesterday_left),
        Some((3, 0))
    );
}

#[test]
fn a_row_that_tt_metal_merged_under_the_wrong_names_is_invalid() {
    // The kernel's rates, then its mean duration with thresholds that it is far above.
    let empty = perf_report::Report::new(Schema::Device, revision(), []);
    let report = format!(
        "{empty}net, s, 1, 1, 1, 1, 1, 1, 1, 500, 499, 501, 2000000, 900, 1100, 1996008, 2004008, 1, 1, 1, 1, 1, 1"
    );
    assert_eq!(statuses(&check(&report)), [Invalid]);
}

#[test]
fn compilation_is_gated_only_on_request() {
    let run = run_of(&[(
        "a",
        "Model,Setting,Batch,Compile Time (sec),Expected Compile Time (sec)\na,,1,50,40\nb,,1,2,40",
    )]);
    let mut gate = Gate::default();
    let verdict = gate.check(&run);
    assert_eq!(
        (statuses(&verdict), verdict.warnings.len()),
        (vec![Unchecked; 2], 1)
    );
    assert_eq!(verdict.outcome(), Outcome::Undecided);
    gate.compile_time = true;
    assert_eq!(statuses(&gate.check(&run)), [Regression, Pass]);
}
