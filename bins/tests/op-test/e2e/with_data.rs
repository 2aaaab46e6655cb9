//! The tables of the data folder, against what real PyTorch gave.

use serde_json::{Value, json};
use test_support::{data, data_jsonl, data_text};

use super::{Suite, cases, verdicts};

fn suite(table: &str) -> Suite {
    Suite::of_text(&data_text(&format!("e2e-switches/{table}.csv")))
}

fn forms(outputs: &Value) -> Vec<Value> {
    let outputs = outputs.as_array().into_iter().flatten();
    outputs
        .map(|output| json!([output["shape"], output["dtype"]]))
        .collect()
}

fn check_verdicts(options: &str, legs: &[&str]) -> Vec<Value> {
    let ran = cases(
        &suite("cases")
            .e2e(&format!("--seed 1 {options}"))
            .exited_with(1),
    );
    let expected = data_jsonl("e2e-switches/cases-expected.jsonl");
    for case in &ran {
        let row = expected
            .iter()
            .find(|row| row["testcase_name"] == case["testcase_name"])
            .unwrap();
        for (index, &name) in legs.iter().enumerate() {
            let leg = case["legs"].get(index).unwrap_or(case);
            // The recorded runs let the CPU vouch for itself, and an empty output pass.
            let outputs = row["outputs"].as_array().into_iter().flatten();
            let proves_nothing = |output: &Value| {
                let dtype = output["dtype"].as_str().unwrap();
                let can_widen =
                    dtype == "complex64" || (dtype.contains("float") && dtype != "float64");
                output["shape"].as_array().unwrap().contains(&json!(0))
                    || (name == "eager" && !can_widen)
            };
            let status = match row[name] == "PASS" && outputs.clone().all(proves_nothing) {
                true => &json!("SKIP"),
                false => &row[name],
            };
            assert_eq!(&leg["status"], status, "{case}");
            assert_eq!(forms(&leg["outputs"]), forms(&row["outputs"]), "{case}");
        }
    }
    ran
}

#[test]
#[ignore = "needs the data folder and PyTorch"]
fn every_case_gets_its_eager_verdict() {
    // One of the 60 rows is disabled.
    assert_eq!(check_verdicts("", &["eager"]).len(), 59);
}

#[test]
#[ignore = "needs the data folder and PyTorch 2.13.0"]
fn inductor_gets_its_verdicts_on_a_few() {
    let few = "floor_divide_tenth,add_every_third,sort_out_pair,tanh_backward,clamp_inplace";
    assert_eq!(
        check_verdicts(&format!("-c -d -t {few}"), &["eager", "const", "dynamic"]).len(),
        5
    );
}

mod exhaustive {
    #[test]
    #[ignore = "needs the data folder and PyTorch 2.13.0"]
    fn every_case_gets_its_verdict_on_every_leg() {
        assert_eq!(
            super::check_verdicts("-c -d", &["eager", "const", "dynamic"]).len(),
            59
        );
    }
}

#[test]
#[ignore = "needs the data folder and PyTorch"]
fn opinfo_rows_have_their_shapes_and_dtypes() {
    let ran = cases(&suite("opinfo-cases").e2e("--seed 1 --pc 1"));
    let expected = data_jsonl("e2e-switches/opinfo-expected.jsonl");
    assert_eq!(ran.len(), expected.len());
    let pairs = ran.iter().zip(&expected);
    let wrong =
        pairs.filter(|(case, row)| forms(&case["legs"][0]["outputs"]) != forms(&row["outputs"]));
    let wrong: Vec<_> = wrong.map(|(case, _)| &case["testcase_name"]).collect();
    assert!(wrong.len() * 100 <= ran.len(), "{wrong:?}");
}

#[test]
#[ignore = "needs the data folder and PyTorch"]
fn invalid_rows_get_their_reasons() {
    let table = data_text("e2e-switches/invalid-cases.csv")
        .replace("output index out of range", "OUTPUT_INDEX_INVALID");
    let reason = |line: &str| {
        format!(
            "{} {}",
            line.split(',').next().unwrap(),
            line.rsplit(',').next().unwrap()
        )
    };
    let mut expected: Vec<_> = table.lines().skip(1).map(reason).collect();
    expected.sort();
    assert_eq!(
        verdicts(&suite("invalid-cases").e2e("--validate").exited_with(1)),
        expected
    );
}

#[test]
#[ignore = "needs the data folder and PyTorch"]
fn sets_without_a_manifest_are_replayed() {
    let suite = suite("cases");
    let stores = ["bin", "npy"].map(|format| data(&format!("e2e-switches/manual-data-{format}")));
    let run = suite
        .command("e2e", "--manual-data-dirs")
        .args(stores)
        .output()
        .unwrap()
        .into();
    let replayed = cases(&run)
        .into_iter()
        .filter(|case| case["golden_source"] == "manual_data");
    // One of the 14 is empty.
    assert_eq!(replayed.filter(|case| case["status"] == "PASS").count(), 13);
}
