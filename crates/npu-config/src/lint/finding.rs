//! What a rule reports.

use super::edit::Edit;
use crate::Span;
use crate::error::Quoted;
use crate::prelude::*;
use crate::source::{Sources, TextRange};

// Several rules report these consequences.
pub(super) const REJECTED: &str = "Vela rejects the file";
pub(super) const CORE_STOPS: &str = "Vela's core stops reading here, and loses all that follows";
pub(super) const CORE_DROPS_SECTION: &str =
    "Vela's core drops this key and the rest of its section";

/// One fault in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Finding {
    /// The kind of fault.
    pub code: Code,
    /// How grave it is.
    pub severity: Severity,
    /// The text at fault.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// What Vela does for it.
    pub consequence: String,
    /// What to do about it.
    pub repair: String,
    /// Whether [`Linter::fix`](crate::Linter::fix) can do that.
    pub fix: Fix,
}

/// The kinds of [`Finding`]. Each prints in kebab case, as `line-end`, and a name never changes.
// Repairs are made in this order: lines, then sections, keys and values, and what they mean last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// A carriage return alone, or no newline before the next file.
    LineEnd,
    /// A byte-order mark, or a blank that is neither a space nor a tab.
    InvisibleCharacter,
    /// A comment that starts with `#` or `//`.
    CommentMark,
    /// A line that is indented deeper than the key above it.
    Continuation,
    /// A key and a value with no `=` between them.
    Separator,
    /// A line that is no header, key or comment, or a key in no section.
    MalformedLine,
    /// Text after a value or a header.
    TrailingText,
    /// A misspelt header, or a name that Vela cannot use.
    SectionName,
    /// A section or a key twice in one file.
    Repeated,
    /// `%` in a value.
    Substitution,
    /// `[DEFAULT]`
    DefaultSection,
    /// A key in the wrong letter case.
    KeyCase,
    /// A key that Vela does not know.
    UnknownKey,
    /// A value whose meaning is plain, in a spelling that a reader does not take.
    ValueSpelling,
    /// A value that its key cannot take.
    BadValue,
    /// `inherit` names no section, or leads back to its own.
    UnknownParent,
    /// `inherit` below other keys.
    LateInherit,
    /// A section that an earlier file has too, with other keys.
    ReplacedSection,
    /// `inherit` names a later section, or one of the other kind.
    UnseenParent,
    /// A key is missing, and the readers' defaults differ or make no sense.
    MissingKey,
    /// A U85's memory has no `max_reads` or `max_writes`.
    MissingU85Key,
    /// A memory mode or system config that makes a legal placement with no other.
    Placement,
    /// A system config whose name gives the core the wrong port width.
    PortWidth,
    /// `[architecture]`
    Architecture,
    /// Another section that only the core reads.
    CoreSection,
    /// A section that neither reader reads.
    UnknownSection,
    /// A `core_clock` so low that it cannot be meant in hertz.
    ClockUnit,
    /// A file whose name does not end in `.ini`.
    FileName,
}

/// How grave a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The file may not mean what its writer thinks.
    Warning,
    /// Vela fails, or compiles with other values than it reports or the file states.
    Error,
}

/// Who makes the repair of a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Fix {
    /// It only makes Vela do what the file says, so it is always made.
    Automatic,
    /// It rests on a guess, or on knowing the hardware, so its code has to be accepted.
    Offered,
    /// Only the file's writer can make it.
    Manual,
}

/// A finding in the joined text, with the edits that repair it.
pub(super) struct Draft {
    pub(super) code: Code,
    pub(super) at: TextRange,
    pub(super) fix: Fix,
    pub(super) edits: Vec<Edit>,
    severity: Severity,
    message: String,
    consequence: String,
    repair: String,
}

impl Code {
    /// Starts an error for the text `found`, with the repair that writes `expected` in its place.
    pub(super) fn misspelt(
        self,
        at: &TextRange,
        [expected, found]: [&str; 2],
        effect: &str,
    ) -> Draft {
        let (edit, expected) = (Edit::replace(at, expected), Quoted(expected));
        let draft = self.at(at, format!("expected {expected}, found {}", Quoted(found)));
        draft
            .error(effect)
            .autofix(format!("write {expected}"), [edit])
    }

    /// Starts a finding.
    pub(super) fn at(self, at: &TextRange, message: impl ToString) -> Draft {
        Draft {
            code: self,
            at: at.clone(),
            fix: Fix::Manual,
            edits: Vec::new(),
            severity: Severity::Error,
            message: message.to_string(),
            consequence: String::new(),
            repair: String::new(),
        }
    }
}

impl Draft {
    pub(super) fn error(self, consequence: impl ToString) -> Self {
        self.with_severity(Severity::Error, consequence)
    }

    pub(super) fn warning(self, consequence: impl ToString) -> Self {
        self.with_severity(Severity::Warning, consequence)
    }

    fn with_severity(mut self, severity: Severity, consequence: impl ToString) -> Self {
        (self.severity, self.consequence) = (severity, consequence.to_string());
        self
    }

    pub(super) fn advise(self, repair: impl ToString) -> Self {
        self.repair(Fix::Manual, repair, [])
    }

    pub(super) fn autofix(
        self,
        repair: impl ToString,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Self {
        self.repair(Fix::Automatic, repair, edits)
    }

    pub(super) fn offer(
        self,
        repair: impl ToString,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Self {
        self.repair(Fix::Offered, repair, edits)
    }

    /// Without edits, the repair is left to the user.
    pub(super) fn repair(
        mut self,
        fix: Fix,
        repair: impl ToString,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Self {
        self.repair = repair.to_string();
        self.edits = edits.into_iter().collect();
        self.fix = if self.edits.is_empty() {
            Fix::Manual
        } else {
            fix
        };
        self
    }
}

/// The findings in users' files, in the order of the text.
pub(super) fn located(mut drafts: Vec<Draft>, sources: &Sources) -> Vec<Finding> {
    drafts.sort_by_key(|draft| (draft.at.start, draft.code));
    let locate = |draft: Draft| {
        Some(Finding {
            span: sources.span(&draft.at)?,
            code: draft.code,
            severity: draft.severity,
            message: draft.message,
            consequence: draft.consequence,
            repair: draft.repair,
            fix: draft.fix,
        })
    };
    drafts.into_iter().filter_map(locate).collect()
}
