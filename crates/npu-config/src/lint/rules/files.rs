//! What a file is called.

use crate::config_file::INI_NAME;
use crate::lint::finding::{Code, Draft, REJECTED};
use crate::lint::outline::Outline;

/// A finding has a place, so this one stands on the first line that is not empty.
pub(crate) fn check(outline: &Outline) -> impl Iterator<Item = Draft> {
    let files = outline.sources.files().iter().zip(&outline.files);
    let misnamed = files.filter(|((file, _), _)| !file.has_ini_name());
    misnamed.filter_map(|(_, lines)| {
        let line = lines.iter().find(|line| !line.at.is_empty())?;
        let draft = Code::FileName.at(&line.at, format_args!("expected {INI_NAME}"));
        Some(draft.error(REJECTED).advise("rename the file"))
    })
}
