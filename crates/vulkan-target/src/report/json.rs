//! Finding the JSON documents in a report, and telling their forms apart.

use super::document::{Document, too_deep};
use super::node::Node;
use super::{
    MAX_DEVICES, ReportError, ReportErrorKind, devsim, gpuinfo, lines, profiles, saved, span_of,
    with_os,
};
use crate::{Device, ParseError};

/// Published files have at most a few hundred.
const MAX_SETS: usize = 4096;

/// Gives no device if no line of `report` opens a JSON object.
pub(super) fn read(report: &str) -> Result<Vec<Device>, ReportError> {
    let Some(start) = start_of_json(report) else {
        return Ok(Vec::new());
    };
    let mut devices = Vec::new();
    let mut documents = serde_json::Deserializer::from_str(&report[start..]).into_iter();
    let mut rest = &report[start..];
    while let Some(document) = documents.next() {
        let document = document.map_err(|error| syntax_error(report, start, &error))?;
        let end = start + documents.byte_offset();
        let json = &report[span_of(report, rest).start..end];
        if let Some(at) = too_deep(json) {
            let span = span_of(report, &json[at..=at]);
            return Err(ReportError::new(ReportErrorKind::TooDeep, span));
        }
        let whole = Node { report, json };
        devices.extend(read_document(whole, document)?);
        if devices.len() > MAX_DEVICES {
            return Err(whole.error(ReportErrorKind::TooManyDevices));
        }
        // A note or a code fence may follow. What looks like more JSON has to be well formed.
        rest = report[end..].trim_start();
        if !rest.starts_with(['{', '}', ']', ',', '"']) {
            break;
        }
    }
    Ok(devices)
}

/// Where the first line that opens an object does so.
fn start_of_json(report: &str) -> Option<usize> {
    let first = match report.trim_start() {
        trimmed if trimmed.starts_with('{') => trimmed,
        _ => lines(report).find(|line| line.starts_with('{'))?,
    };
    Some(span_of(report, first).start)
}

fn read_document<'a>(whole: Node<'a>, document: Document<'a>) -> Result<Vec<Device>, ReportError> {
    let top = &whole.with_members(document.members);
    let has = |member| top.get(member).is_some();
    if has(saved::MARK) {
        saved::read(top)
    } else if has("VkPhysicalDeviceProperties") {
        Ok(with_os(vec![devsim::read(top)?], whole.json))
    } else if let Some(sets) = document.sets {
        if sets.len() > MAX_SETS {
            let expected = format!("at most {MAX_SETS} sets of capabilities");
            return Err(whole.error(ParseError::new(expected, &sets.len().to_string())));
        }
        let sets = sets.into_iter();
        profiles::read(top, sets.map(|(name, set)| (name, whole.with_members(set))))
    } else if has("properties") && has("features") {
        Ok(vec![gpuinfo::read(top)?])
    } else {
        Err(whole.error(another_kind()))
    }
}

fn another_kind() -> ReportErrorKind {
    let found = "JSON of another kind".to_owned();
    ReportErrorKind::NotAReport { found }
}

/// `start` is where in `report` the parser began.
fn syntax_error(report: &str, start: usize, error: &serde_json::Error) -> ReportError {
    if error.is_eof() {
        return ReportError::cut_short(report, "the rest of the JSON document");
    }
    let earlier_lines = report[start..]
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let offset = earlier_lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let at = report.floor_char_boundary(start + offset);
    if error.is_data() {
        return ReportError::new(another_kind(), at..at);
    }
    // The parser's own position would count from `start`.
    let mut problem = error.to_string();
    problem.truncate(problem.rfind(" at line ").unwrap_or(problem.len()));
    ReportError::new(ReportErrorKind::Json { problem }, at..at)
}
