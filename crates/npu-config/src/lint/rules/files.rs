//! What a file is called.

use super::REJECTED;
use crate::lint::finding::{Code, Draft};
use crate::lint::outline::Outline;
use crate::options::INI_NAME;

/// A finding has a place, so this one stands on the first line that is not empty.
pub(in crate::lint) fn check(outline: &Outline) -> impl Iterator<Item = Draft> {
    let files = outline.sources.files().iter().zip(&outline.files);
    let misnamed = files.filter(|((file, _), _)| !file.has_ini_name());
    misnamed.filter_map(|(_, lines)| {
        let line = lines.iter().find(|line| !line.at.is_empty())?;
        let draft = Code::FileName.at(&line.at, format_args!("expected {INI_NAME}"));
        Some(draft.error(REJECTED).advise("rename the file"))
    })
}
