//! The result file, which needs no PyTorch.

use std::fs;
use std::path::PathBuf;

use op_cases::{Row, Table};
use op_runner::{Earlier, Outcome, ResultFile, choose};
use tempfile::TempDir;

use crate::settings;

fn table() -> Table {
    Table::from_csv("t.csv", "testcase_name,api_name\na,x\n=b,x\nc,x").unwrap()
}

fn earlier(text: &str) -> Result<Earlier, op_runner::Error> {
    Earlier::from_text("r.csv".as_ref(), text.to_owned())
}

fn saved(text: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("r.csv");
    fs::write(&path, text).unwrap();
    (folder, path)
}

/// Adds the row `=b`, with the seed 9.
fn add(file: &mut ResultFile) {
    let row = &Row::read_all(&[table()])[1];
    file.add(row, &Outcome::of_row(row, 9)).unwrap();
}

#[test]
fn a_spreadsheet_changes_nothing_that_a_rerun_needs() {
    for text in [
        "testcase_name,api_name,precision_status,seed,result_version\na,x,PASS,7,1\n'=b,x,FAIL,7,1\n",
        "\u{feff}Monday\r\n\r\nSeed;Precision Status;TESTCASE_NAME;\r\n;;\r\n7,00; pass ;a\r\n7;Fail;=b",
        "testcase_name\tprecision_status\tseed\tresult_version\ra\tPASS\t7.0\t1.0\r'=b\tFAIL\t7.0\t1.0\r",
    ] {
        let earlier = earlier(text).unwrap();
        let choice = choose(&[table()], &settings("--rerun fail"), None, Some(&earlier)).unwrap();
        let jobs = Vec::from_iter(
            choice
                .jobs
                .iter()
                .map(|job| (job.row.name.as_str(), job.seed)),
        );
        // Every row of the table is invalid, and so is run again if it has a result.
        assert_eq!(jobs, [("a", 7), ("=b", 7)], "{text}");
        assert_eq!(
            ["a", "=b", "c"].map(|case| earlier.did_not_pass(case)),
            [false, true, false]
        );
    }
}

#[test]
fn what_a_spreadsheet_lost_is_named() {
    let header = "testcase_name,precision_status,seed,result_version\n";
    for (row, cause) in [
        (
            "a,FAIL,4.29E+09,1",
            "r.csv:2: expected a seed in plain digits",
        ),
        ("a,FAIL,7.000,1", "r.csv:2: expected a seed in plain digits"),
        ("a,FAIL,7,2", "r.csv:2: expected result_version 1"),
        ("\na,FAIL,7,1,1", "r.csv:3: expected at most 4 cells"),
        ("a,FAIL,\"7", "r.csv:2: expected a closing quote"),
    ] {
        let chosen = earlier(&format!("{header}{row}")).and_then(|earlier| {
            choose(&[table()], &settings("--rerun fail"), None, Some(&earlier))
        });
        let message = chosen.unwrap_err().to_string();
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn a_status_that_was_typed_over_is_rerun_with_a_warning() {
    let earlier = earlier("testcase_name,precision_status\na,ok\n=b,fail\nc,SKIP").unwrap();
    let choice = choose(&[table()], &settings("--rerun fail"), None, Some(&earlier)).unwrap();
    assert!(earlier.did_not_pass("a"));
    assert!(
        choice
            .warnings
            .concat()
            .starts_with("--rerun: 1 rows have a precision_status other")
    );
}

#[test]
fn a_rerun_keeps_a_users_title_separator_and_notes() {
    let (_folder, path) = saved("");
    let mut file = ResultFile::open(&path, &settings(""), &[]).unwrap();
    add(&mut file);
    let header = fs::read_to_string(&path).unwrap();
    let header = header.lines().next().unwrap();
    let top = format!(
        "Monday\r\nOwner;{}\r\n",
        header.trim().replace(',', ";").to_uppercase()
    );
    let (_folder, path) = saved(&format!("{top}Ann;'=b;x;FAIL\r\n;a;x;PASS;1,5"));

    let mut rerun = settings("");
    rerun.rerun = Some(path.clone());
    let mut file = ResultFile::open(&path, &rerun, &[]).unwrap();
    add(&mut file);
    assert_eq!(Earlier::read(&path).unwrap().seed("=b"), Some(9));
    file.close().unwrap();
    let merged = fs::read_to_string(&path).unwrap();
    let rows = merged.strip_prefix(&top).unwrap();
    assert!(rows.starts_with("Ann;'=b;x;FAIL;CELL_INVALID;"), "{rows}");
    assert!(rows.ends_with(";9;1\r\n;a;x;PASS;1,5\n"), "{rows}");
}

#[test]
fn an_earlier_file_goes_only_when_a_row_has_taken_its_place() {
    let (folder, path) = saved("earlier");
    ResultFile::open(&path, &settings(""), &[])
        .unwrap()
        .close()
        .unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");

    let mut file = ResultFile::open(&path, &settings(""), &[]).unwrap();
    add(&mut file);
    file.close().unwrap();
    assert_eq!(Earlier::read(&path).unwrap().seed("=b"), Some(9));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn appending_to_other_columns_keeps_them_aside() {
    let (_folder, path) = saved("other,columns\n");
    let mut file = ResultFile::open(&path, &settings("-a r.csv"), &[]).unwrap();
    add(&mut file);
    let aside = file.moved_aside().unwrap().to_owned();
    file.close().unwrap();
    assert_eq!(fs::read_to_string(aside).unwrap(), "other,columns\n");
    assert_eq!(Earlier::read(&path).unwrap().seed("=b"), Some(9));
}

#[test]
fn a_rerun_on_a_runtime_adds_its_columns_to_a_spreadsheets_file() {
    let (_folder, path) = saved("");
    add(&mut ResultFile::open(&path, &settings(""), &[]).unwrap());
    let header = fs::read_to_string(&path).unwrap();
    let header = header.lines().next().unwrap().replace(',', ";");
    let (_folder, path) = saved(&format!(
        "Monday\r\n{header}\r\n'=b;x;FAIL\r\n\r\na;\"x\r\n\";PASS"
    ));

    let mut rerun = settings("--runtime iree-cpu");
    rerun.rerun = Some(path.clone());
    let mut file = ResultFile::open(&path, &rerun, &[]).unwrap();
    add(&mut file);
    file.close().unwrap();
    let merged = fs::read_to_string(&path).unwrap();
    let top = format!("Monday\r\n{header};runtime_name;runtime_precision;runtime_cpu_perf_us\r\n");
    let rows = merged.strip_prefix(&top).unwrap();
    let end = ";9;1;iree-cpu;CELL_INVALID;\r\n\r\na;\"x\r\n\";PASS;;;\n";
    assert!(rows.starts_with("'=b;") && rows.ends_with(end), "{rows}");
}
