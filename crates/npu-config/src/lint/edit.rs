//! Changes to the text, made so that all the rest of it stays as it is.

use alloc::collections::BTreeMap;
use core::fmt::Display;

use super::outline::Line;
use crate::ConfigFile;
use crate::prelude::*;
use crate::source::{Sources, TextRange};

/// New text for a range. It is never a pure insertion, so that it lies in exactly one file, and two
/// edits of one place overlap.
pub(super) struct Edit {
    at: TextRange,
    text: String,
}

impl Edit {
    pub(super) fn replace(at: &TextRange, text: impl ToString) -> Self {
        debug_assert!(!at.is_empty());
        let (at, text) = (at.clone(), text.to_string());
        Self { at, text }
    }

    pub(super) fn is_for_users(&self, sources: &Sources) -> bool {
        sources.span(&self.at).is_some()
    }
}

impl Line<'_> {
    pub(super) fn rewrite(&self, text: impl ToString) -> Edit {
        Edit::replace(&self.at, text)
    }

    pub(super) fn comment_out(&self) -> Edit {
        self.comment_out_for::<&str>([])
    }

    /// Makes this line a comment, with `lines` below it.
    pub(super) fn comment_out_for<T: Display>(&self, lines: impl IntoIterator<Item = T>) -> Edit {
        let mut edit = self.follow_with(lines);
        edit.text.insert_str(0, "; ");
        edit
    }

    pub(super) fn remove(&self) -> Edit {
        Edit::replace(&self.whole, "")
    }

    /// Adds `lines` below this one, at its indent.
    pub(super) fn follow_with(&self, lines: impl IntoIterator<Item: Display>) -> Edit {
        let lines = lines.into_iter().map(|line| self.next(line));
        self.rewrite(format_args!("{}{}", self.text, String::from_iter(lines)))
    }

    /// Makes what starts at `cut` a comment on the line above.
    pub(super) fn lift(&self, cut: usize) -> Edit {
        let (kept, remark) = self.text.split_at(cut - self.at.start);
        let remark = remark.trim_start().trim_start_matches([';', '#', '/']);
        let kept = self.next(kept.trim_end());
        self.rewrite(format_args!("; {}{kept}", remark.trim_start()))
    }

    fn next(&self, text: impl Display) -> String {
        format!("{}{}{text}", self.newline, self.indent)
    }
}

/// Edits that do not overlap, by where they start.
#[derive(Default)]
pub(super) struct EditBatch(BTreeMap<usize, (usize, String)>);

impl EditBatch {
    /// Takes all of `edits`, or none if one would overlap an edit that it has.
    pub(super) fn take(&mut self, edits: &[Edit]) -> bool {
        let is_free = |edit: &Edit| {
            let last = self.0.range(..edit.at.end).next_back();
            last.is_none_or(|(_, (end, _))| *end <= edit.at.start)
        };
        let free = edits.iter().all(is_free);
        if free {
            let entry = |edit: &Edit| (edit.at.start, (edit.at.end, edit.text.clone()));
            self.0.extend(edits.iter().map(entry));
        }
        free
    }

    pub(super) fn apply(&self, sources: &Sources) -> Vec<ConfigFile> {
        let edited = |(file, extent): &(&ConfigFile, TextRange)| {
            let (mut text, mut done) = (String::new(), extent.start);
            for (&start, (end, new)) in self.0.range(extent.clone()) {
                text.extend([&sources.text[done..start], new]);
                done = *end;
            }
            match done == extent.start {
                true => (*file).clone(),
                false => ConfigFile::new(file.path(), text + &sources.text[done..extent.end]),
            }
        };
        sources.files().iter().map(edited).collect()
    }

    /// Where `at` was before this batch. New text comes from all that it replaced.
    pub(super) fn undo(&self, at: TextRange) -> TextRange {
        self.origin(at.start).start..self.origin(at.end.saturating_sub(1)).end
    }

    /// Where the byte at `position` came from.
    fn origin(&self, mut position: usize) -> TextRange {
        // The position is kept as an offset from the end of the last edit that was passed.
        let mut done = 0;
        for (&start, (end, new)) in &self.0 {
            match position.checked_sub(start - done) {
                None => break,
                Some(into) if into < new.len() => return start..*end,
                Some(into) => (position, done) = (into - new.len(), *end),
            }
        }
        done + position..done + position + 1
    }
}
