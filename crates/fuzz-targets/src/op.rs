//! The readers behind `op-test`.

use std::io::{Cursor, Write};

use e2e_switches::{Remote, Request, parse};
use op_cases::{Distribution, Generator, Literal, Row, Table, TableError};
use op_runner::Earlier;
use tempfile::NamedTempFile;
use tensor_compare::{Settings, Tensor, compare};

use crate::{or_show, show};

/// Inputs are drawn only for cases that are quick to fill.
const MAX_DRAWN_BYTES: u64 = 4096;

/// One argument a line. What was typed can be typed again.
pub(crate) fn switches(text: &str) {
    if let Some(Request::Run(typed)) = or_show(parse(text.lines())) {
        show(&typed);
        assert!(parse(typed.args()).is_ok(), "{:?}", typed.args());
        if let Some(switches) = or_show(typed.resolve(Remote::Absent)) {
            switches.execution.leg_settings();
        }
    }
}

/// A table, with the literals and chains of calls in its cells.
pub(crate) fn cases(text: &str) {
    let tables = Vec::from_iter(or_show(Table::from_csv("cases.csv", text)));
    for row in Row::read_all(&tables) {
        match &row.case {
            Ok(case) if case.bytes() < MAX_DRAWN_BYTES => {
                Generator::new(1, Distribution::Uniform).inputs(case);
                for mut shorter in case.shorter() {
                    shorter.drop_unused_slots();
                }
            }
            _ => {}
        }
    }
}

/// A workbook, or a zip file of tables.
pub(crate) fn workbook(bytes: &[u8]) {
    let decode = |_: &str, text: &[u8]| Ok::<_, TableError>(String::from_utf8_lossy(text).into());
    Row::read_all(&or_show(Table::from_zip("cases.zip", bytes, decode)).unwrap_or_default());
    Row::read_all(or_show(Table::from_workbook("cases.xlsx", bytes, None)).as_slice());
}

/// A literal prints as text that reads back to the same. As in Python, a zero in a complex number
/// may lose its sign.
pub(crate) fn literal(text: &str) {
    if let Some(literal) = or_show(text.parse::<Literal>()) {
        let printed = literal.to_string();
        if let Some(again) = or_show(printed.parse::<Literal>()) {
            let unsigned = |text: &str| text.replace("-0.0j", "+0.0j").replace("(-0.0", "(0.0");
            assert_eq!(unsigned(&again.to_string()), unsigned(&printed));
        }
    }
}

pub(crate) fn results(bytes: &[u8]) {
    let mut file = NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for it");
    if let Some(earlier) = or_show(Earlier::read(file.path())) {
        earlier.legs("add");
        earlier.seed("add");
        earlier.did_not_pass("add");
    }
}

pub(crate) fn npy(bytes: &[u8]) {
    let read = || or_show(Tensor::from_npy(Cursor::new(bytes), None));
    if let (Some(mut actual), Some(mut golden)) = (read(), read())
        && let Some(report) = or_show(compare(&mut actual, &mut golden, &Settings::default()))
    {
        show(report);
    }
}
