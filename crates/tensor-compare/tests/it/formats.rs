//! The element types, against NumPy's and ml_dtypes' own conversions.

use std::process::Command;

use tensor_compare::{DType, Value};

use super::encoded;

/// For each type: the value of every code, then values at and near each midpoint with their codes.
const ORACLE: &str = r#"
import json, warnings, ml_dtypes, numpy as np
warnings.simplefilter("ignore")
rows = []
for name in "float4_e2m1fn float8_e4m3fn float8_e5m2 float8_e8m0fnu float16 bfloat16".split():
    dtype = np.dtype(getattr(ml_dtypes, name, name))
    codes = np.arange(16 if "float4" in name else 256**dtype.itemsize, dtype=f"u{dtype.itemsize}")
    values = codes.view(dtype).astype("f8")
    ladder = np.unique(values[np.isfinite(values)])
    middles = (ladder[1:] + ladder[:-1]) / 2
    near = ladder[-1] * np.linspace(1, 1.75, 97)
    probes = np.concatenate([middles, middles * 1.0001, middles * 0.9999, near, -near]).astype("f4")
    probes = probes[abs(probes) >= 2.0**-126]
    rounded = probes.astype(dtype).astype("f8")
    rows.append([name, *([repr(x) for x in each.tolist()] for each in (values, probes, rounded))])
print(json.dumps(rows))
"#;

fn decoded(dtype: DType, bytes: &[u8]) -> String {
    dtype.decode(bytes).next().unwrap().to_string()
}

#[test]
#[ignore = "needs Python with ml_dtypes"]
fn every_code_and_rounding_is_that_of_ml_dtypes() {
    let run = test_support::Run::from(
        Command::new("python")
            .args(["-c", ORACLE])
            .output()
            .unwrap(),
    );
    type Row = (String, Vec<String>, Vec<String>, Vec<String>);
    let rows: Vec<Row> = serde_json::from_value(run.exited_with(0).json()).unwrap();
    let spelt = |text: &str| Value::Float(text.parse().unwrap()).to_string();
    assert_eq!(rows.len(), 6);
    for (name, values, probes, rounded) in rows {
        let dtype: DType = name.parse().unwrap();
        for (code, value) in values.iter().enumerate() {
            assert_eq!(
                decoded(dtype, &code.to_le_bytes()),
                spelt(value),
                "{name} {code}"
            );
        }
        for (probe, value) in probes.iter().zip(rounded) {
            let bytes = encoded(dtype, &[probe.parse().unwrap()]);
            assert_eq!(decoded(dtype, &bytes), spelt(&value), "{name} {probe}");
        }
    }
}

/// The codes are those that the `en_dtypes` package, version 0.0.4, gives.
#[test]
fn hifloat8_has_its_published_landmarks() {
    for (code, value) in [
        (0x00, 0.0),
        (0x01, 2f64.powi(-22)),
        (0x08, 1.0),
        (0x10, 2.0),
        (0x18, 0.5),
        (0x2f, 15.0),
        (0x4f, 224.0),
        (0x6e, 32768.0),
        (0x7e, 2f64.powi(-15)),
        (0x8c, -1.5),
        (0xef, f64::NEG_INFINITY),
        (0x80, f64::NAN),
    ] {
        assert_eq!(
            decoded(DType::HiFloat8, &[code]),
            Value::Float(value).to_string()
        );
        assert_eq!(encoded(DType::HiFloat8, &[value]), [code]);
    }
    assert_eq!(
        encoded(DType::HiFloat8, &[-0.0, 1.0625, 40959.0, 40960.0]),
        [0x00, 0x09, 0x6e, 0x6f]
    );
}

#[test]
fn a_double_is_rounded_only_once() {
    let just_over_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
    assert_eq!(encoded(DType::Float16, &[just_over_a_tie]), [0x01, 0x3c]);
}

#[test]
fn names_and_limits_survive_a_round_trip() {
    for &dtype in DType::ALL {
        assert_eq!(
            dtype.to_string().to_uppercase().parse::<DType>().unwrap(),
            dtype
        );
        for limit in <[Value; 2]>::from(dtype.limits()) {
            let mut bytes = Vec::new();
            match limit {
                Value::Integer(value) => dtype.encode_integer(value, &mut bytes),
                Value::Float(value) | Value::Complex(value, _) => dtype.encode(value, &mut bytes),
            }
            assert_eq!(
                Vec::from_iter(dtype.part().decode(&bytes)),
                [limit],
                "{dtype}"
            );
        }
    }
    assert_eq!(
        DType::Int4.limits(),
        (Value::Integer(-8), Value::Integer(7))
    );
    assert_eq!(DType::UInt64.limits().1, Value::Integer(u64::MAX.into()));
    assert_eq!(DType::Float8E4M3.limits().1, Value::Float(448.0));
}
