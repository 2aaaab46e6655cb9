//! Tables as people save them.

use csv_dialect::{
    Header, MAX_TITLE_LINES, NumberError, Numbers, Reader, as_whole, plain_decimal, same_name,
    shield, split, unshield,
};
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
        ("API name,x\na,b,api_name\nrest", 2, ',', "a/b/api_name"),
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
    for cell in ["=A1", "+a", "-1+2", "@x", "\t=1", "'=1", "::error::"] {
        assert_eq!(shield(cell), format!("'{cell}"));
    }
    for cell in ["", "a=b", "-1.5", "+3", "'quoted'"] {
        assert_eq!(shield(cell), cell);
    }
}

#[test]
fn a_number_is_read_only_if_it_has_one_meaning() {
    const GROUPED: Result<f64, NumberError> = Err(NumberError::Grouped);
    const DOUBTFUL: Result<f64, NumberError> = Err(NumberError::Doubtful);
    // The cell stands in the second column.
    for (separator, other_rows, cell, expected) in [
        (b',', "", "1.250", Ok(1.25)),
        (b',', "", "0,0037", Ok(0.0037)),
        (b',', "", "1,250", DOUBTFUL),
        (b',', "", "1,250.5", GROUPED),
        (b';', "", "0,0037", Ok(0.0037)),
        (b';', "", "-1,250", Ok(-1.25)),
        (b';', "", "1.250", DOUBTFUL),
        (b';', "", "0.250", Ok(0.25)),
        (b';', "", "1234.250", Ok(1234.25)),
        (b';', "", "21.671.875", GROUPED),
        (b';', "a;0.5\n", "1.250", Ok(1.25)),
        (b';', "a;0.5\n", "1,250", DOUBTFUL),
        (b';', "a;0.5\nb;0,5\n", "1.250", DOUBTFUL),
        (b';', "0.25;850\n", "1.250", DOUBTFUL),
        (b';', "0.25;850\n", "1,250", DOUBTFUL),
        (b';', "0.25;0,5\n", "1,250", Ok(1.25)),
        (b'\t', "", "1.250", Ok(1.25)),
        (b'\t', "a\t0,5", "1.250", DOUBTFUL),
        (b'\t', "3,3\t850", "1,250", DOUBTFUL),
        (b'\t', "", "1 250", GROUPED),
        (b'|', "", "12 ms", Err(NumberError::Malformed)),
    ] {
        let found = Numbers::of(separator, other_rows).real(1, cell);
        assert_eq!(found, expected, "{cell} {other_rows}");
    }
    assert_eq!(Numbers::of(b';', "0.5").count(0, "84.604"), DOUBTFUL);
    assert_eq!(Numbers::of(b',', "").count(0, "84.604"), Ok(84.604));
}

#[test]
fn a_whole_number_keeps_all_its_digits_or_is_none() {
    for cell in ["30", "30.0", "30,00", "3.0E+01", "3,00e1", "3e1"] {
        assert_eq!(as_whole(cell), "30");
    }
    for cell in ["3.000", "30.5", "1.23457E+11", "1E+18", "1.25e1", "same"] {
        assert_eq!(as_whole(cell), cell);
    }
}

#[test]
fn a_fault_has_its_line_and_ends_the_table() {
    for (rows, line, cause) in [
        (
            "1,\"x\ny\",3\r,,\r\n4,\"open\n5,6,7\n",
            5,
            "the end of the file",
        ),
        ("1,\"stray\n2,\"b\",3\n", 2, "take in the rows below"),
        (
            "a,b,c\n1,2,3\na,c,b\n3,2,1\n",
            4,
            "the columns of the first header",
        ),
        (&"x".repeat(101), 2, "at most 100 bytes"),
    ] {
        let text = format!("a,b,c\n{rows}");
        let reader = Reader::from_text(&text, &["a"]).unwrap();
        let mut reader = reader.with_max_row_bytes(100).allowing_joined_files(0);
        let error = std::iter::from_fn(|| reader.next_record().map(|it| it.err()))
            .flatten()
            .next()
            .unwrap();
        assert!(
            error.line == line && error.to_string().contains(cause),
            "{error:?}"
        );
        assert!(reader.next_record().is_none());
    }
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn a_plain_number_is_read_as_the_standard_library_reads_it(text in r"[0-9]{0,12}\.?[0-9]{0,9}(e1|x)?") {
        if let Some((number, length)) = plain_decimal(text.as_bytes()) {
            prop_assert_eq!(Ok(number), text[..length].parse());
        }
    }

    #[test]
    fn a_record_is_cut_as_the_csv_crate_cuts_it(text in r#"[aé,"](a|é|,|"|\r\n|\n){0,30}"#) {
        let mut reader = csv::ReaderBuilder::new().from_reader(text.as_bytes());
        prop_assert_eq!(split(&text, b',').0, Vec::from_iter(reader.headers()?));
    }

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
