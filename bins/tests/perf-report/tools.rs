//! The output of other tools, composed and real.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use test_support::{Numbers, Run, convolutions};

use crate::{Folder, column, command, samples, shard};

fn sample(path: &str) -> PathBuf {
    samples().with_file_name(path)
}

/// Runs `program` in `folder`, and gives what it prints.
fn make(folder: &Folder, program: impl AsRef<Path>, words: &str, last: &Path) -> String {
    let mut command = Command::new(program.as_ref());
    command.args(words.split(' ')).arg(last);
    let output = command.current_dir(folder.path("")).output().unwrap();
    Run::from(output).exited_with(0).stdout
}

/// Every figure that the tool finds at `path`.
fn figures(folder: &Folder, path: &str) -> Vec<Value> {
    let diff = folder.run_args(&["diff", path, path, "--all", "--format", "json"]);
    let results = diff.exited_with(0).json()["results"].take();
    serde_json::from_value(results).unwrap()
}

fn value(figures: &[Value], metric: &str, unit: &str) -> f64 {
    let figure = figures.iter().find(|it| it["metric"] == metric).unwrap();
    assert_eq!(figure["unit"], unit);
    figure["new"].as_f64().unwrap()
}

fn criterion(folder: &Folder, baseline: &str, ns: f64) {
    let bounds = json!({"lower_bound": ns, "upper_bound": ns});
    let mean = json!({"point_estimate": ns, "confidence_interval": bounds});
    let estimates = json!({"mean": mean, "median_abs_dev": mean});
    let path = |file| format!("criterion/group/f_x/{baseline}/{file}.json");
    folder.write(&path("estimates"), estimates.to_string());
    folder.write(&path("benchmark"), r#"{"full_id": "group/f:x"}"#);
}

#[test]
fn the_guides_targets_pass_on_the_samples() {
    let folder = sample("perf-report-tools");
    let args = [
        "check",
        ".",
        "--targets",
        "targets.toml",
        "--format",
        "json",
    ];
    let run = Run::from(command(&folder, &args).output().unwrap());
    assert_eq!(run.exited_with(0).json()["counts"]["pass"], 6);
}

#[test]
fn units_and_directions_come_back_from_the_store() {
    let folder = Folder::new();
    let text = fs::read_to_string(sample("perf-report-tools/iree.json")).unwrap();
    for commit in 0..8 {
        let slower = text.replace("0.2,", "0.4,").replace("5000.0", "2500.0");
        folder.write("run/out.json", if commit < 4 { &text } else { &slower });
        if commit == 4 {
            folder.run("check run --history db").exited_with(1);
        }
        let record = format!("record run --history db --commit c{commit}");
        folder.run(&record).exited_with(0);
    }
    let changes = folder.run("changes db --format json").exited_with(0).json();
    let series = &changes["series"];
    assert_eq!(column(series, "unit"), ["ns", "ns", "items/s"]);
    assert_eq!(column(series, "direction"), ["lower", "lower", "higher"]);
    for moved in [0, 2] {
        assert_eq!(column(&series[moved]["changes"], "status"), ["regression"]);
        assert_eq!(column(&series[moved]["changes"], "commit"), ["c4"]);
    }
}

#[test]
fn of_criterions_baselines_only_the_new_or_the_named_one_is_read() {
    let folder = Folder::new();
    for (baseline, ns) in [("new", 30.0), ("base", 20.0), ("main", 10.0)] {
        criterion(&folder, baseline, ns);
    }
    for (path, ns) in [
        (".", 30.0),
        ("criterion/group", 30.0),
        ("criterion/group/f_x/base", 20.0),
        ("criterion/group/f_x/main/estimates.json", 10.0),
    ] {
        let figures = figures(&folder, path);
        assert_eq!(value(&figures, "time", "ns"), ns, "{path}");
        assert_eq!(figures[0]["model"], "group/f:x");
        assert_eq!(figures[0]["new_samples"], 1);
    }
}

#[test]
fn a_failed_case_is_left_out_of_the_store_and_fails_the_gate() {
    let folder = Folder::new();
    let text = fs::read_to_string(sample("perf-report-tools/operators.csv")).unwrap();
    folder.write("ops.csv", text.replace("torch.cat,PASS", "torch.cat,FAIL"));
    let record = folder.run("record ops.csv --history db --commit c");
    assert_eq!(record.stdout, "3 values added, 0 already there\n");
    assert!(
        record
            .stderr
            .contains("ops.csv:3: cat_list torch.cat: expected a case that passed")
    );
    folder.run("propose --history db -o t.toml").exited_with(0);
    folder.run("check ops.csv --targets t.toml").exited_with(2);

    folder.write("ops.csv", text.replace("PASS", "FAIL"));
    folder.run("record ops.csv --history new").exited_with(2);
    assert!(!folder.path("new").exists());
}

#[test]
fn files_that_are_no_results_change_no_verdict_and_a_doubt_is_named() {
    let folder = Folder::new();
    folder.write("perf_a_s_2026_03_14.csv", shard("a", "100"));
    let alone = folder.run("check .").exited_with(0).stdout;
    folder.write("package.json", r#"{"name": "x"}"#);
    folder.write("labels.csv", "id,label\n1,cat\n");
    let doubtful = [
        ("config.json", r#"{"context": 1, "benchmarks": ["a"]}"#),
        ("stats.json", r#"{"median_abs_dev": 3}"#),
        ("plan.csv", "network,accelerator_configuration\na,b\n"),
        ("status.csv", "testcase_name,precision_status\na,PASS\n"),
        ("train.log", "step time: [1 min 2 min 3 min]\n"),
        ("empty.json", ""),
        ("cut.json", r#"{"schema_version": 1, "model": "#),
    ];
    for (name, text) in doubtful {
        folder.write(name, text);
    }
    let run = folder.run("check .").exited_with(0);
    assert_eq!(run.stdout, alone);
    assert_eq!(run.stderr.matches("passed over").count(), doubtful.len());
}

#[test]
fn a_tools_file_that_is_cut_short_is_invalid_in_a_folder_too() {
    for (name, text) in [
        ("out.json", r#"{"context": {"mhz_per_cpu": 2000, "#),
        ("criterion/group/f_x/new/estimates.json", r#"{"mean": {"#),
        ("bench.log", "Benchmarking f: Warming up for 3.0000 s\n"),
    ] {
        let folder = Folder::new();
        folder.write("perf_a_s_2026_03_14.csv", shard("a", "100"));
        criterion(&folder, "new", 30.0);
        folder.write(name, text);
        let run = folder.run("check .").exited_with(2);
        assert!(run.stderr.contains(&format!("error: {name}:1: ")), "{name}");
    }
}

#[test]
fn merge_takes_only_shards_and_reports() {
    let folder = Folder::new();
    folder.write("perf_a_s_2026_03_14.csv", shard("a", "100"));
    fs::copy(sample("perf-report-tools/iree.json"), folder.path("b.json")).unwrap();
    assert!(
        !folder
            .run("merge . -o -")
            .exited_with(0)
            .stdout
            .contains("BM_")
    );
    let refused = folder.run("merge b.json -o -").exited_with(2);
    assert!(refused.stderr.contains("found Google Benchmark's JSON"));
}

#[test]
fn conv_costs_estimates_are_read_and_two_setups_compared() {
    let folder = Folder::new();
    for macs in [32, 256] {
        let words = format!("model --accelerator-config ethos-u55-{macs} --format json");
        let model = sample("conv-cost/classifier.tflite");
        let text = make(&folder, env!("CARGO_BIN_EXE_conv-cost"), &words, &model);
        let (path, estimate) = (macs.to_string(), text.parse::<Value>().unwrap());
        folder.write(&path, text);
        let figures = figures(&folder, &path);
        assert_eq!(figures[0]["model"], "classifier");
        for (field, unit) in [("total_cycles", "cycles"), ("sram_bytes", "bytes")] {
            assert_eq!(Some(value(&figures, field, unit)), estimate[field].as_f64());
        }
    }
    let diff = folder.run("diff 256 32").exited_with(1);
    assert!(
        diff.stderr
            .contains("comparing \"classifier ethos-u55-256/")
    );
}

#[test]
#[ignore = "needs Vela"]
fn both_of_velas_cores_are_read_as_they_print() {
    for core in ["regor", "legacy-core"] {
        let folder = Folder::new();
        let words = format!(
            "--accelerator-config ethos-u55-128 --verbose-performance --verbose-cycle-estimate \
             --debug-force-{core}"
        );
        let printed = make(
            &folder,
            "vela",
            &words,
            &sample("conv-cost/classifier.tflite"),
        );
        let figures = figures(&folder, "output");
        for (label, metric, unit, rounding) in [
            ("Total SRAM used", "sram_memory_used", "KiB", 0.005),
            ("Total cycles", "cycles_total", "cycles", 1.0),
        ] {
            let (_, rest) = printed.split_once(label).unwrap();
            let expected: f64 = rest.split_whitespace().next().unwrap().parse().unwrap();
            assert!((value(&figures, metric, unit) - expected).abs() <= rounding);
        }
    }
}

/// Vela's summary with these cycles, and the count that `npu-config compile` adds.
fn summary(cycles: u32, on_cpu: u32) -> String {
    format!(
        "network,accelerator_configuration,system_config,memory_mode,cycles_total,operators_on_cpu\n\
         net,Ethos_U55_128,Board,Shared_Sram,{cycles},{on_cpu}\n"
    )
}

#[test]
fn one_more_operator_on_the_cpu_is_a_regression_whatever_the_cycles_do() {
    for before in [0, 200] {
        let folder = Folder::new();
        folder.write("old.csv", summary(9000, before));
        folder.write("new.csv", summary(900, before + 1));
        folder.write("faster.csv", summary(900, before));
        for commit in ["a", "b", "c"] {
            let line = format!("record old.csv --history h.db --branch main --commit {commit}");
            folder.run(&line).exited_with(0);
        }
        folder.write(
            "t.toml",
            folder.run("propose --history h.db --branch main").stdout,
        );
        for gate in [
            "diff old.csv",
            "check --history h.db --branch main --allow-improvement",
            "check --targets t.toml --allow-improvement",
        ] {
            folder.run(&format!("{gate} faster.csv")).exited_with(0);
            let text = folder.run(&format!("{gate} new.csv")).exited_with(1).stdout;
            let is_blamed =
                |it: &str| it.starts_with("regression") && it.contains("operators_on_cpu");
            assert!(text.lines().any(is_blamed), "{text}");
        }
    }
}

#[test]
fn cycles_do_not_pass_while_operators_on_the_cpu_have_no_target() {
    let folder = Folder::new();
    let target = |metric, value| {
        format!("[[target]]\nmodel = 'net'\nmetric = '{metric}'\nvalue = {value}\n")
    };
    let cycles = target("cycles_total", 9000);
    let both = cycles.clone() + &target("operators_on_cpu", 1);
    for (targets, on_cpu, code) in [(&cycles, 0, 0), (&cycles, 1, 2), (&both, 1, 0)] {
        folder.write("t.toml", targets);
        folder.write("new.csv", summary(9000, on_cpu));
        folder
            .run("check new.csv --targets t.toml")
            .exited_with(code);
    }
}

#[test]
#[ignore = "needs Vela"]
fn what_velas_own_summary_lacks_is_read_from_the_model_beside_it() {
    let folder = Folder::new();
    for (name, numbers) in [
        ("old", Numbers::Int8),
        ("new", Numbers::Int8WithFloatOutput),
    ] {
        folder.write("net.tflite", convolutions(numbers));
        make(
            &folder,
            "vela",
            &format!("--output-dir {name}"),
            Path::new("net.tflite"),
        );
    }
    let counts =
        ["old", "new"].map(|it| value(&figures(&folder, it), "operators_on_cpu", "operators"));
    assert_eq!(counts, [0.0, 1.0]);
    let new = figures(&folder, "new");
    let file = fs::metadata(folder.path("new/net_vela.tflite")).unwrap();
    assert_eq!(value(&new, "file_bytes", "bytes"), file.len() as f64);
    assert!(value(&new, "arena_bytes", "bytes") > 1024.0 * value(&new, "sram_memory_used", "KiB"));
}

#[test]
#[ignore = "needs IREE"]
fn irees_repetitions_give_its_own_median_and_its_errors_are_invalid() {
    let folder = Folder::new();
    let module = "func.func @abs(%a: tensor<4xf32>) -> tensor<4xf32> {
        %r = math.absf %a : tensor<4xf32>
        return %r : tensor<4xf32> }";
    folder.write("abs.mlir", module);
    let words = "--iree-hal-target-device=local --iree-hal-local-target-device-backends=vmvx -o m";
    make(&folder, "iree-compile", words, Path::new("abs.mlir"));
    let benchmark = |input: &str| {
        let words = "--module=m --device=local-sync --function=abs --benchmark_min_time=5x \
                     --benchmark_repetitions=4 --benchmark_format=json --time_unit=us";
        let mut command = Command::new("iree-benchmark-module");
        let command = command.args(words.split(' ')).arg(input);
        let json = command
            .current_dir(folder.path(""))
            .output()
            .unwrap()
            .stdout;
        folder.write("out", &json);
        serde_json::from_slice::<Value>(&json).unwrap()
    };
    let median = &benchmark("--input=4xf32=1")["benchmarks"][5];
    assert_eq!(median["aggregate_name"], "median");
    let figures = figures(&folder, "out");
    for (metric, unit, scale) in [
        ("real_time", "ns", 1e3),
        ("items_per_second", "items/s", 1.0),
    ] {
        let ratio = value(&figures, metric, unit) / median[metric].as_f64().unwrap();
        assert!((ratio / scale - 1.0).abs() < 1e-9, "{metric}");
    }
    benchmark("--input=5xf32=1");
    assert!(
        folder
            .run("check out")
            .exited_with(2)
            .stderr
            .contains("shape dimension")
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn op_tests_times_are_those_of_its_json() {
    let folder = Folder::new();
    let words = "e2e --backend cpu --format json -o results.csv -i";
    let cases = sample("op-test/cases.csv");
    let printed = make(&folder, env!("CARGO_BIN_EXE_op-test"), words, &cases);
    let figures = figures(&folder, "results.csv");
    let report: Value = printed.parse().unwrap();
    assert!(report["cases"][0].is_object());
    for case in report["cases"].as_array().unwrap() {
        let own = figures
            .iter()
            .filter(|it| it["model"] == case["testcase_name"]);
        let found = value(&Vec::from_iter(own.cloned()), "eager_cpu_perf_us", "us");
        let expected = case["legs"][0]["timing"]["cpu_us"].as_f64().unwrap();
        assert!((found - expected).abs() < 0.001);
    }
}
