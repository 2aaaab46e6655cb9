//! Whether a run saves cases or replays them.

use std::fs;
use std::path::{Path, PathBuf};

use e2e_switches::{DumpFormat, DumpItem};

use crate::{Error, Settings, Task};

/// What a run does with its folders of saved cases.
#[derive(Debug, PartialEq)]
pub(crate) enum Store {
    Unused,
    SavedTo(PathBuf),
    Replayed,
}

impl Store {
    pub(crate) fn open(settings: &Settings) -> Result<Self, Error> {
        let has_a_case = |folder: &PathBuf| {
            let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        };
        let (folders, must_save) = (&settings.replay_folders, settings.task == Task::Save);
        let can_save =
            settings.dump.contains(&DumpItem::Input) && settings.dump_format != DumpFormat::Print;
        let nothing = "expected saved cases, found none; --dump in,golden saves them";
        match folders.first() {
            None if must_save => Err(Error::Refused(
                "expected a folder to save cases in, found none".into(),
            )),
            None => Ok(Self::Unused),
            Some(_) if !must_save && folders.iter().any(has_a_case) => Ok(Self::Replayed),
            Some(first) if can_save => Ok(Self::SavedTo(first.clone())),
            Some(first) => Err(Error::file(first, nothing)),
        }
    }

    /// The folder that cases are saved to, if they are.
    pub(crate) fn destination(&self) -> Option<&Path> {
        match self {
            Self::SavedTo(folder) => Some(folder),
            _ => None,
        }
    }
}
