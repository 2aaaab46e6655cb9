//! `merge` and `check`.

use crate::{Folder, column, on_samples, shard};

#[test]
fn the_samples() {
    let own = on_samples("check . --date 2026_03_14").exited_with(1);
    let targeted = on_samples("check . --date 2026_03_14 --targets targets.toml").exited_with(0);
    insta::assert_snapshot!(own.stderr + &own.stdout + &targeted.stdout);
}

#[test]
fn an_improvement_fails_unless_it_is_allowed() {
    let folder = Folder::new();
    folder.write("a.csv", shard("net", "200"));
    folder.run("check a.csv").exited_with(1);
    folder.run("check a.csv --allow-improvement").exited_with(0);
}

#[test]
fn a_stale_shard_does_not_stand_in_for_a_model_that_crashed() {
    let folder = Folder::new();
    folder.write(
        "device_perf_crashed_s_2026_03_12.csv",
        shard("crashed", "100"),
    );
    folder.write("job/device_perf_net_s_2026_03_14.csv", shard("net", "100"));
    folder.write("targets.toml", "required = ['net', 'crashed']");
    for command in [
        "check . --targets targets.toml",
        "merge . -o out.csv",
        "record . --history db",
    ] {
        let run = folder.run(command).exited_with(2);
        assert!(
            run.stderr
                .contains("2026_03_12, 2026_03_14; choose with --date"),
            "{run:?}"
        );
    }
    let today = folder.run("check . --targets targets.toml --date 2026_03_14 --format json");
    assert_eq!(
        column(&today.exited_with(1).json()["results"], "status"),
        ["missing", "pass"]
    );
}

#[test]
fn a_job_that_left_no_shard_does_not_pass_beside_one_that_did() {
    let folder = Folder::new();
    folder.write("good/device_perf_net_s_2026_03_14.csv", shard("net", "100"));
    folder.write("crashed/log.txt", "");
    let run = folder.run("check good crashed").exited_with(2);
    assert!(
        run.stderr
            .contains("crashed: expected results in this folder"),
        "{run:?}"
    );
}

#[test]
fn a_capture_with_no_time_is_no_improvement() {
    let folder = Folder::new();
    let profile = "OP CODE,DEVICE FW DURATION [ns],DEVICE BRISC KERNEL DURATION [ns],DEVICE KERNEL DURATION [ns]\nAdd,,,";
    let report = "Model,Setting,Batch,Inference Time (sec)\nnet,,1,";
    for start in [profile, report] {
        folder.write("old.csv", format!("{start}5"));
        folder.write("new.csv", format!("{start}0"));
        let run = folder
            .run("diff old.csv new.csv --format json")
            .exited_with(2);
        assert!(run.stdout.contains(r#""invalid""#), "{run:?}");
    }
}

#[test]
fn reports_joined_with_cat_are_read_whole() {
    let folder = Folder::new();
    folder.write("a.csv", shard("a", "100"));
    folder.write("b.csv", shard("b", "1"));
    let [a, b] = ["a", "b"].map(|name| {
        folder
            .run(&format!("merge {name}.csv -o - --commit {name}"))
            .exited_with(0)
            .stdout
    });
    folder.write("joined.csv", a.clone() + &b + &a);
    let run = folder
        .run("check joined.csv ./joined.csv --format json")
        .exited_with(1);
    assert_eq!(column(&run.json()["results"], "model"), ["b", "a", "a"]);
    assert_eq!(
        run.json()["duplicates"][0]["places"],
        serde_json::json!(["joined.csv:4", "joined.csv:12"])
    );
    assert!(run.stderr.contains("several commits: a, b"), "{run:?}");
}

#[test]
fn a_shard_in_another_encoding_is_named_and_hides_nothing() {
    let folder = Folder::new();
    let latin: Vec<u8> = shard("café", "100").chars().map(|c| c as u8).collect();
    folder.write("perf_cafe_s_2026_03_14.csv", latin);
    folder.write("perf_slow_s_2026_03_14.csv", shard("slow", "1"));
    folder.write("perf_notes.csv", "day,note\n");
    let run = folder.run("check . --format json").exited_with(2);
    assert_eq!(
        column(&run.json()["results"], "status"),
        ["invalid", "regression"]
    );
    assert!(
        run.stderr.contains("expected UTF-8") && run.stderr.contains("passed over"),
        "{run:?}"
    );
    let run = folder
        .run("check . --format json --encoding windows-1252")
        .exited_with(1);
    assert_eq!(column(&run.json()["results"], "model"), ["slow", "café"]);
}

#[test]
fn a_merge_neither_overwrites_a_shard_nor_writes_an_empty_report() {
    let folder = Folder::new();
    folder.run("merge . -o out.csv").exited_with(2);
    assert!(!folder.path("out.csv").exists());
    folder.write("perf_a_s_2026_03_14.csv", shard("a", "100"));
    folder
        .run("merge . -o perf_a_s_2026_03_14.csv")
        .exited_with(2);
    assert_eq!(folder.read("perf_a_s_2026_03_14.csv"), shard("a", "100"));
}

#[test]
fn two_reports_are_compared() {
    let folder = Folder::new();
    let report = |rates: &[(&str, &str)]| {
        rates
            .iter()
            .map(|(model, rate)| shard(model, rate) + "\n")
            .collect::<String>()
    };
    folder.write(
        "old.csv",
        report(&[
            ("same", "100"),
            ("slow", "100"),
            ("slower", "100"),
            ("gone", "1"),
        ]),
    );
    folder.write(
        "new.csv",
        report(&[
            ("same", "100"),
            ("slow", "95"),
            ("slower", "50"),
            ("new", "1"),
        ]),
    );
    insta::assert_snapshot!(folder.run("diff old.csv new.csv").exited_with(1).stdout);
    folder.run("diff old.csv old.csv").exited_with(0);
}

#[test]
fn benchmark_times_are_compared_in_one_unit_and_without_aggregates() {
    let folder = Folder::new();
    let file = |time: f64, unit: &str| {
        serde_json::json!({ "benchmarks": [
            { "name": "f", "run_name": "f", "real_time": time, "time_unit": unit },
            { "name": "f_cv", "run_name": "f", "aggregate_name": "cv", "real_time": 0.1, "time_unit": unit },
        ]})
    };
    folder.write("old.json", file(2.0, "ms").to_string());
    folder.write("new.json", file(3000.0, "us").to_string());
    let run = folder
        .run("diff old.json new.json --format json")
        .exited_with(1);
    assert_eq!(run.json()["results"][0]["change"], 0.5);
}

mod with_data {
    use crate::{Folder, column, data};

    #[test]
    #[ignore = "needs the data folder"]
    fn two_noisy_runs_of_one_module_show_no_change() {
        let [old, new] = [1, 2].map(|run| data(&format!("formats/iree_repetitions_run{run}.json")));
        let results = &Folder::new()
            .run_args(&["diff", &old, &new, "--format", "json"])
            .exited_with(0)
            .json()["results"];
        assert_eq!(column(results, "status"), ["pass", "pass"]);
        for (result, (u, p)) in results
            .as_array()
            .unwrap()
            .iter()
            .zip([(59.0, 0.5288), (45.0, 0.7394)])
        {
            assert_eq!(result["u"], u);
            assert!((result["p_value"].as_f64().unwrap() - p).abs() < 1e-4);
        }
    }
}

#[test]
fn a_misnamed_shard_keeps_its_folder_from_passing() {
    let folder = Folder::new();
    folder.write("perf_a_s_2026_03_14.csv", shard("a", "100"));
    folder.run("merge . -o perf_report.csv").exited_with(0);
    folder.run("check .").exited_with(0);
    folder.write("perf_slow_s_14_03_2026.csv", shard("slow", "1"));
    let run = folder.run("check .").exited_with(2);
    assert!(
        run.stderr.contains("error: perf_slow_s_14_03_2026.csv"),
        "{run:?}"
    );
}
