//! The scripts' dialect. Each expected value is what Python 3.11 gives.

use perf_report::upstream::{Merge, Miss, Tolerance, check_device, check_end_to_end, parse_float};
use perf_report::{Revision, Schema};

fn merge(schema: Schema) -> Merge {
    Merge::new(schema, Revision::new("main", "c0ffee"))
}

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

#[test]
fn a_shard_gives_its_second_line() {
    for (shard, row) in [
        ("h\nrow\nlost", "row"),
        ("h\r\n \trow\u{2003}\x1c\r\n", "row"),
        ("h\rrow\rlost", "row"),
        ("h\x0c\u{2028}\u{85}\n\u{feff}row", "\u{feff}row"),
        ("h\n\rlost", ""),
        ("h", ""),
    ] {
        assert_eq!(merge(Schema::Device).add(shard), row, "{shard:?}");
    }
}

#[test]
fn cells() {
    for (names, name) in [
        ("a,   b", "a_b"),
        (r#" "a, ""x""",  "b""#, "a, \"x\"_b"),
        (r#""a"x"y", b"c""#, "ax\"y\"_b\"c\""),
        ("a,\t\"b\"", "a_\"b\""),
        ("\"a\r\n\rb\", \0", "a\n\nb_\0"),
    ] {
        let row = format!("{names}, 3, 4, 5, 6, 7, 8, 9, 1, 2, \"3");
        let check = check_device(&(merge(Schema::Device).text().to_owned() + &row));
        assert_eq!(check.failures[0].name, name);
    }
}

#[test]
fn a_cell_may_have_131_072_characters() {
    for (length, passes) in [(131_072, true), (131_073, false)] {
        let mut merge = merge(Schema::Device);
        merge.add(&format!(
            "\n{}, s, 3, 4, 5, 6, 7, 8, 9, 2, 1, 3",
            "é".repeat(length)
        ));
        assert_eq!(check_device(merge.text()).passed(), passes);
    }
}

#[test]
fn verdicts() {
    use Miss::{TooFast, TooSlow};
    let table: [(_, _, &[Miss]); 10] = [
        (Schema::Device, "8, 9, 1, 1, 1", &[]),
        (Schema::Device, "8, 9, nan, 1, 2", &[]),
        (Schema::Device, "8, 9, 0.9, 1, 2", &[TooSlow]),
        (Schema::Device, "8, 9, inf, 1, 2", &[TooFast]),
        (Schema::Device, "8, 9, 2, 3, 1", &[TooSlow, TooFast]),
        (Schema::EndToEnd, "0.5, 0.5", &[]),
        (Schema::EndToEnd, "0, 0", &[]),
        (Schema::EndToEnd, "nan, 1", &[]),
        (Schema::EndToEnd, "0.5001, 0.5", &[TooSlow]),
        (Schema::EndToEnd, "0.08, 0.1", &[TooFast]),
    ];
    for (schema, cells, misses) in table {
        let mut merge = merge(schema);
        merge.add(&format!("\nm, s, 3, 4, 5, 6, 7, {cells}"));
        let check = match schema {
            Schema::Device => check_device(merge.text()),
            _ => check_end_to_end(merge.text(), Tolerance::default()),
        };
        let found: Vec<_> = check.failures.iter().map(|failure| failure.miss).collect();
        assert_eq!((check.lines.len(), &*found), (1, misses), "{cells}");
    }
}
