//! Checking whole files, and repairing them.
//!
//! [`resolve`](crate::resolve) follows Vela and stops where it stops. Here the files are read as
//! their writer meant them, so that one fault hides no other. The rules pass only the part of the
//! syntax that Vela's two readers share.

mod chain;
mod change;
mod edit;
mod finding;
mod key;
mod outline;
mod report;
mod rules;

pub use change::Change;
pub use finding::{Code, Finding, Fix, Severity};
pub use report::LintReport;

use crate::prelude::*;
use crate::source::Sources;
use crate::{Accelerator, ConfigFile, Error, ErrorKind};
use edit::EditBatch;
use finding::Draft;
use outline::Outline;

/// A batch makes the repairs of one code, and one repair can bring out another.
const MAX_ROUNDS: usize = 4 * Code::ALL.len();

/// Finds and repairs what Vela would reject, drop, or read in two ways.
///
/// The files of one call are those of one run of Vela, in the order of its `--config` options. They
/// may have 5,000 lines and 256 sections in all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Linter {
    /// The NPU that the files are for. Without it, each system config's name and ports are the clues.
    pub accelerator: Option<Accelerator>,
    /// The codes whose [offered](Fix::Offered) repairs [`fix`](Self::fix) may make.
    pub accepted: Vec<Code>,
}

/// What [`Linter::fix`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fixed {
    /// The files, repaired.
    pub files: Vec<ConfigFile>,
    /// The findings that were repaired, with their places in the old files.
    pub repaired: Vec<Finding>,
    /// The values that Vela now compiles with, where they are not those that it took before.
    pub changes: Vec<Change>,
    /// The findings that are left, with their places in the new files.
    pub remaining: Vec<Finding>,
}

impl Fixed {
    /// `files` as they are, with the findings of a [check](Linter::check) all remaining.
    pub fn unchanged(files: Vec<ConfigFile>, remaining: Vec<Finding>) -> Self {
        Self {
            files,
            repaired: Vec::new(),
            changes: Vec::new(),
            remaining,
        }
    }
}

impl Linter {
    /// Every finding, in the order of the text.
    ///
    /// # Errors
    /// If a file is missing or is not UTF-8, or the files are past a limit or hold nothing to check.
    pub fn check(&self, files: &[ConfigFile]) -> Result<Vec<Finding>, Error> {
        let sources = Sources::join(files)?;
        Ok(finding::located(self.drafts(&sources)?, &sources))
    }

    /// Makes the automatic repairs and the accepted ones. Comments, order and line ends are kept,
    /// and a line that has to go becomes a comment.
    ///
    /// # Errors
    /// As for [`check`](Self::check).
    pub fn fix(&self, files: &[ConfigFile]) -> Result<Fixed, Error> {
        let original = Sources::join(files)?;
        let mut files = files.to_vec();
        let mut batches = Vec::<EditBatch>::new();
        let mut repaired = Vec::new();
        while batches.len() < MAX_ROUNDS {
            let sources = Sources::join(&files)?;
            let mut batch = EditBatch::default();
            let mut repairs = self.next_repairs(self.drafts(&sources)?);
            repairs.retain(|draft| batch.take(&draft.edits));
            if repairs.is_empty() {
                break;
            }
            for mut draft in repairs {
                draft.at = batches.iter().rfold(draft.at, |at, batch| batch.undo(at));
                repaired.push(draft);
            }
            files = batch.apply(&sources);
            batches.push(batch);
        }
        Ok(Fixed {
            repaired: finding::located(repaired, &original),
            changes: change::between(&original, &Sources::join(&files)?)?,
            remaining: self.check(&files)?,
            files,
        })
    }

    fn drafts(&self, sources: &Sources) -> Result<Vec<Draft>, Error> {
        let outline = Outline::read(sources)?;
        let mut drafts = rules::all(&outline, self.accelerator.map(Accelerator::family));
        if drafts.is_empty() && outline.selectable().next().is_none() {
            let (path, expected) = (sources.names(), "a System_Config or Memory_Mode section");
            return Err(ErrorKind::Path { path, expected }.into());
        }
        drafts.extend(rules::files::check(&outline));
        // Built-in sections can be neither shown nor edited.
        drafts.retain(|draft| sources.span(&draft.at).is_some());
        for draft in &mut drafts {
            if !draft.edits.iter().all(|edit| edit.is_for_users(sources)) {
                draft.fix = Fix::Manual;
            }
        }
        Ok(drafts)
    }

    /// The drafts to repair next: those of the first code that has any.
    fn next_repairs(&self, mut drafts: Vec<Draft>) -> Vec<Draft> {
        drafts.retain(|draft| match draft.fix {
            Fix::Automatic => true,
            Fix::Offered => self.accepted.contains(&draft.code),
            Fix::Manual => false,
        });
        let first = drafts.iter().map(|draft| draft.code).min();
        drafts.retain(|draft| Some(draft.code) == first);
        drafts
    }
}
