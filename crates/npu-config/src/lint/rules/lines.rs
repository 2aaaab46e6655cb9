//! The shape of each line.

use crate::error::Quoted;
use crate::lint::edit::Edit;
use crate::lint::finding::{CORE_DROPS_SECTION, CORE_STOPS, Code, Draft, Fix, REJECTED};
use crate::lint::outline::{
    BYTE_ORDER_MARK, Entry, Line, LineKind, Outline, Section, is_invisible,
};
use crate::prelude::*;
use crate::source::TextRange;

pub(super) fn check(outline: &Outline) -> Vec<Draft> {
    let text = outline.sources.text.as_str();
    let mut drafts = Vec::new();
    for lines in &outline.files {
        drafts.extend(carriage_returns(text, lines));
        drafts.extend(lines.last().and_then(|last| joined_to_next(text, last)));
        drafts.extend(lines.iter().filter_map(|line| invisible(text, line)));
        drafts.extend(lines.iter().filter_map(comment_mark));
    }
    drafts.extend(outline.stray_lines.iter().map(stray));
    let mut above: Option<&Section> = None;
    for section in &outline.sections {
        let open = above.filter(|above| above.file == section.file);
        let open = open.and_then(|above| above.entries.last());
        drafts.extend(open.and_then(|open| indented(&open.line, [&section.header]).next()));
        drafts.extend(after_header(section));
        if let [first, rest @ ..] = &section.entries[..] {
            drafts.extend(indented(&first.line, rest.iter().map(|entry| &entry.line)));
        }
        for entry in &section.entries {
            drafts.extend(separator(text, entry));
            drafts.extend(wrapped(entry).or_else(|| after_value(entry)));
        }
        above = Some(section);
    }
    drafts
}

/// One finding for a file, since the core sees no lines in it.
fn carriage_returns(text: &str, lines: &[Line]) -> Option<Draft> {
    let alone = lines
        .iter()
        .filter(|it| text[it.whole.clone()].ends_with('\r'));
    let end = |line: &Line| line.whole.end - 1..line.whole.end;
    let first = end(alone.clone().next()?);
    let draft = Code::LineEnd.at(&first, "a carriage return alone ends this line");
    let edits = alone.map(|line| Edit::replace(&end(line), line.newline));
    let draft = draft.error("Vela's core sees no new line, and loses the text after it");
    Some(draft.autofix("end each line with LF or CRLF", edits))
}

fn joined_to_next(text: &str, last: &Line) -> Option<Draft> {
    let raw = &text[last.whole.clone()];
    (last.whole.end < text.len() && !raw.ends_with(['\r', '\n'])).then(|| {
        let edit = Edit::replace(&last.whole, format_args!("{raw}{}", last.newline));
        Code::LineEnd
            .at(&last.whole, "the file does not end with a newline")
            .error("Vela's core runs this line into the first line of the next file")
            .autofix("add the newline", [edit])
    })
}

/// Looks where both readers allow blanks: round a line, and round its separator.
fn invisible(text: &str, line: &Line) -> Option<Draft> {
    let (before, after) = (line.whole.start..line.at.start, line.at.end..line.whole.end);
    let gaps = match line.kind() {
        LineKind::Comment => [before, 0..0, 0..0],
        LineKind::Pair(key, value) => [before, key.at.end..value.at.start, after],
        _ => [before, after, 0..0],
    };
    let is_odd = |c: char| is_invisible(c) && !matches!(c, ' ' | '\t' | '\r' | '\n');
    let gap = gaps
        .into_iter()
        .find(|gap| text[gap.clone()].contains(is_odd))?;
    let blanks = &text[gap.clone()];
    let odd = blanks.chars().find(|&c| is_odd(c))?;
    let edit = [Edit::replace(&gap, blanks.replace(is_odd, ""))];
    let draft = |message| Code::InvisibleCharacter.at(&gap, message);
    Some(match odd {
        BYTE_ORDER_MARK => draft("the line holds a byte-order mark".into())
            .error(REJECTED)
            .autofix("save the file as UTF-8 without one", edit),
        _ => draft(format!("U+{:04X} is no plain blank", u32::from(odd)))
            .error("only Vela's front end passes over it; the core can lose all that follows")
            .autofix("remove it", edit),
    })
}

fn comment_mark(line: &Line) -> Option<Draft> {
    let (mark, consequence) = [("#", CORE_STOPS), ("//", REJECTED)]
        .into_iter()
        .find(|(mark, _)| line.text.starts_with(mark))?;
    let at = line.at.start..line.at.start + mark.len();
    let draft = Code::CommentMark.at(&at, format_args!("this comment starts with `{mark}`"));
    let edits = [Edit::replace(&at, ";")];
    Some(draft.error(consequence).autofix("start it with `;`", edits))
}

fn stray((line, in_section): &(Line, bool)) -> Draft {
    let found = Quoted(line.text);
    let (expected, fix) = match line.kind() {
        _ if line.text.starts_with('[') => return broken_header(line),
        _ if *in_section => ("`key=value`", Fix::Offered),
        LineKind::Pair(..) => ("a `[section]` header before the first key", Fix::Offered),
        _ => ("a `[section]` header or a `;` comment", Fix::Automatic),
    };
    let message = format_args!("expected {expected}, found {found}");
    let draft = Code::MalformedLine.at(&line.at, message).error(REJECTED);
    draft.repair(fix, "make the line a comment", [line.comment_out()])
}

/// With a header as a comment, its keys would join the section above, so that is not offered.
fn broken_header(line: &Line) -> Draft {
    let found = Quoted(line.text);
    let message = format_args!("expected a header such as `[System_Config.NAME]`, found {found}");
    let draft = Code::MalformedLine.at(&line.at, message).error(REJECTED);
    draft.advise("complete the header")
}

/// Those of `lines` that the front end takes for more of a value. Each key that it does see is
/// indented no deeper than the one before.
fn indented<'l>(
    first: &'l Line,
    lines: impl IntoIterator<Item = &'l Line<'l>>,
) -> impl Iterator<Item = Draft> {
    let mut indent = first.indent;
    lines.into_iter().filter_map(move |line| {
        if line.indent.chars().count() <= indent.chars().count() {
            indent = line.indent;
            return None;
        }
        let blanks: TextRange = line.whole.start..line.at.start;
        let message = "this line is indented deeper than the key above it";
        let draft = Code::Continuation
            .at(&line.at, message)
            .error("Vela's front end takes it for more of that key's value, and the core does not");
        Some(draft.autofix("indent both alike", [Edit::replace(&blanks, indent)]))
    })
}

fn wrapped(entry: &Entry) -> Option<Draft> {
    let below = entry.wrapped.as_ref()?;
    let joined = format_args!("{}{}", entry.line.text, below.text);
    let edits = [entry.line.rewrite(joined), below.remove()];
    let draft = Code::Continuation
        .at(&below.at, "this value is not on the line of its key")
        .error("Vela's core can lose it, and all that follows");
    Some(draft.autofix("join the two lines", edits))
}

fn separator(text: &str, entry: &Entry) -> Option<Draft> {
    let end = entry.value.at.start.min(entry.line.at.end);
    let gap = entry.written.at.end..end;
    let found = &text[gap.clone()];
    let (what, consequence) = match found.trim_matches(is_invisible) {
        ":" => ("`:`", CORE_DROPS_SECTION),
        "" => ("a blank", REJECTED),
        _ => return None,
    };
    let message = format_args!("expected `=` after the key, found {what}");
    let draft = Code::Separator.at(&gap, message).error(consequence);
    Some(draft.autofix("write `=`", [Edit::replace(&gap, "=")]))
}

fn after_header(section: &Section) -> Option<Draft> {
    let (line, end) = (&section.header, section.written.at.end + "]".len());
    if !matches!(line.kind(), LineKind::Header(_)) {
        return Some(broken_header(line));
    }
    let rest = line.text[end - line.at.start..].trim_start_matches([' ', '\t']);
    let consequence = match rest {
        _ if rest.contains(']') => "Vela's front end takes all up to the last `]` for the name",
        _ if rest.is_empty() || rest.starts_with(';') => return None,
        _ => "only Vela's front end ignores it; the core can lose all that follows",
    };
    Some(trailing(line, end, "header", consequence))
}

fn after_value(entry: &Entry) -> Option<Draft> {
    let end = entry.value.at.end;
    let consequence = "Vela takes it for part of the value";
    let is_read = entry.key().is_some();
    (is_read && end < entry.line.at.end).then(|| trailing(&entry.line, end, "value", consequence))
}

fn trailing(line: &Line, start: usize, what: &str, consequence: &str) -> Draft {
    let at = start..line.at.end;
    Code::TrailingText
        .at(&at, format_args!("text follows the {what}"))
        .error(consequence)
        .autofix("make it a comment on a line of its own", [line.lift(start)])
}
