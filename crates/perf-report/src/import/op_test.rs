//! The result CSV of `op-test`, which has the layout of `ttk e2e`.

use csv_dialect::{Reader, Record, as_whole, unshield};

use super::figures::OP_TEST;
use super::table::{Column, columns, gather};
use super::{Imported, Reading, failure};
use crate::error::{Error, excerpt};
use crate::row::Key;

/// The columns that it is known by.
pub(super) const MARKS: &[&str] = &["precision_status", "testcase_name"];
const VERSION: &str = "1";

pub(super) fn read(text: &str) -> Result<Reading, Error> {
    let reader = Reader::from_text(text, &MARKS[..1])?;
    let header = reader.header();
    let (status, case) = (header.require(MARKS[0])?, header.require(MARKS[1])?);
    let (api, reason) = (header.column("api_name")?, header.column("fail_reason")?);
    let version = header.column("result_version")?;
    let columns = columns(header, OP_TEST)?;
    let Some(first) = columns.first() else {
        let expected = format_args!("a column of times, such as {:?}", OP_TEST[0].name);
        return Err(Error::expected(expected, "none"));
    };
    // Each leg's verdict, which is empty if the leg was off, and the column of its host's time.
    let legs = columns.iter().filter_map(|column| {
        let leg = column.figure.name.strip_suffix("cpu_perf_us")?;
        Some((header.column(&format!("{leg}precision")).ok()??, column))
    });
    let legs: Vec<_> = legs.collect();

    let result = |record: &Record<'_>| {
        record.check_width()?;
        let text = |index: Option<usize>| index.map_or(Ok("".into()), |index| record.text(index));
        let version = text(version)?;
        if !matches!(&*as_whole(&version), "" | VERSION) {
            let expected = format_args!("result_version {VERSION}");
            return Err(Error::expected(expected, excerpt(&version)));
        }
        let key = Key::with_batch(unshield(&record.text(case)?), unshield(&text(api)?), None)?;
        let result = Imported::new(key, Some(record.line));
        let status = record.text(status)?;
        if ["PASS", "SKIP", "XFAIL"]
            .iter()
            .any(|it| status.eq_ignore_ascii_case(it))
        {
            return timed(result, record, &columns);
        }
        let mut legs = legs.iter();
        let ran = legs.find(|&&(verdict, _)| !record.cell(verdict).is_empty());
        let metric = ran.map_or(first, |&(_, column)| column).metric.clone();
        let what = format!("expected a case that passed, found {}", excerpt(&status));
        Ok(result.failed(metric, failure(&what, unshield(&text(reason)?))))
    };
    let mut reader = reader.allowing_joined_files(status);
    gather(|| {
        let read = |record: Record<'_>| result(&record).map_err(|error| error.on_line(record.line));
        reader.next_record().map(|record| read(record?))
    })
}

fn timed(mut result: Imported, record: &Record<'_>, columns: &[Column]) -> Result<Imported, Error> {
    for column in columns {
        // op-test writes `----` for what it did not measure.
        let is_untimed = record.cell(column.index).iter().all(|b| b"-'".contains(b));
        if !is_untimed && let Some(value) = record.real(column.index)? {
            if value < 0.0 {
                return Err(record.cell_error(column.index, "a number from 0").into());
            }
            result.push(column.metric.clone(), value);
        }
    }
    Ok(result)
}
