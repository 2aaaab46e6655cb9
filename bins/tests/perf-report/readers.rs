//! What teams already have: other harnesses' JSON, a `data.js`, and the logs of boards.

use serde_json::{Value, json};

use crate::{Folder, samples};

/// The results of `words`, which exit with `code`, as `STATUS MODEL SETTING: METRIC OLD NEW`.
fn compared(folder: &Folder, words: &str, code: i32) -> Vec<String> {
    let diff = folder.run(&format!("diff {words} --format json"));
    let line = |it: &Value| {
        let [status, model, setting, metric] =
            ["status", "model", "setting", "metric"].map(|key| it[key].as_str().unwrap());
        format!(
            "{status} {model} {setting}: {metric} {} {}",
            it["old"], it["new"]
        )
    };
    let json = diff.exited_with(code).json();
    json["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

fn kit_log(active: u32) -> String {
    format!(
        "INFO - Profile for Inference:\r\nINFO - NPU AXI0_RD_DATA_BEAT_RECEIVED beats: 70\r\n\
         INFO - NPU ACTIVE cycles: {active}\r\nINFO - NPU IDLE cycles: 5\r\nINFO - NPU TOTAL cycles: {}\r\n",
        active + 5
    )
}

/// A file of each kind, in which the cost is `n` and a rate falls as that rises.
fn files(n: u32) -> [(&'static str, String); 8] {
    let stats = json!({"median": n, "mean": 1, "iqr": 0.1, "rounds": 9});
    [
        ("py.json", json!({"machine_info": {}, "benchmarks": [{"fullname": "t.py::a", "stats": stats}]}).to_string()),
        ("hf.json", json!({"results": [{"command": "ls", "mean": 1, "median": n, "times": [n], "exit_codes": [0]}]}).to_string()),
        ("bmf.json", json!({"context": {"Latency": {"value": n, "lower_value": 0, "upper_value": 99}}}).to_string()),
        ("gab.json", json!([{"name": "get", "unit": "ops/ms", "value": 200 / n}]).to_string()),
        ("cargo.txt", format!("test a ... bench: {n} cycles/iter (+/- 1)\ntest b ... bench: {n} us/iter (+/- 1)\nc time: [{n} cycles {n} cycles 0.0{n} Kcycles]")),
        ("dev.csv", format!("DEVICE ID,OP NAME,DEVICE FW DURATION [ns],DEVICE KERNEL DURATION [ns],DEVICE BRISC KERNEL DURATION [ns]\n3,,1,{n},1\n")),
        ("kws.log", format!("[09:00:01] INFO - NPU ACTIVE: {n} cycles\n[09:00:01] INFO - NPU TOTAL: {n} cycles\n")),
        ("et.log", format!("I [executorch:m.cpp:1] NPU Inferences : 2\nI [executorch:m.cpp:2] ethosu_pmu_cycle_cntr : {} ({n}.00 per inference)\n", 2 * n)),
    ]
}

#[test]
fn each_kind_is_found_in_a_folder_and_a_slower_run_fails() {
    let folder = Folder::new();
    for (run, n) in [("old", 10), ("new", 20)] {
        for (name, text) in files(n) {
            folder.write(&format!("{run}/{name}"), text);
        }
    }
    let mut found = compared(&folder, "old new", 1);
    found.sort();
    let expected = [
        "pass dev : untimed_ops 0.0 0.0",
        "regression a : value (cycles/iter) 10.0 20.0",
        "regression b : time 10000.0 20000.0",
        "regression c : value (cycles) 10.0 20.0",
        "regression context : latency 10.0 20.0",
        "regression dev : kernel_ns 10.0 20.0",
        "regression et : npu_total_cycles 10.0 20.0",
        "regression get : value (ops/ms) 20.0 10.0",
        "regression kws : npu_active_cycles 10.0 20.0",
        "regression kws : npu_total_cycles 10.0 20.0",
        "regression ls : median 10.0 20.0",
        "regression t.py::a : median 10.0 20.0",
    ];
    assert_eq!(found, expected);
    for commit in 0..3 {
        folder
            .run(&format!("record old --history db --commit c{commit}"))
            .exited_with(0);
    }
    folder.run("check old --history db").exited_with(0);
    let slower = folder.run("check new --history db --format json");
    assert_eq!(slower.exited_with(1).json()["counts"]["regression"], 11);
    assert_eq!(
        folder.run("ops new/dev.csv --format json").json()["kernel_ns"],
        20.0
    );
}

#[test]
fn what_failed_or_is_of_no_known_kind_is_refused() {
    let folder = Folder::new();
    let crashed = files(1)[1].1.replace("[0]", "[0, 139]");
    let log = kit_log(900);
    for (text, cause) in [
        (&*crashed, "exit code 139"),
        (&log[..log.len() - 3], "cut short"),
        (
            &format!("{log}ERROR - Invoke failed.\n"),
            "f:6: expected an inference that ran",
        ),
        ("test a ... bench: 1,5 ns/iter", "a number and its unit"),
        (
            r#"{"a": {"b": {"value": null}}}"#,
            "f:1: expected Bencher's JSON",
        ),
        ("some notes", "hyperfine's JSON, Bencher's JSON"),
        (r#"{"some": "notes"}"#, "the serial log of an Ethos-U board"),
    ] {
        folder.write("f", text);
        let run = folder.run("check f").exited_with(2);
        assert!(run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn a_size_has_no_direction_in_a_file_of_rates_unless_the_file_s_name_gives_one() {
    let folder = Folder::new();
    for (name, code) in [("out", 1), ("customBiggerIsBetter", 0)] {
        for (side, size) in [("a", 1), ("b", 2)] {
            let rate = json!({"name": "get", "unit": "req/s", "value": 1});
            let free = json!({"name": "free", "unit": "MB", "value": size});
            folder.write(&format!("{side}/{name}"), json!([rate, free]).to_string());
        }
        folder
            .run(&format!("diff a/{name} b/{name}"))
            .exited_with(code);
        folder
            .run(&format!("diff b/{name} a/{name}"))
            .exited_with(1);
    }
}

#[test]
fn an_estimate_is_compared_with_each_profile_of_a_log() {
    let folder = Folder::new();
    folder.write("uart.log", kit_log(100_000) + &kit_log(200_000));
    let tools = samples().with_file_name("perf-report-tools");
    let estimate = std::fs::read_to_string(tools.join("estimate.json")).unwrap();
    let mut estimate: Value = serde_json::from_str(&estimate).unwrap();
    estimate["total_cycles"] = json!(100_000);
    folder.write("estimate.json", estimate.to_string());
    let vela = "experiment,network,accelerator_configuration,system_config,memory_mode,cycles_total\n\
        default,net,Ethos_U55_128,Fast,Shared_Sram,100000\n";
    folder.write("vela.csv", vela);
    let expected = [
        "regression uart profile 2: npu_total_cycles 100000.0 200005.0",
        "regression uart profile 2: npu_active_cycles 100000.0 200000.0",
        "pass uart : npu_total_cycles 100000.0 100005.0",
        "pass uart : npu_active_cycles 100000.0 100000.0",
    ];
    for estimate in ["estimate.json", "vela.csv"] {
        assert_eq!(
            compared(&folder, &format!("{estimate} uart.log"), 1),
            expected
        );
        assert_eq!(
            compared(&folder, &format!("uart.log {estimate}"), 0).len(),
            4
        );
    }
    folder.write("again.log", kit_log(100_000) + &kit_log(200_000));
    assert_eq!(compared(&folder, "uart.log again.log", 0).len(), 6);
}

#[test]
fn a_data_js_is_a_history_that_a_store_takes_over() {
    let folder = Folder::new();
    let run = |at: i64| {
        let (value, unit) = if at < 5 {
            (900.0, "ns/iter")
        } else {
            (1.5, "us/iter")
        };
        let benches = [json!({"name": "fib", "value": value, "unit": unit})];
        json!({"commit": {"id": format!("c{at}")}, "date": at * 86_400_000, "tool": "cargo", "benches": benches})
    };
    let data = json!({"entries": {"Suite": Vec::from_iter((0..10).rev().map(run))}});
    folder.write("run/data.js", format!("window.BENCHMARK_DATA = {data};\n"));
    let record = |words: &str| {
        folder
            .run(&format!("record {words} --history db --format json"))
            .exited_with(0)
            .json()
    };
    assert_eq!(record("run --commit mine")["added"], 10);
    assert_eq!(record("run/data.js")["added"], 0);
    for source in ["run/data.js", "db"] {
        let changes = folder
            .run(&format!("changes {source} --format json"))
            .exited_with(0)
            .json();
        let change = &changes["series"][0]["changes"][0];
        assert_eq!([&change["commit"], &change["status"]], ["c5", "regression"]);
        assert_eq!(change["after"], 1500.0);
    }
    assert!(
        folder
            .run("html run/data.js")
            .exited_with(0)
            .stdout
            .contains("fib")
    );
    folder.run("check run --history db").exited_with(1);
    // Beside a new run, its old results neither fail that nor stand in for it.
    for (name, code) in [("fib", 0), ("other", 2)] {
        folder.write(
            "run/out.txt",
            format!("test {name} ... bench: 900 ns/iter (+/- 1)"),
        );
        folder.run("check run --history db").exited_with(code);
    }
}

#[test]
fn a_stored_series_carries_on_in_another_unit() {
    let folder = Folder::new();
    let write = |column, value| {
        folder.write(
            "r.csv",
            format!("Model,Setting,Batch,Latency ({column})\nm,s,1,{value}"),
        )
    };
    for commit in 0..8 {
        match commit {
            0..4 => write("ms", 2),
            4 => write("ms", 3),
            _ => write("us", 3000),
        }
        folder
            .run(&format!("record r.csv --history db --commit c{commit}"))
            .exited_with(0);
    }
    let changes = folder.run("changes db --format json").json();
    assert_eq!(changes["series"].as_array().unwrap().len(), 1);
    assert_eq!(changes["series"][0]["changes"][0]["before"], 2000.0);
    folder.run("check r.csv --history db").exited_with(1);
    folder.run("accept --history db m").exited_with(0);
    folder.run("check r.csv --history db").exited_with(0);
}

mod with_data {
    use super::*;
    use crate::data;

    #[test]
    #[ignore = "needs the data folder"]
    fn the_real_files_give_the_figures_that_they_hold() {
        let folder = Folder::new();
        for (file, expected) in [
            (
                "pytest_benchmark.json",
                "bench.py::test_fib_10 : median 0.0000223",
            ),
            ("hyperfine.json", "sleep 0.1 : median 0.10652535172"),
            (
                "bencher_bmf_latency.json",
                "tests::benchmark_b : latency 3443",
            ),
            (
                "customBiggerIsBetter_output.json",
                "Throughput : value (req/s) 70",
            ),
            (
                "customSmallerIsBetter_output.json",
                "CPU Load : value (Percent) 50",
            ),
            ("cargo_bench_units.txt", "download : value (MS/s) 9001"),
            ("data.js", "ScanOnly : value (QPS) 2146100"),
            ("mlek_vww.log", "npu_total_cycles 717708"),
            ("mlek_asr_newer.log", "npu_active_cycles 206205334"),
            (
                "mlek_kws_asr_two_profiles.log",
                "profile 2: npu_total_cycles 30164672",
            ),
            (
                "executorch_arm_perf_monitor.log",
                "npu_total_cycles 5920305",
            ),
            (
                "executorch_arm_perf_monitor.log",
                "ext0_rd_data_beat_received 359921",
            ),
        ] {
            folder.write(
                file,
                std::fs::read(data(&format!("formats/{file}"))).unwrap(),
            );
            let found = compared(&folder, &format!("{file} {file}"), 0);
            assert!(found.iter().any(|it| it.contains(expected)), "{found:?}");
        }
        assert_eq!(
            folder
                .run("record data.js --history db --format json")
                .json()["added"],
            237
        );
    }

    #[test]
    #[ignore = "needs the data folder"]
    fn the_files_that_were_misread_get_the_right_verdict() {
        let folder = test_support::data("verdicts/perf-report");
        for (words, code, says) in [
            (
                "diff rate_per_ms_old.csv rate_per_ms_new.csv",
                1,
                "1 regression",
            ),
            ("diff lost_old.csv lost_new.csv", 2, "`Softmax`"),
            ("diff trace_2_replays.csv trace_3_replays.csv", 0, "+0.0%"),
            (
                "diff overlap_old.csv overlap_serialised.csv",
                1,
                "200000 ns, +100.0%",
            ),
            ("changes history_throughput.csv", 0, "regression"),
            ("changes history_units.csv", 0, "regression"),
            ("changes history_newest_first.csv", 0, "regression"),
            ("check shard_thousands_points.csv", 2, "thousands"),
            ("changes history_thousands_points.csv", 2, "thousands"),
            ("check shard_semicolon_decimal_comma.csv", 0, "0.0037"),
            (
                "changes history_semicolon_decimal_comma.csv",
                0,
                "of 1 series",
            ),
            ("diff bigo.json bigo.json", 0, "2 pass"),
            ("ops cpp_device_perf_report.csv", 0, "kernel 3000 ns"),
        ] {
            let mut command = crate::command(&folder, &Vec::from_iter(words.split(' ')));
            let run = test_support::Run::from(command.output().unwrap()).exited_with(code);
            assert!(
                run.stdout.contains(says) || run.stderr.contains(says),
                "{words}: {run:?}"
            );
        }
    }
}
