//! The scripts' arguments. Each expected value is what Python 3.11 gives.

use perf_report::upstream::parse_float;

#[test]
fn numbers() {
    for (text, value) in [
        ("+1_0.2_5e0_1", 102.5),
        (".5", 0.5),
        ("5.", 5.0),
        ("\u{a0}\t1\x0b", 1.0),
        ("١_٢.５", 12.5),
        ("-iNfInItY", f64::NEG_INFINITY),
        ("1e999", f64::INFINITY),
    ] {
        assert_eq!(parse_float(text), Ok(value), "{text}");
    }
    assert!(parse_float("-NaN").unwrap().is_nan());
    for text in [
        "", ".", "_1", "1_", "1__0", "1_.0", "1e_1", "in_f", "0x1", "1 0", "²", "1\x1c",
    ] {
        assert!(parse_float(text).is_err(), "{text}");
    }
}
