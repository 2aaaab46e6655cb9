//! Inputs past each limit, under a cap on memory.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::process::Command;

use tempfile::TempDir;
use tensor_compare::{DType, npy_header};
use test_support::{Run, capped};
use zip::write::{SimpleFileOptions, ZipWriter};

const HEADER: &str = "api_name|tensor_view_shapes|tensor_dtypes|attributes\n";
const ROW: &str = "torch.abs|(2,)|'fp32'|";

struct Folder(TempDir);

impl Folder {
    fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        Self(TempDir::new().unwrap()).and(name, content)
    }

    fn and(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    fn and_huge(self, name: &str) -> Self {
        let file = File::create(self.0.path().join(name)).unwrap();
        file.set_len(1 << 40).unwrap();
        self
    }

    fn command(&self, line: &str, mebibytes: u32) -> Command {
        let mut command = capped(env!("CARGO_BIN_EXE_op-test"), mebibytes);
        command.current_dir(self.0.path()).args(line.split(' '));
        command.env("OP_TEST_PYTHON", "./absent");
        command.stdin(File::open("/dev/zero").unwrap());
        command
    }

    #[track_caller]
    fn refuses(&self, line: &str, cause: &str) {
        let run = Run::from(self.command(line, 400).output().unwrap()).exited_with(2);
        assert!(run.stderr.contains(cause), "{run:?}");
    }
}

#[track_caller]
fn table_is_refused(name: &str, content: impl AsRef<[u8]>, cause: &str) {
    Folder::with(name, content).refuses(&format!("e2e --validate -i {name}"), cause);
}

fn zipped(members: impl IntoIterator<Item = (impl ToString, String)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_level(Some(1));
    for (name, content) in members {
        zip.start_file(name.to_string(), options).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A sheet with `cells` below its header, and one shared string.
fn workbook(cells: &str, shared: &str) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(
            r#"<Relationships><Relationship Id="a" Type="{kinds}/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let header = r#"<c r="A1" t="inlineStr"><is><t>api_name</t></is></c>"#;
    let sheets = r#"<workbook><sheets><sheet name="one" r:id="a"/></sheets></workbook>"#;
    zipped([
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", sheets.to_owned()),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "a.xml")),
        (
            "xl/a.xml",
            format!("<worksheet><sheetData><row>{header}{cells}</row></sheetData></worksheet>"),
        ),
        (
            "xl/sharedStrings.xml",
            format!("<sst><si><t>{shared}</t></si></sst>"),
        ),
    ])
}

#[test]
fn huge_and_endless_files() {
    let folder = Folder::with("t.csv", format!("{HEADER}{ROW}")).and_huge("huge.csv");
    folder.refuses(
        "e2e -i huge.csv",
        "huge.csv: expected at most 67108864 bytes",
    );
    folder.refuses("e2e -i -", "<stdin>: expected at most 67108864 bytes");
    folder.refuses(
        "e2e -i t.csv --rerun fail -o huge.csv",
        "huge.csv: expected at most 1073741824 bytes",
    );
    folder.refuses("compare - huge.csv", "<stdin>: expected a .npy file");
}

#[test]
fn tables_too_long_or_wide() {
    let long_name = format!("api_name|{}\n{}", "x".repeat(500_000), "a|b\n".repeat(1000));
    for (table, cause) in [
        (
            HEADER.to_owned() + &"|".repeat(60 << 20),
            "t.csv:2: expected a row of at most 4194304 bytes",
        ),
        (
            HEADER.to_owned() + &"a\n".repeat(262_145),
            "t.csv:262146: expected at most 262144 rows",
        ),
        (
            format!("api_name{}", "|x".repeat(256)),
            "t.csv:1: expected at most 256 columns",
        ),
        (
            long_name,
            "expected at most 268435456 bytes of cells once read",
        ),
    ] {
        table_is_refused("t.csv", table, cause);
    }
}

#[test]
fn zip_files_that_unpack_to_too_much() {
    table_is_refused(
        "t.zip",
        zipped([("a.csv", " ".repeat(65 << 20))]),
        "67108864 bytes unpacked",
    );
    let many =
        |count, table: &str| zipped((0..count).map(|it| (format!("{it}.csv"), table.to_owned())));
    table_is_refused("t.zip", many(4097, ""), "at most 4096 files inside");
    let half = HEADER.to_owned() + &"a\n".repeat(140_000);
    table_is_refused(
        "t.zip",
        many(2, &half),
        "t.zip/1.csv:122146: expected at most 262144 rows",
    );
}

#[test]
fn small_workbooks_that_stand_for_much() {
    let far = String::from_iter((2..20_000).map(|row| format!(r#"<c r="XFD{row}"><v>1</v></c>"#)));
    table_is_refused("t.xlsx", workbook(&far, ""), "bytes of cells once read");
    let repeats = r#"<c r="A2" t="s"><v>0</v></c>"#.repeat(100_000);
    table_is_refused(
        "t.xlsx",
        workbook(&repeats, &"a".repeat(1 << 20)),
        "67108864 bytes of text",
    );
}

#[test]
fn cells_that_nest_or_make_too_much_fail_their_rows() {
    let deep = format!("{ROW}{}\n", "[".repeat(1 << 20));
    let chain = format!("{}|(2,)|'fp32'\n", "torch.abs(".repeat(100_000));
    let long = format!("{}|(2,)|'fp32'\n", "torch.abs(x0);".repeat(33));
    let large = format!("{ROW}{{'a': [0] * 10**12}}\n");
    let many = format!("{ROW}{{'a': 'a' * 500000}}\n").repeat(2000);
    let folder = Folder::with(
        "t.csv",
        [HEADER, &deep, &chain, &long, &large, &many].concat(),
    );
    let mut command = folder.command("e2e -i t.csv --validate --format json", 200);
    let cases = &Run::from(command.output().unwrap()).exited_with(1).json()["cases"];
    for (row, cause) in [
        (0, "32 levels of nesting"),
        (1, "32 levels of nesting"),
        (2, "32 calls"),
        (3, "1048576 values"),
        (2003, "16777216 values"),
    ] {
        let message = cases[row]["errors"][0]["message"].as_str().unwrap();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(cases[4]["status"], "VALID");
}

#[test]
fn result_files_too_wide() {
    let header = "testcase_name,api_name,precision_status";
    for (results, cause) in [
        (
            format!("{header}\n{}", "a".repeat(9 << 20)),
            ":2: expected a row of at most 8388608 bytes",
        ),
        (
            header.to_owned() + &",x".repeat(1024),
            ":1: expected at most 1024 columns",
        ),
    ] {
        let folder = Folder::with("t.csv", format!("{HEADER}{ROW}")).and("t_result.csv", results);
        folder.refuses("e2e -i t.csv --rerun fail", cause);
    }
}

#[test]
fn npy_headers_that_claim_too_much() {
    let claim = |shape: &[u64]| npy_header(DType::Float32, shape);
    for (header, cause) in [
        (
            claim(&[1 << 40]),
            "expected 4398046511104 bytes of elements, found 0",
        ),
        (claim(&[1 << 40; 2]), "fewer than 2^63 bytes"),
        (claim(&[1; 65]), "at most 64 dimensions"),
        (
            b"\x93NUMPY\x02\0\xff\xff\xff\xff".to_vec(),
            "a header of at most 10000 bytes",
        ),
    ] {
        Folder::with("a.npy", header).refuses("compare a.npy a.npy", cause);
    }
    let folder = Folder::with("a.npy", claim(&[1 << 40]));
    let mut command = folder.command("compare - a.npy", 100);
    command.stdin(File::open(folder.0.path().join("a.npy")).unwrap());
    let run = Run::from(command.output().unwrap()).exited_with(2);
    assert!(
        run.stderr.contains("at most 17179869184 bytes from a pipe"),
        "{run:?}"
    );
}

#[test]
fn too_many_words() {
    let line = format!("e2e -i t.csv{}", " -c".repeat(10_000));
    Folder::with("t.csv", "").refuses(&line, "at most 10000 arguments");
}
