use std::io::{Cursor, Write};

use op_cases::{Filter, MAX_TABLE_BYTES, Reason, Row, Table, TableError, folder_name};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::rows;

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn each_problem_has_its_column_and_reason() {
    let shapes = "tensor_view_shapes";
    for (column, cell, reason) in [
        ("api_name", "torch.load", Reason::Api),
        ("api_name", "torch.hub.list", Reason::Api),
        ("api_name", "torch.abs(x1)", Reason::Api),
        ("api_name", "y = torch.abs(x0); os.getcwd(y)", Reason::Api),
        ("golden_api", "torch.os.getcwd", Reason::Api),
        (shapes, "(2**20, 2**20)", Reason::TooLarge),
        (shapes, "(1,)*33", Reason::TooLarge),
        (shapes, "((((2,),),),)", Reason::Cell),
        ("tensor_dtypes", "float32", Reason::Cell),
        ("tensor_storage_shapes", "(5,)", Reason::View),
        ("tensor_view_strides", "(3, -1)", Reason::Cell),
        ("tensor_formats", "'FRACTAL_NZ'", Reason::Unsupported),
        ("input_data_ranges", "(2, 1)", Reason::Cell),
        ("input_data_ranges", "((1, 2), (1, 2))", Reason::Ambiguous),
        ("inplace_input_indexes", "1", Reason::Index),
        ("attributes3", "{'a b': 1}", Reason::Cell),
        ("is_enabled", "maybe", Reason::Cell),
    ] {
        let mut cells = vec![
            ("api_name", "torch.abs"),
            (shapes, "(2, 3)"),
            ("tensor_dtypes", "'fp32'"),
        ];
        cells.retain(|&(name, _)| name != column);
        cells.push((column, cell));
        let (header, row): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
        let problems = rows(&[&header.join("|"), &row.join("|")])
            .remove(0)
            .case
            .unwrap_err();
        let found: Vec<_> = problems
            .iter()
            .map(|problem| (problem.column.as_str(), problem.reason))
            .collect();
        assert_eq!(found, [(column, reason)], "{cell}");
    }
}

#[test]
fn a_table_may_be_saved_in_many_ways() {
    let clean = rows(&[
        "api_name,tensor_view_shapes,tensor_dtypes",
        "torch.abs,\"(2,3)\",'fp16'",
    ]);
    let untidy = rows(&[
        "My cases\r",
        "\r",
        " API Name ;Tensor_View_Shapes;tensor_dtypes;\r",
        ";;\r",
        "\r",
        "torch.abs; (2,3) ;'fp16'\r",
    ]);
    assert_eq!(untidy[0].case, clean[0].case);
    assert_eq!(
        (untidy[0].place.as_str(), untidy[0].name.as_str()),
        ("t:6", "auto_testcase_name_1")
    );
    assert!(Table::from_csv("t", "api_name,remark,Remark").is_err());
    let surplus = rows(&["api_name,remark", "torch.abs,,,stray"])
        .remove(0)
        .case
        .unwrap_err();
    assert!(surplus[0].message.ends_with("found `stray`"), "{surplus:?}");
}

#[test]
fn old_line_ends_count_and_a_markdown_fence_is_no_row() {
    let table = Table::from_csv("t", "```csv\rapi_name,remark\r\ra,\"b\rc\"\rd\r```\r").unwrap();
    let places = Vec::from_iter(Row::read_all(&[table]).into_iter().map(|row| row.place));
    assert_eq!(places, ["t:4", "t:6"]);
}

#[test]
fn a_stray_quote_hides_no_row() {
    let read = |rows: &str| Table::from_csv("t", &format!("api_name,remark\na,b\n{rows}"));
    for rows in ["c,\"5 inch\nd,e\n", "c,\"5 inch\nd,\"3 inch\nf,g"] {
        let message = read(rows).unwrap_err().to_string();
        assert!(
            message.starts_with("t:3: expected a closing quote"),
            "{message}"
        );
    }
    let sound = read("c,\"\"\"5\"\"\r\ninch\" \nd,5\" wide\n").unwrap();
    assert_eq!(Row::read_all(&[sound]).len(), 3);
}

#[test]
fn a_workbook_is_read_by_sheet() {
    let cell =
        |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let sheet = |api: &str| {
        let header = cell("A1", "api_name") + &cell("C1", "priority");
        let row = cell("A3", api) + r#"<c r="C3"><v>2</v></c>"#;
        format!(
            r#"<worksheet><sheetData><row r="1">{header}</row><row r="3">{row}</row></sheetData></worksheet>"#
        )
    };
    let relation = |id: &str, kind: &str, target: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(r#"<Relationship Id="{id}" Type="{kinds}/{kind}" Target="{target}"/>"#)
    };
    let relations = |all: String| format!("<Relationships>{all}</Relationships>").into_bytes();
    let workbook = zipped(&[
        ("_rels/.rels", &relations(relation("w", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", br#"<workbook><sheets><sheet name="one" r:id="a"/><sheet name="two" r:id="b"/><sheet name="notes" r:id="c"/></sheets></workbook>"#),
        ("xl/_rels/workbook.xml.rels", &relations(relation("a", "worksheet", "worksheets/a.xml") + &relation("b", "worksheet", "worksheets/b.xml") + &relation("c", "worksheet", "worksheets/c.xml"))),
        ("xl/worksheets/a.xml", sheet("torch.abs").as_bytes()),
        ("xl/worksheets/c.xml", b"<worksheet><sheetData></sheetData></worksheet>"),
        ("xl/worksheets/b.xml", sheet("torch.neg").as_bytes()),
    ]);
    let read = |sheet| {
        Table::from_workbook("w", &workbook, sheet).map(|table| Row::read_all(&[table]).remove(0))
    };
    assert_eq!(read(None).unwrap().api, "torch.abs");
    let headless = read(Some("notes")).unwrap_err().message;
    assert!(
        headless.ends_with("--sheet chooses among `one`, `two`, `notes`"),
        "{headless}"
    );
    let row = read(Some("Two")).unwrap();
    assert_eq!(
        (row.place.as_str(), row.api.as_str(), row.cell("priority")),
        ("w[two]:3", "torch.neg", Some("2"))
    );
    assert!(
        read(Some("three"))
            .unwrap_err()
            .message
            .contains("`one`, `two`")
    );
}

#[test]
fn a_zip_file_gives_its_tables_up_to_a_limit() {
    let read = |members: &[(&str, &[u8])]| {
        Table::from_zip("z", &zipped(members), |_, bytes| {
            Ok::<_, TableError>(String::from_utf8_lossy(bytes).into())
        })
    };
    let tables = read(&[
        ("a.CSV", b"api_name"),
        ("notes.txt", b"n"),
        ("__MACOSX/._a.csv", b"m"),
    ]);
    assert_eq!(
        tables,
        Ok(vec![Table::from_csv("z/a.CSV", "api_name").unwrap()])
    );
    let large = read(&[("a.csv", &vec![0; MAX_TABLE_BYTES as usize + 1])]);
    assert!(large.unwrap_err().message.contains("bytes unpacked"));
}

#[test]
fn filters_choose_and_order() {
    let table = rows(&[
        "testcase_name|api_name|priority|is_enabled|soc_series",
        "a|torch.abs|1||Ascend910B",
        "b|torch.neg|2||-Ascend910B",
        "c|torch.abs||FALSE",
        "d|torch.abs",
    ]);
    let chosen = |set: &dyn Fn(&mut Filter)| {
        let mut filter = Filter::default();
        set(&mut filter);
        String::from_iter(filter.apply(table.clone()).into_iter().map(|row| row.name))
    };
    assert_eq!(chosen(&|_| ()), "abd");
    assert_eq!(
        chosen(&|filter| filter.names = vec!["d".into(), "a".into()]),
        "da"
    );
    assert_eq!(chosen(&|filter| filter.indexes = vec![2..=3, 0..=1]), "dab");
    assert_eq!(
        chosen(&|filter| filter.operators = vec!["torch.abs".into()]),
        "ad"
    );
    assert_eq!(
        chosen(&|filter| filter.excluded_operators = vec!["torch.abs".into()]),
        "b"
    );
    assert_eq!(
        chosen(&|filter| filter.priorities = vec![0..=0, 2..=9]),
        "bd"
    );
    assert_eq!(
        chosen(&|filter| filter.platform = Some("Ascend910B2".into())),
        "ad"
    );
    assert_eq!(
        [1, 2].map(|k| chosen(&|filter| filter.shard = Some((k, 2)))),
        ["ad", "b"]
    );
    let samples = (0..30).map(|seed| chosen(&|filter| filter.sample = Some((2, seed))));
    assert_eq!(
        Vec::from_iter(std::collections::BTreeSet::from_iter(samples)),
        ["ab", "ad", "bd"]
    );
}

#[test]
fn a_name_becomes_one_path_component() {
    assert_eq!(folder_name("conv-3x3.a_b"), "conv-3x3.a_b");
    for name in [
        "..",
        "",
        "/etc",
        "a/../../b",
        "C:\\x",
        ".hidden",
        &"x".repeat(121),
    ] {
        let folder = folder_name(name);
        assert!(
            !folder.contains(['/', '\\', ':']) && !folder.starts_with('.') && folder.len() <= 109,
            "{folder}"
        );
    }
}
