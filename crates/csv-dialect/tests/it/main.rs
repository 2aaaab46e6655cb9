//! Tables as people save them.

use csv_dialect::{Header, MAX_TITLE_LINES, same_name, shield, split, unshield};
use proptest::prelude::*;

fn find(text: &str) -> Option<(usize, char, String, &str)> {
    let header = Header::find(text, |cell| same_name(cell, "api_name"))?;
    let rest = &text[header.range.end..];
    Some((
        header.line,
        header.separator.into(),
        header.names.join("/"),
        rest,
    ))
}

#[test]
fn the_header_is_found_below_whatever_stands_above_it() {
    for (text, line, separator, names) in [
        ("api_name,b\nrest", 1, ',', "api_name/b"),
        (
            "A, b\r\n;;\r\na, b; API Name \r\nrest",
            3,
            ';',
            "a, b/API Name",
        ),
        ("\r\rapi-name\tb\rrest", 3, '\t', "api-name/b"),
        ("\"Unclosed title\na|api_name\nrest", 2, '|', "a/api_name"),
        (
            "\"two\nlines\",api_name\nrest",
            1,
            ',',
            "two\nlines/api_name",
        ),
        ("API name,,\na,api_name\nrest", 2, ',', "a/api_name"),
        ("api_name\nrest", 1, ',', "api_name"),
    ] {
        let expected = (line, separator, names.into(), "rest");
        assert_eq!(find(text), Some(expected), "{text:?}");
    }
}

#[test]
fn a_title_is_limited_and_empty_rows_are_not() {
    let below =
        |above: &str, count| find(&(above.repeat(count) + "api_name,b")).map(|found| found.0);
    assert_eq!(below("title\n", MAX_TITLE_LINES), Some(MAX_TITLE_LINES + 1));
    assert_eq!(below("title\n", MAX_TITLE_LINES + 1), None);
    assert_eq!(below(",,\n", 1000), Some(1001));
    assert_eq!(below("é,", 1 << 19), None);
}

#[test]
fn only_formulas_are_shielded() {
    for cell in ["=A1", "+a", "-1+2", "@x", "\t=1", "'=1"] {
        assert_eq!(shield(cell), format!("'{cell}"));
    }
    for cell in ["", "a=b", "-1.5", "+3", "'quoted'"] {
        assert_eq!(shield(cell), cell);
    }
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn shielding_can_be_undone(cell in "['=+@1a-]{0,4}") {
        let shielded = shield(&cell);
        prop_assert_eq!(unshield(&shielded), &cell);
    }

    #[test]
    fn quoted_cells_come_back(cells in prop::collection::vec("[é\",;\r\n ]{0,200}", 1..5)) {
        let quoted: Vec<_> = cells.iter().map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))).collect();
        let record = quoted.join(";") + "\r\n";
        prop_assert_eq!(split(&format!("{record}next"), b';'), (cells, record.len()));
    }
}
