//! Full disks, read-only folders and closed pipes.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use test_support::{Run, on_a_full_disk, unprivileged};

use super::{Suite, TOOL, verdicts};

const ABS: &str = "abs|torch.abs|(2,)|'fp32'";
const VALIDATE: &str = "--validate --python ./absent";

fn run(mut command: Command, code: i32) -> Run {
    Run::from(command.output().unwrap()).exited_with(code)
}

fn lock(suite: &Suite, folder: &str) {
    fs::create_dir(suite.path(folder)).unwrap();
    fs::set_permissions(suite.path(folder), Permissions::from_mode(0o555)).unwrap();
}

/// Its results take over 40 KiB. The rows fail, since the shapes do not suit.
fn wordy() -> Suite {
    let row = |name| {
        format!(
            "{name}|torch.mm|((2, 3), (2, 3))|'fp32'|{}\n",
            "x".repeat(10_000)
        )
    };
    let header = "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|remark\n";
    Suite::of_text(&(header.to_owned() + &["a", "b", "c", "d"].map(row).concat()))
}

#[test]
fn validating_replaces_no_file_that_was_to_be_added_to() {
    let suite = Suite::new(&[ABS]);
    fs::write(suite.path("all.csv"), "earlier").unwrap();
    let run = suite.e2e(&format!("{VALIDATE} -a all.csv")).exited_with(2);
    assert!(run.stderr.contains("adds no rows to all.csv"), "{run:?}");
    assert_eq!(suite.read("all.csv"), "earlier");
}

#[test]
fn validating_replaces_its_own_report_but_no_results() {
    let suite = Suite::new(&[ABS]);
    let validate = || suite.e2e(&format!("{VALIDATE} -o all.csv"));
    validate().exited_with(0);
    validate().exited_with(0);
    let results = "testcase_name,precision_status\nabs,FAIL\n";
    fs::write(suite.path("all.csv"), results).unwrap();
    let run = validate().exited_with(2);
    assert!(run.stderr.contains("would replace the results"), "{run:?}");
    assert_eq!(suite.read("all.csv"), results);
}

#[test]
fn an_old_kind_of_workbook_is_named() {
    let suite = Suite::new(&[ABS]);
    fs::write(suite.path("t.xls"), b"\xd0\xcf\x11\xe0").unwrap();
    let run = suite.e2e("-i t.xls").exited_with(2);
    assert!(run.stderr.contains("workbook, found .xls"), "{run:?}");
}

#[test]
fn an_output_that_will_not_do_is_found_before_python_starts() {
    let suite = Suite::new(&[ABS]);
    lock(&suite, "locked");
    for (options, cause) in [
        ("-o locked/r.csv", "cannot write locked/r.csv"),
        ("-a absent/r.csv", "cannot write absent/r.csv"),
        ("--junit locked/r.xml", "cannot write locked/r.xml"),
        ("--po locked", "cannot write locked"),
        ("--junit t.csv", "found the case table"),
        ("--po ./t_result.csv", "found the results"),
        ("--junit -", "found the JUnit report and JSON"),
    ] {
        let command = suite.under(
            unprivileged(TOOL),
            "e2e",
            &format!("--python ./absent {options}"),
        );
        let stderr = run(command, 2).stderr;
        assert!(stderr.contains(cause), "{stderr}");
    }
    assert_eq!(fs::read_dir(suite.path("")).unwrap().count(), 2);
}

#[test]
fn validating_on_a_full_disk_keeps_the_earlier_file_and_still_answers() {
    let suite = Suite::new(&[ABS]);
    fs::write(suite.path("r.csv"), "earlier").unwrap();
    let full = run(
        suite.under(
            on_a_full_disk(TOOL, 0),
            "e2e",
            &format!("{VALIDATE} -o r.csv"),
        ),
        2,
    );
    assert!(full.stderr.contains("cannot write r.csv"), "{full:?}");
    assert_eq!(suite.read("r.csv"), "earlier");

    let late = suite
        .e2e(&format!("{VALIDATE} -o /dev/full --junit r.xml"))
        .exited_with(2);
    assert!(late.stderr.contains("cannot write /dev/full"), "{late:?}");
    assert_eq!(late.json()["valid"], 1);
    assert!(suite.read("r.xml").contains("<testsuite "));
}

#[test]
fn standard_output_may_take_the_results_or_be_closed_or_full() {
    let suite = Suite::new(&[ABS]);
    let command = || suite.command("e2e", &format!("{VALIDATE} --format text -o -"));
    let printed = run(command(), 0);
    assert_eq!(
        printed.stdout,
        "testcase_name,api_name,status,fail_reason\nabs,torch.abs,VALID,\n"
    );
    assert!(printed.stderr.contains("1 valid"), "{printed:?}");

    let (mut closed, mut full) = (command(), command());
    closed.stdout(std::io::pipe().unwrap().1);
    run(closed, 0);
    full.stdout(File::create("/dev/full").unwrap());
    assert!(
        run(full, 2)
            .stderr
            .contains("cannot write to standard output")
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn a_disk_that_fills_costs_neither_the_run_nor_the_earlier_results() {
    let suite = wordy();
    fs::write(suite.path("t_result.csv"), "earlier").unwrap();
    let full = run(
        suite.under(on_a_full_disk(TOOL, 32), "e2e", "--junit r.xml"),
        2,
    );
    assert_eq!(verdicts(&full).len(), 4);
    assert_eq!(suite.read("t_result.csv"), "earlier");
    assert!(suite.read("r.xml").contains(r#"tests="4""#));
    let (_, table) = full.stderr.split_once("results follow\n").unwrap();
    assert_eq!(
        csv::Reader::from_reader(table.as_bytes())
            .records()
            .flatten()
            .count(),
        4
    );
    assert_eq!(fs::read_dir(suite.path("")).unwrap().count(), 3);
}

#[test]
#[ignore = "needs PyTorch"]
fn a_rerun_that_does_not_fit_is_saved_elsewhere() {
    let suite = wordy();
    suite.e2e("").exited_with(1);
    let before = suite.read("t_result.csv");
    let mut command = suite.under(on_a_full_disk(TOOL, 32), "e2e", "--rerun fail -t b");
    command.env("TMPDIR", suite.path(""));
    let stderr = run(command, 2).stderr;
    let (_, rescued) = stderr.split_once("results are in ").unwrap();
    assert!(
        fs::read_to_string(rescued.trim())
            .unwrap()
            .contains("\nb,torch.mm,FAIL,")
    );
    assert_eq!(suite.read("t_result.csv"), before);
}

#[test]
#[ignore = "needs PyTorch"]
fn a_folder_that_will_not_do_is_found_before_any_case() {
    let suite = Suite::new(&[ABS]);
    lock(&suite, "dump");
    for (verb, options) in [
        ("e2e", "--dump-on-fail"),
        ("e2e", "--no-prof --dump in --manual-data-dirs dump/saved"),
        ("shrink", "--reproducers dump/scripts"),
    ] {
        let refused = run(suite.under(unprivileged(TOOL), verb, options), 2);
        assert!(
            refused.stderr.contains("cannot write dump") && refused.stdout.is_empty(),
            "{refused:?}"
        );
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn results_that_were_saved_as_unicode_text_are_rerun() {
    let suite = Suite::new(&[ABS, "mm|torch.mm|((2, 3), (4, 2))|'fp32'"]);
    let printed = suite
        .e2e("--format text --pc 1 --seed 5 -o -")
        .exited_with(1)
        .stdout;
    let mut tabbed = csv::WriterBuilder::new()
        .delimiter(b'\t')
        .from_writer(Vec::new());
    let mut rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(printed.as_bytes());
    rows.records()
        .for_each(|row| tabbed.write_record(&row.unwrap()).unwrap());
    let text = format!(
        "\u{feff}{}",
        String::from_utf8(tabbed.into_inner().unwrap()).unwrap()
    );
    let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    fs::write(suite.path("t_result.csv"), bytes).unwrap();
    fs::write(
        suite.path("t.csv"),
        suite.read("t.csv").replace("(4, 2)", "(3, 2)"),
    )
    .unwrap();

    assert_eq!(
        verdicts(&suite.e2e("--rerun fail").exited_with(0)),
        ["mm PASS"]
    );
    let after = suite.read("t_result.csv");
    let lines = Vec::from_iter(after.lines());
    assert_eq!(lines.len(), 3);
    assert!(
        lines[2].starts_with("mm\ttorch.mm\tPASS\t") && lines[2].ends_with("\t5\t1"),
        "{after}"
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn saved_files_past_a_limit_are_not_read() {
    let rows = ["manifest", "input", "set"].map(|name| format!("{name}|torch.abs|(2,)|'int8'"));
    let suite = Suite::new(&rows.each_ref().map(String::as_str));
    suite
        .e2e("--no-prof --dump in --manual-data-dirs s")
        .exited_with(0);
    fs::remove_file(suite.path("s/.manifests/input.json")).unwrap();
    let files = [
        (
            "manifest",
            ".manifests/manifest.json",
            1 << 40,
            "at most 33554432 bytes",
        ),
        (
            "input",
            "input/input_0_int8.bin",
            1 << 32,
            "expected 2 bytes",
        ),
        ("set", "set/input_0_int8.bin", 1 << 40, "17179869184 bytes"),
    ];
    for (_, file, length, _) in files {
        File::create(suite.path("s").join(file))
            .unwrap()
            .set_len(length)
            .unwrap();
    }
    let command = suite.under(
        test_support::capped(TOOL, 2000),
        "e2e",
        "--manual-data-dirs s",
    );
    let replayed = run(command, 1);
    for (name, _, _, cause) in files {
        let error = super::case(&replayed, name)["errors"][0].to_string();
        assert!(error.contains(cause), "{error}");
    }
}
