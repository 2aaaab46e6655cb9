//! Rows that are marked as known failures.

use super::{Suite, case, cases};

/// `clips` is wrong above 6.5, so for the first range and not for the second.
fn suite(rows: &[(&str, &str, &str)]) -> Suite {
    let row = |(name, range, mark): &(&str, &str, &str)| {
        format!("{name}|torch.abs|(4,)|'fp32'|{range}|{mark}\n")
    };
    let header = "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|input_data_ranges";
    Suite::of_text(&format!(
        "{header}|Known Failure\n{}",
        String::from_iter(rows.iter().map(row))
    ))
}

const WRONG: &str = "(7, 8)";
const RIGHT: &str = "(1, 2)";
const CLIPS: &str = "-c --plugin FAULTS --compile-backend clips";

#[test]
#[ignore = "needs PyTorch"]
fn a_known_failure_fails_the_run_only_once_it_passes() {
    let suite = suite(&[("clipped", WRONG, "see ticket 12")]);
    let run = suite
        .e2e(&format!("{CLIPS} --junit junit.xml"))
        .exited_with(0);
    let (summary, clipped) = (run.json(), case(&run, "clipped"));
    assert_eq!([&summary["failed"], &summary["known_failures"]], [0, 1]);
    assert_eq!(
        [&clipped["status"], &clipped["known_failure"]],
        ["XFAIL", "see ticket 12"]
    );
    assert_eq!(clipped["legs"][1]["failure"]["reason"], "MISMATCH");
    let row = suite.results().remove(0);
    assert_eq!(
        [&row["precision_status"], &row["known_failure"]],
        ["XFAIL", "see ticket 12"]
    );
    let junit = suite.read("junit.xml");
    assert!(
        junit.contains("<skipped message=\"known failure: see ticket 12\""),
        "{junit}"
    );

    let mended = suite.e2e("-c --compile-backend eager --rerun fail --junit junit.xml");
    let mended = mended.exited_with(1);
    assert_eq!(
        case(&mended, "clipped")["errors"][0]["reason"],
        "UNEXPECTED_PASS"
    );
    assert!(!mended.stderr.contains("precision_status"), "{mended:?}");
    assert_eq!(suite.results()[0]["precision_status"], "FAIL");
    assert!(
        suite
            .read("junit.xml")
            .contains("<failure message=\"UNEXPECTED_PASS")
    );
}

#[test]
#[ignore = "needs PyTorch"]
fn a_mark_covers_only_its_legs_and_no_invalid_row() {
    let rows = [
        (("a", WRONG, "TRUE"), "XFAIL"),
        (("b", WRONG, "False"), "FAIL"),
        (("c", WRONG, "Const, dynamic: clips"), "XFAIL"),
        (("d", WRONG, "dynamic"), "FAIL"),
        (("e", RIGHT, "dynamic: that leg is off"), "PASS"),
        (("f", RIGHT, "const"), "FAIL"),
        (("g", "(2, 1)", "yes"), "FAIL"),
        (("h", WRONG, "const folding: no leg"), "XFAIL"),
    ];
    let run = suite(&rows.map(|(row, _)| row)).e2e(CLIPS).exited_with(1);
    assert_eq!(cases(&run).len(), rows.len());
    for ((name, ..), status) in rows {
        assert_eq!(case(&run, name)["status"], status, "{name}");
    }
}

#[test]
#[ignore = "needs PyTorch"]
fn a_mark_does_not_cover_a_call_that_the_reference_refuses() {
    let header = "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|known_failure";
    let suite = Suite::of_text(&format!("{header}\na|x0.sum(dimm=0)|(4,)|'fp32'|yes\n"));
    assert_eq!(
        case(&suite.e2e(CLIPS).exited_with(1), "a")["status"],
        "FAIL"
    );
}
