//! The output of other tools.

use perf_report::{
    Baseline, Comparison, Direction, Gate, History, Intake, Key, Measurement, Metric, Outcome, Row,
    Run, Samples, Series, Status, Targets, Tool,
};

use crate::{run_of, statuses};

const CASES: &str = "testcase_name,api_name,precision_status,eager_precision,eager_device_perf_us,\
    eager_cpu_perf_us,graph_cst_precision,graph_cst_cpu_perf_us,fail_reason,result_version\n";
const SUMMARY: &str = "experiment,network,accelerator_configuration,system_config,memory_mode,\
    inferences_per_second,sram_memory_used,cycles_total\n\
    default,net,Ethos_U55_128,Fast,Shared_Sram,6200.5,21.671875,84604.5\n";
const ESTIMATE: &str = r#"{"schema_version": 1, "model": "net", "accelerator": "ethos-u55-128",
    "system_config": "Fast", "memory_mode": "Shared_Sram", "total_cycles": 900, "latency_s": 0.5,
    "sram_bytes": 64, "peak_layer": 0, "flash_bytes": 32,
    "layers": [{"on_cpu": null}, {"on_cpu": "it is in float"}]}"#;

fn run(text: &str) -> Run {
    run_of(&[("file", text)])
}

/// Each value of `run`, which must have no fault, as `KEY: METRIC VALUE UNIT DIRECTION`.
fn values(run: &Run) -> Vec<String> {
    assert_eq!(run.faults(), []);
    let of_row = |row: &Row| -> Vec<_> {
        let line = |it: &Measurement| {
            let (key, metric, unit) = (row.key(), it.metric(), it.metric().unit());
            let way = metric.direction().map_or("?".into(), |way| way.to_string());
            format!("{key}: {metric} {} {unit} {way}", it.value())
        };
        row.measurements().iter().map(line).collect()
    };
    run.rows().flat_map(|(row, _)| of_row(row)).collect()
}

fn fault(text: &str) -> String {
    run(text).faults()[0].to_string()
}

fn check(run: &Run, targets: &str) -> Vec<Status> {
    let mut gate = Gate::default();
    gate.targets = format!("target = [{targets}]").parse().unwrap();
    statuses(&gate.check(run))
}

fn diff(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| Samples::from(&run(text)));
    let diff = Comparison::default().samples(&old, &new);
    let lines = diff.differences.iter();
    lines
        .map(|it| format!("{} {}", it.status, it.metric))
        .collect()
}

fn benchmarks(entries: &[&str]) -> String {
    let entries = entries.join("}, {\"name\": \"b\", ");
    format!("{{\"context\": {{}},\n\"benchmarks\": [{{\"name\": \"b\", {entries}}}]}}")
}

fn estimates(slope: Option<f64>) -> String {
    let statistic = |value: f64| {
        let bounds = serde_json::json!({"lower_bound": value - 1.0, "upper_bound": value + 1.0});
        serde_json::json!({"point_estimate": value, "confidence_interval": bounds})
    };
    let (mean, slope) = (statistic(40.0), slope.map(statistic));
    serde_json::json!({"mean": mean, "median_abs_dev": statistic(2.0), "slope": slope}).to_string()
}

#[test]
fn a_known_failure_is_no_fault() {
    let run = run(&format!(
        "{CASES}add,torch.add,XFAIL,50%,----,4.5,,,MISMATCH,1\n"
    ));
    assert_eq!(
        values(&run),
        ["add torch.add: eager_cpu_perf_us 4.5 us lower"]
    );
}

#[test]
fn a_case_gives_only_the_times_that_were_taken() {
    let rows = "add,torch.add,PASS,100%,----,4.500,,,,1\n'=cat,torch.cat,SKIP,,,,,,,1\n";
    let run = run(&format!("{CASES}{rows}"));
    assert_eq!(
        values(&run),
        ["add torch.add: eager_cpu_perf_us 4.5 us lower"]
    );
    assert_eq!(
        check(
            &run,
            r#"{model = "add", metric = "eager_cpu_perf_us", value = 4}"#
        ),
        [Status::Regression, Status::Unchecked]
    );
    assert_eq!(
        check(
            &run,
            r#"{model = "=cat", metric = "eager_cpu_perf_us", value = 4}"#
        )[0],
        Status::Missing
    );
}

#[test]
fn a_failed_case_passes_no_gate_however_fast() {
    let passed = format!("{CASES}add,torch.add,PASS,,,,100%,4.0,,1\n");
    let failed = format!("{CASES}add,torch.add,FAIL,,,,50%,4.0,\"const: MISMATCH\nmore\",1\n");
    let verdict = Gate::default().check(&run(&failed));
    assert_eq!(verdict.outcome(), Outcome::Undecided);
    assert_eq!(
        verdict.findings[0].to_string(),
        "expected a case that passed, found `FAIL`: const: MISMATCH"
    );
    assert_eq!(diff(&passed, &failed), ["invalid graph_cst_cpu_perf_us"]);
}

#[test]
fn a_summary_reads_the_same_however_it_was_saved() {
    let expected = [
        "cycles_total 84604.5 cycles lower",
        "sram_memory_used 21.671875 KiB lower",
        "inferences_per_second 6200.5 inferences/s higher",
    ]
    .map(|value| format!("net ethos-u55-128/Fast/Shared_Sram: {value}"));
    for text in [
        SUMMARY.to_owned(),
        format!("\u{feff}{}", SUMMARY.replace('\n', "\r\n")),
        format!("Tuesday\n\n{}\n;;;\n", SUMMARY.replace(',', ";")),
        SUMMARY.replace(',', "|"),
        SUMMARY.replace("cycles_total", "Cycles Total"),
    ] {
        assert_eq!(values(&run(&text)), expected, "{text}");
    }
    let joined = run(&SUMMARY.repeat(2));
    assert_eq!((values(&joined).len(), joined.duplicates().len()), (6, 1));
}

#[test]
fn a_summary_that_is_cut_within_its_cycles_is_no_improvement() {
    let text = "network,accelerator_configuration,system_config,memory_mode,core_clock,\
        inference_time,cycles_total\nnet,Ethos_U55_128,Fast,Shared_Sram,5e8,0.0002,100000";
    assert_eq!(run(text).faults(), []);
    assert_eq!(
        fault(&text[..text.len() - 1]),
        "file:2: expected 100000 cycles, found 10000 and no line end; is the file cut short?"
    );
}

#[test]
fn velas_layers_are_a_fault_only_without_a_summary() {
    let layers = "Original Operator,NNG Operator\nConv2D,Conv2D\n";
    assert!(fault(layers).ends_with("found its file of layers"));
    let both = run_of(&[("layers", layers), ("summary", SUMMARY)]);
    assert_eq!(values(&both), values(&run(SUMMARY)));
    assert_eq!(
        both.warnings(),
        ["passed over Vela's files of layers: layers"]
    );
}

#[test]
fn joined_benchmark_files_are_each_judged() {
    let [fast, slow] = [1, 9].map(|ns| benchmarks(&[&format!(r#""real_time": {ns}"#)]));
    let target = r#"{model = "b", metric = "real_time", value = 1}"#;
    let statuses = check(&run(&format!("{fast}{slow}{fast}")), target);
    assert_eq!(statuses, [Status::Regression, Status::Pass, Status::Pass]);
}

#[test]
fn a_model_that_never_reaches_the_npu_is_no_improvement() {
    for (text, cycles) in [(SUMMARY, "84604.5"), (ESTIMATE, "900")] {
        assert!(diff(text, &text.replace(cycles, "0"))[0].starts_with("invalid"));
    }
}

#[test]
fn an_estimate_counts_what_it_leaves_out() {
    let expected = [
        "total_cycles 900 cycles",
        "latency_s 0.5 s",
        "sram_bytes 64 bytes",
        "flash_bytes 32 bytes",
        "operators_on_cpu 1 operators",
    ]
    .map(|value| format!("net ethos-u55-128/Fast/Shared_Sram: {value} lower"));
    assert_eq!(values(&run(ESTIMATE)), expected);
}

#[test]
fn one_tools_metric_is_not_asked_of_another() {
    let shard = "Model, Setting, Batch, Inference Time (sec)\nnet, s, 1, 0.5";
    let run = run_of(&[("a", SUMMARY), ("b", ESTIMATE), ("c", shard)]);
    let targets = r#"{model = "net", metric = "cycles_total", value = 84604.5, margin = 0},
        {model = "net", metric = "total_cycles", value = 900},
        {model = "net", metric = "operators_on_cpu", value = 1},
        {model = "net", metric = "Inference Time (sec)", value = 0.5}"#;
    assert_eq!(check(&run, targets), [Status::Pass; 4]);
    assert_eq!(run.duplicates(), []);
}

#[test]
fn repetitions_count_as_their_median_in_one_unit() {
    let text = benchmarks(&[
        r#""real_time": 1, "time_unit": "ms", "items_per_second": 30, "misses": 0, "threads": 1"#,
        r#""real_time": 9000, "time_unit": "us", "items_per_second": 10, "label": "x""#,
        r#""real_time": 0.002, "time_unit": "s", "items_per_second": 20"#,
        r#""aggregate_name": "cv", "real_time": 0.5, "time_unit": "ms", "misses": NaN"#,
    ]);
    let expected = [
        "b: real_time 2000000 ns lower",
        "b: items_per_second 20 items/s higher",
        "b: misses 0  ?",
    ];
    assert_eq!(values(&run(&text)), expected);
    assert_eq!(values(&run(&format!("Running it\n{text}"))), expected);
    let target = r#"{model = "b", metric = "items_per_second", value = 25}"#;
    assert_eq!(check(&run(&text), target), [Status::Regression]);

    let aggregates = benchmarks(&[
        r#""aggregate_name": "mean", "real_time": 5"#,
        r#""aggregate_name": "median", "real_time": 4"#,
    ]);
    assert_eq!(values(&run(&aggregates)), ["b: real_time 4 ns lower"]);
}

#[test]
fn the_fit_of_a_complexity_is_no_benchmark() {
    let text = benchmarks(&[
        r#""run_name": "b/8", "real_time": 5, "rms": 1"#,
        r#""aggregate_name": "BigO", "real_coefficient": 2, "big_o": "N""#,
        r#""aggregate_name": "RMS", "rms": 0.1"#,
        r#""run_name": "old_BigO", "big_o": "N""#,
    ]);
    let target = r#"{model = "*", metric = "real_time", value = 5}"#;
    assert_eq!(check(&run(&text), target), [Status::Pass]);
}

#[test]
fn a_counter_is_compared_where_it_does_not_repeat_the_time() {
    let of = |time, rate| {
        benchmarks(&[&format!(
            r#""real_time": {time}, "items_per_second": {rate}"#
        )])
    };
    assert_eq!(diff(&of(10, 100), &of(20, 50)), ["regression real_time"]);
    assert_eq!(diff(&of(10, 100), &of(10, 200)), ["pass real_time"]);
    assert_eq!(
        diff(&of(10, 100), &of(10, 50)),
        ["regression items_per_second", "pass real_time"]
    );
}

#[test]
fn a_benchmarks_error_is_its_reason() {
    let text =
        benchmarks(&[r#""error_occurred": true, "error_message": "no GPU", "real_time": 0"#]);
    let failure = run(&text).failures().next().unwrap().to_string();
    assert_eq!(failure, "file: b: expected a time, found an error: no GPU");
    let skipped = run(&benchmarks(&[r#""skipped": true, "real_time": 0"#]));
    assert_eq!(check(&skipped, ""), [Status::Unchecked]);
}

#[test]
fn criterions_estimate_is_the_slope_or_else_the_mean() {
    for (file, slope, expected) in [
        (
            "target/criterion/a/b/new/estimates.json",
            Some(50.0),
            "a/b: time 50",
        ),
        ("b/base/estimates.json", None, "b: time 40"),
        ("copy.json", None, "benchmark: time 40"),
    ] {
        let run = run_of(&[(file, &estimates(slope))]);
        assert_eq!(values(&run), [format!("{expected} ns lower")]);
    }
    let mut intake = Intake::new(None);
    let benchmark = r#"{"full_id": "a/B c", "throughput": {"Bits": 80}}"#;
    intake.read_criterion("estimates.json", &estimates(None), benchmark);
    assert_eq!(
        values(&intake.finish().unwrap())[1],
        "a/B c: bytes_per_second 250000000 bytes/s higher"
    );
}

#[test]
fn what_cargo_bench_prints_is_read_among_its_other_lines() {
    let log = "   Compiling x v0.1.0\nBenchmarking short: Warming up for 3 s\n\
        \x1b[32mshort\x1b[0m  time:   [1.0 µs \x1b[1m1.5 µs\x1b[0m 2.0 µs]\n\
        \x20 thrpt:  [1.0 KiB/s 2.0 KiB/s 1.0 MiB/s]\n\
        change:\n  time:   [−1.0% +0.5% +2.0%] (p = 0.5 > 0.05)\n  thrpt:  [−2.0% −0.5% +1.0%]\n\
        a very long name/of a benchmark\n   time:   [900.00 ms 1.2500 s 1.5000 s]\n\
        test plain ... bench:   1,234 ns/iter (+/- 5)\n";
    let expected = [
        "short: time 1500 ns lower",
        "short: bytes_per_second 2048 bytes/s higher",
        "a very long name/of a benchmark: time 1250000000 ns lower",
        "plain: time 1234 ns lower",
    ];
    assert_eq!(values(&run(log)), expected);
    let crash = fault(&format!(
        "{log}error: bench failed, to rerun pass `--bench x`"
    ));
    assert!(
        crash.starts_with("file:11: expected benchmarks that ran"),
        "{crash}"
    );
}

#[test]
fn cargo_criterions_messages_are_read() {
    let messages = r#"{"reason": "benchmark-complete", "id": "a/b", "median_abs_dev": {},
        "throughput": [{"per_iteration": 4, "unit": "elements"}],
        "typical": {"estimate": 2.0, "lower_bound": 1.0, "upper_bound": 3.0, "unit": "ms"}}
        {"reason": "group-complete", "group_name": "a"}"#;
    assert_eq!(
        values(&run(messages)),
        [
            "a/b: time 2000000 ns lower",
            "a/b: items_per_second 2000 items/s higher"
        ]
    );
}

#[test]
fn confidence_intervals_that_overlap_show_no_change() {
    let old = estimates(Some(50.0));
    assert_eq!(diff(&old, &estimates(Some(51.9))), ["pass time"]);
    assert_eq!(diff(&old, &estimates(Some(52.1))), ["regression time"]);
}

#[test]
fn decimal_commas_are_read_between_semicolons() {
    let german = SUMMARY.replace(',', ";").replace('.', ",");
    assert_eq!(values(&run(&german)), values(&run(SUMMARY)));
}

#[test]
fn a_file_that_cannot_be_read_names_its_cause() {
    for (text, cause) in [
        (
            format!("{CASES}a,b,PASS,,,4.0,,,,2"),
            ":2: expected result_version 1",
        ),
        (
            format!("{CASES}a,b,PASS,,,-4.0,,,,1"),
            ":2: expected a number from 0",
        ),
        (CASES.to_owned(), "expected a result, found none"),
        (
            "a time: [1 s 2 s 3 s]\nBenchmarking b: Warming up for 3 s\n".to_owned(),
            ":2: expected a time for `b`, found none",
        ),
        (
            SUMMARY.replace(',', ";").replace("84604.5", "84.604"),
            "between its thousands",
        ),
        (
            ESTIMATE.replace(": 1,", ": 2,"),
            "expected schema_version 1, found 2",
        ),
        (
            benchmarks(&[r#""real_time": 1, "time_unit": "days""#]),
            ":2: expected Google",
        ),
        (
            r#"{"mean": {"point_estimate": 0.1}}"#.to_owned(),
            "its estimate of a change",
        ),
        (r#"{"name": "other"}"#.to_owned(), "found other JSON"),
        (
            "Benchmark   Time   CPU   Iterations".to_owned(),
            "--benchmark_format=json",
        ),
        ("testcase_name,api_name\na,b".to_owned(), "a table of cases"),
        ("a time: [1 ms 2 cycles 3 cycles]".to_owned(), "of one kind"),
    ] {
        assert!(fault(&text).contains(cause), "{}", fault(&text));
    }
}

#[test]
fn a_shard_with_a_tools_metric_is_still_a_shard() {
    assert_eq!(Tool::of("Model;Setting;Batch;cycles_total\nnet;;1;5"), None);
    assert_eq!(
        Tool::of(r#"{"results": [{"metric": "median_abs_dev"}]}"#),
        None
    );
}

#[test]
fn proposed_targets_hold_exact_figures_exactly() {
    let run = run(SUMMARY);
    let (row, _) = run.rows().next().unwrap();
    let mut history = History::default();
    history.commits.push("c".into());
    for it in row.measurements() {
        // As a store rebuilds it.
        let (name, metric) = (it.metric().to_string(), it.metric());
        let metric = Metric::custom(&name, metric.unit(), metric.direction());
        let mut series = Series::new(row.key().clone(), metric);
        series.push("c".into(), it.value());
        history.series.push(series);
    }
    let mut baseline = Baseline::default();
    baseline.margin = 0.0;
    let mut gate = Gate::default();
    gate.targets = Targets::propose(&history, &baseline)
        .to_string()
        .parse()
        .unwrap();
    assert_eq!(statuses(&gate.check(&run)), [Status::Pass; 2]);
    let slower = self::run(&SUMMARY.replace("84604.5", "84605"));
    assert_eq!(
        statuses(&gate.check(&slower)),
        [Status::Regression, Status::Pass]
    );
}

#[test]
fn a_row_made_in_code_is_judged_too() {
    let metric = Metric::custom("power", "W", Some(Direction::Lower));
    let power = Measurement::new(metric, 7.0).with_upper(5.0);
    let mut intake = Intake::new(None);
    intake.add(
        "meter",
        Row::new(Key::new("net", "", 1).unwrap()).with(power),
    );
    assert_eq!(check(&intake.finish().unwrap(), ""), [Status::Regression]);
}

#[test]
fn a_target_that_misses_its_name_is_told_what_there_is() {
    let text = benchmarks(&[r#""real_time": 1, "run_name": "BM_f/real_time""#]);
    for (model, metric, hint) in [
        ("bm_f", "real_time", "; there is `BM_f/real_time`"),
        ("BM_f/*", "time", "; it has real_time"),
    ] {
        let mut gate = Gate::default();
        let targets = format!("target = [{{model = '{model}', metric = '{metric}', value = 1}}]");
        gate.targets = targets.parse().unwrap();
        let finding = gate.check(&run(&text)).findings.remove(0).to_string();
        assert!(finding.ends_with(hint), "{finding}");
    }
}
