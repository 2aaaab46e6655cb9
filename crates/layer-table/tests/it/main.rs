//! Reading and writing tables. The tests of `conv-cost batch` hold the estimates to their references.

use layer_table::{Error, Table};

const HEADER: &str = "target,in_chans,out_chans,note";

fn csv(text: &str) -> Result<String, Error> {
    Ok(Table::parse(text)?.estimate(&[])?.csv())
}

fn refusal(text: &str) -> String {
    let error = csv(text).expect_err("a refusal");
    format!("{}: {error}", error.line())
}

#[test]
fn lines_are_counted_through_titles_empty_rows_and_cells_of_several_lines() {
    let text = format!("Title\n\n{HEADER}\nipu2,8,8,\"a\nb\"\n\n,,,\n ipu2 ,8,8,,,\nipu2,8,8,");
    for end in ["\n", "\r\n", "\r"] {
        let text = text.replace('\n', end);
        let table = Table::parse(&text).unwrap();
        let rows = table.estimate(&[]).unwrap().rows;
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row.line)), [4, 8, 9]);
    }
}

#[test]
fn a_whole_number_may_be_spelt_as_a_real_one_unless_that_is_ambiguous() {
    let cycles = |channels| {
        let table = csv(&format!("target;in_chans;out_chans\nipu2;{channels};8"));
        table.map(|table| table.rsplit(',').next().map(String::from))
    };
    for same in ["1200.0", "1200,00", "1.2E+03", "1,200e3"] {
        assert_eq!(cycles(same), cycles("1200"), "{same}");
    }
    for unclear in ["1.200", "1,200", "1.25e1", "1e99"] {
        assert!(cycles(unclear).is_err(), "{unclear}");
    }
}

#[test]
fn a_warning_stands_once_for_all_its_rows() {
    let text = format!("{HEADER}\nipu2,65536,65536,\nipu2,65536,65536,\n");
    let table = Table::parse(&text).unwrap();
    let warnings = table.estimate(&[]).unwrap().warnings;
    let places = Vec::from_iter(warnings.iter().map(|it| (it.line, it.rows)));
    assert_eq!(places, [(2, 2)]);
}

#[test]
fn a_formula_stays_text_however_often_the_table_is_estimated() {
    let once = csv(&format!("{HEADER}\nipu2,8,8,=1+1\nipu2,8,8,-1.5\n")).unwrap();
    assert!(
        once.contains(",'=1+1,") && once.contains(",-1.5,"),
        "{once}"
    );
    assert_eq!(csv(&once).unwrap(), once);
}

#[test]
fn a_table_past_a_limit_is_refused() {
    let row = "ipu2,8,8,";
    let lines = |count: usize| format!("{HEADER}{}{row}\n", "\n".repeat(count - 1));
    assert!(csv(&lines(1 << 20)).is_ok());
    assert_eq!(
        refusal(&lines((1 << 20) + 1)),
        "1048577: expected at most 1048576 lines, found more"
    );
    assert_eq!(
        refusal(&format!("{HEADER}{}\n{row}", ",x".repeat(997))),
        "1: expected at most 1000 columns, found 1001"
    );
    assert_eq!(
        refusal(&format!("{HEADER}\n{row}\n{row}{}", ",".repeat(1 << 20))),
        "3: expected a row of at most 1048576 bytes, found a longer one; is a quote left open?"
    );
}

#[test]
fn a_table_needs_rows_and_each_column_once() {
    assert_eq!(
        refusal(&format!("{HEADER}\n,,\n")),
        "1: expected rows below the header, found none"
    );
    assert_eq!(
        refusal(&format!("{HEADER},In Chans\nipu2,8,8,,8\n")),
        "1: expected one column named \"in_chans\", found more"
    );
}

#[test]
fn a_column_that_is_not_read_brings_out_those_that_are_absent() {
    let lacks_arena = |name: &str| {
        let text = format!(
            "accelerator,op,ifm_h,ifm_w,ifm_c,ofm_h,ofm_w,ofm_c,{name}\nH128,ADD,8,8,8,8,8,8,4096"
        );
        let table = Table::parse(&text).unwrap();
        table
            .estimate(&[])
            .unwrap()
            .absent_columns
            .contains(&"arena")
    };
    assert!(lacks_arena("arena_cache_size"));
    assert!(!lacks_arena("arena") && !lacks_arena("estimated_cycles"));
}

#[test]
fn a_stray_quote_hides_no_row() {
    for below in ["ipu2,8,8,x", "ipu2,8,8,\"y\nipu2,8,8,z"] {
        let message = refusal(&format!("{HEADER}\nipu2,8,8,\"big\n{below}"));
        assert!(
            message.starts_with("2: expected a closing quote"),
            "{message}"
        );
    }
}

#[test]
fn a_name_and_its_value_may_be_the_title() {
    let clean = format!("{HEADER}\nipu2,8,8,a\n");
    for title in ["Target,IPU Mk2\n", "Nightly\nAccelerator:;none;;\n\n"] {
        assert_eq!(
            csv(&format!("{title}{clean}")).unwrap(),
            csv(&clean).unwrap()
        );
    }
    let message = refusal(&format!(
        "Target,IPU Mk2\n\n{HEADER},in_chans\nipu2,8,8,a,8"
    ));
    assert!(message.starts_with("3: expected one column"), "{message}");
}

#[test]
fn only_earlier_estimates_are_replaced() {
    let table = csv(&format!(
        "{HEADER},Estimated cycles,Estimated cycles (%)\nipu2,8,8,a,1,12"
    ));
    let start = format!("{HEADER},Estimated cycles (%),estimated_cycles\nipu2,8,8,a,12,");
    assert!(table.unwrap().starts_with(&start));
}

#[test]
fn an_activation_has_its_name_in_tensorflow_lite() {
    let table = |act| {
        format!(
            "accelerator,op,ifm_h,ifm_w,ifm_c,ofm_h,ofm_w,ofm_c,act\nH128,ADD,8,8,8,8,8,8,{act}"
        )
    };
    assert!(csv(&table("relu6")).is_ok() && csv(&table("None")).is_ok());
    assert!(refusal(&table("no")).starts_with("2: expected NONE or a fused activation"));
}
