//! The reference's vectors.

use std::io::Cursor;

use serde_json::Value;
use tensor_compare::{DType, Kind, Method, Tensor, compare};

use super::{Held, asking, judge};

fn tensor(dtype: &Value, runs: &Value) -> Held {
    let dtype: DType = dtype.as_str().unwrap().parse().unwrap();
    let mut bytes = Vec::new();
    for run in runs.as_array().unwrap() {
        let text = run[0].as_str().unwrap();
        for _ in 0..run[1].as_u64().unwrap() {
            match dtype.kind() {
                Kind::Integer => dtype.encode_integer(text.parse().unwrap(), &mut bytes),
                _ => dtype.encode(text.parse().unwrap(), &mut bytes),
            }
        }
    }
    Tensor::new(
        dtype,
        vec![(bytes.len() / dtype.bytes()) as u64],
        Cursor::new(bytes),
    )
    .unwrap()
}

#[test]
#[ignore = "needs the data folder"]
fn every_vector_gets_its_verdicts_and_figures() {
    let rows = test_support::data_jsonl("e2e-switches/compare-vectors.jsonl");
    assert_eq!(rows.len(), 36);
    for row in rows {
        let actual = || tensor(&row["dtype"], &row["actual"]);
        let golden = || tensor(&row["golden_dtype"], &row["golden"]);
        for (method, expected) in row["expected"].as_object().unwrap() {
            let report = judge(method.parse().unwrap(), actual(), golden());
            let case = format!("{} by {method}: {report}", row["name"]);
            assert_eq!(&report.method.to_string(), method, "{case}");
            assert_eq!(report.passed(), expected["verdict"] == "PASS", "{case}");
            for (name, figure) in expected.as_object().unwrap() {
                let found = match name.as_str() {
                    "verdict" | "upstream_verdict" => continue,
                    "matched_ratio" => report.matched_ratio(),
                    "mismatches" => report.mismatches as f64,
                    name => report.figure(name).unwrap(),
                };
                match figure.as_f64() {
                    Some(figure) => {
                        assert!((found - figure).abs() <= 1e-9 * figure, "{name} of {case}")
                    }
                    None => assert_eq!(&found.to_string(), figure, "{name} of {case}"),
                }
            }
        }

        // PyTorch also asks for equal dtypes, and for equal 8-bit floats.
        if row["dtype"] == row["golden_dtype"] && actual().dtype().bytes() > 1 {
            let mut strict = asking(Method::Close);
            strict.strict = true;
            let report = compare(&mut actual(), &mut golden(), &strict).unwrap();
            assert_eq!(
                report.passed(),
                row["torch_assert_close"] == "PASS",
                "{}",
                row["name"]
            );
        }
    }
}
