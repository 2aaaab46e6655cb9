//! Results, dumps and replay.

use std::fs;

use super::{Suite, case, verdicts};

#[test]
#[ignore = "needs PyTorch"]
fn results_are_written_rerun_and_appended() {
    let suite = Suite::new(&[
        "=mended|torch.mm|((2, 3), (4, 2))|'fp32'",
        "a<b|torch.max|(2, 5)|'fp16'|{'dim': 1}",
    ]);
    let column = |name: &str| Vec::from_iter(suite.results().iter().map(|row| row[name].clone()));
    suite
        .e2e("--pc 1 --seed 0 --junit t.xml --po progress")
        .exited_with(1);
    assert_eq!(column("testcase_name"), ["'=mended", "a<b"]);
    assert_eq!(column("eager_precision"), ["GOLDEN_FAILURE", "100.0%,100%"]);
    assert_eq!(column("graph_cst_precision"), ["", ""]);
    assert!(column("eager_device_perf_us")[1].parse::<f64>().unwrap() > 0.0);
    assert!(column("eager_kernel_details")[1].contains("aten::max"));
    assert!(
        suite
            .read("progress")
            .ends_with("TotalCases:2\nCompletedCases:2\n")
    );
    let junit = suite.read("t.xml");
    assert!(
        junit.contains(r#"tests="2" skipped="0" errors="0" failures="1""#)
            && junit.contains("a&lt;b"),
        "{junit}"
    );

    fs::write(
        suite.path("t.csv"),
        suite.read("t.csv").replace("(4, 2)", "(3, 2)"),
    )
    .unwrap();
    assert_eq!(
        verdicts(&suite.e2e("--rerun FAIL").exited_with(0)),
        ["=mended PASS"]
    );
    assert_eq!(column("precision_status"), ["PASS", "PASS"]);
    assert_eq!(column("seed"), ["0", "0"]);

    suite
        .e2e("-a t_result --shard 2/2 --task-prof false")
        .exited_with(0);
    assert_eq!(column("testcase_name"), ["'=mended", "a<b", "a<b"]);
    assert_eq!(column("eager_device_perf_us")[2], "----");
}

#[test]
#[ignore = "needs PyTorch"]
fn a_dump_holds_the_tensors_and_stays_in_its_folder() {
    let suite = Suite::new(&["../up|torch.neg|(2,)|'int8'|{'input': [3, -4]}"]);
    suite.e2e("--dump in,out").exited_with(2);
    // From `printf ../up | sha256sum`.
    let read = |file| fs::read(suite.path("dump/up-8c722b8ae2c9").join(file)).unwrap();
    assert_eq!(read("input_0_int8.bin"), [3, 252]);
    assert_eq!(read("output_eager_0_int8.bin"), [253, 4]);
}

#[test]
#[ignore = "needs PyTorch"]
fn saved_data_is_replayed_unless_it_is_stale() {
    let row = "torch.nn.functional.linear|((2, 3), (4, 3), None)|'bf16'";
    let rows = ["bin", "npy", "pt", "edited", "damaged", "absent", "ranged"]
        .map(|name| format!("{name}|{row}"));
    let suite = Suite::new(&rows.each_ref().map(String::as_str));
    for chosen in ["bin -t bin,edited,damaged,ranged", "npy -t npy", "pt -t pt"] {
        suite
            .e2e(&format!(
                "--no-prof --dump in,golden --dump-format {chosen}"
            ))
            .exited_with(0);
    }
    let table = suite.read("t.csv").replace(
        "edited|torch.nn.functional.linear",
        "edited|torch.ops.aten.linear",
    );
    let table = table.replace(&rows[6], &format!("{}||(5, 9)", rows[6]));
    fs::write(suite.path("t.csv"), table).unwrap();
    fs::write(
        suite.path("manual_data/damaged/input_0_bfloat16.bin"),
        [0; 12],
    )
    .unwrap();

    let run = suite.e2e("--manual-data-dirs manual_data").exited_with(1);
    let [absent, damaged, edited, ranged] =
        ["absent", "damaged", "edited", "ranged"].map(|name| format!("{name} MANUAL_DATA_INVALID"));
    assert_eq!(
        verdicts(&run),
        [
            &absent, "bin PASS", &damaged, &edited, "npy PASS", "pt PASS", &ranged
        ]
    );
    assert_eq!(case(&run, "pt")["golden_source"], "manual_data");
}

#[test]
#[ignore = "needs PyTorch"]
fn a_rerun_cannot_drop_the_leg_that_failed() {
    let suite = Suite::new(&["wide|torch.abs|(5,)|'fp32'"]);
    suite
        .e2e("-c --plugin FAULTS --compile-backend widens")
        .exited_with(1);
    let before = suite.read("t_result.csv");
    for (options, cause) in [
        ("", "found the const leg off"),
        ("-c --validate -o t_result.csv", "needs legs to run"),
    ] {
        let run = suite.e2e(&format!("--rerun fail {options}")).exited_with(2);
        assert!(run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(suite.read("t_result.csv"), before);
}

#[test]
#[ignore = "needs PyTorch"]
fn a_rerun_loses_no_row_and_counts_the_cases_that_have_none() {
    let suite = Suite::new(&[
        "sound|torch.abs|(2,)|'fp32'",
        "twice|torch.abs|(2,)|'fp32'",
        "twice|torch.neg|(2,)|'fp32'",
        "unrun|torch.abs|(2,)|'fp32'",
    ]);
    suite.e2e("--pc 1 --ti 0,2,1").exited_with(1);
    suite.e2e("-a t_result.csv -t sound").exited_with(0);
    let run = suite.e2e("--pc 1 --rerun fail").exited_with(1);
    assert!(run.stderr.contains("1 of the chosen cases"), "{run:?}");
    let rows = suite.results();
    let statuses = Vec::from_iter(rows.iter().map(|row| &row["precision_status"]));
    assert_eq!(statuses, ["PASS", "FAIL", "PASS", "PASS"]);
}

#[test]
#[ignore = "needs PyTorch"]
fn new_rows_take_the_decimal_commas_of_their_file() {
    let suite = Suite::new(&["a|torch.abs|(2,)|'fp32'"]);
    suite.e2e("").exited_with(0);
    let header = suite
        .read("t_result.csv")
        .lines()
        .next()
        .unwrap()
        .replace(',', ";");
    let saved = format!("{header}\na;torch.abs;FAIL;0%;6,567;22,609\n");
    fs::write(suite.path("t_result.csv"), saved).unwrap();
    suite.e2e("--rerun fail").exited_with(0);

    let after = suite.read("t_result.csv");
    let times = after.lines().nth(1).unwrap().split(';').skip(4).take(2);
    assert_eq!(
        times.filter(|time| time.contains(',')).count(),
        2,
        "{after}"
    );
}
