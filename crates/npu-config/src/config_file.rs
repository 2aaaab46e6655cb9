//! A `--config` file, and how Vela finds it by its path.

use crate::prelude::*;
use crate::{Error, ErrorKind, Profile};

/// A `--config` path, with what lies there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigFile {
    path: String,
    bytes: Option<Vec<u8>>,
    /// The profile whose sections these are, if they are in no file of the user's.
    built_in: Option<Profile>,
}

const STANDARD_PATH: &str = "Arm/vela.ini";
pub(crate) const INI_NAME: &str = "a name that ends in `.ini`";

impl ConfigFile {
    /// A file and its bytes. Pass them as they are: a byte-order mark changes Vela's verdict.
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            bytes: Some(bytes.into()),
            ..Self::unread(path)
        }
    }

    /// `Arm/vela.ini`, the file that comes with Vela.
    pub fn standard() -> Self {
        Self::built_in(Profile::Vela)
    }

    /// `Arm/vela.ini` as an installation has it, if that differs from the built-in one.
    pub fn installed(bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            built_in: Some(Profile::Vela),
            ..Self::new(STANDARD_PATH, bytes)
        }
    }

    /// The file that `path` names: the built-in one for `Arm/vela.ini`, and otherwise what `read`
    /// returns for the path, which is `None` if there is no such file.
    ///
    /// # Errors
    /// Those of `read`.
    pub fn load<E>(
        path: &str,
        read: impl FnOnce(&str) -> Result<Option<Vec<u8>>, E>,
    ) -> Result<Self, E> {
        let file = Self::unread(path);
        if file.is_in_installation() && file.parts().join("/") == STANDARD_PATH {
            return Ok(Self::standard());
        }
        let bytes = read(path)?;
        Ok(Self { bytes, ..file })
    }

    /// The path, as it was given.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The content, if the file exists.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    fn unread(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            bytes: None,
            built_in: None,
        }
    }

    /// A profile's sections, in the place of the file that comes with Vela.
    pub(crate) fn built_in(profile: Profile) -> Self {
        Self {
            built_in: Some(profile),
            ..Self::new(STANDARD_PATH, profile.catalog().ini())
        }
    }

    pub(crate) fn is_built_in(&self) -> bool {
        self.built_in.is_some()
    }

    /// The value of `--config` that leads Vela here. Only its own profile's sections come with it.
    pub(crate) fn argument(&self) -> Option<&str> {
        matches!(self.built_in, None | Some(Profile::Vela)).then_some(&self.path)
    }

    /// What messages call the file.
    pub(crate) fn name(&self) -> String {
        match self.built_in {
            None | Some(Profile::Vela) => self.path.clone(),
            Some(profile) => format!("the {profile} profile"),
        }
    }

    /// The same file, by a path that Vela does not look up in its installation.
    pub(crate) fn anchored(&self) -> Self {
        let mut file = self.clone();
        if !self.is_built_in() && self.is_in_installation() {
            file.path = format!("./{}", self.path);
        }
        file
    }

    /// The content, if the path leads Vela to it.
    pub(crate) fn open(&self) -> Result<&[u8], Error> {
        if !self.has_ini_name() {
            Err(self.error(INI_NAME))
        } else if !self.is_built_in() && self.is_in_installation() {
            Err(self.error(
                "`./` before the path: Vela looks for FOLDER/FILE in its own installation, \
                 which holds only Arm/vela.ini",
            ))
        } else {
            self.content()
        }
    }

    pub(crate) fn has_ini_name(&self) -> bool {
        let name = self.parts().pop().unwrap_or_default();
        name.trim_start_matches('.').ends_with(".ini")
    }

    /// The content, wherever Vela would look for it.
    pub(crate) fn content(&self) -> Result<&[u8], Error> {
        self.bytes().ok_or_else(|| self.error("a file, found none"))
    }

    pub(crate) fn error(&self, expected: &'static str) -> Error {
        let path = self.path.clone();
        ErrorKind::Path { path, expected }.into()
    }

    fn is_in_installation(&self) -> bool {
        let parts = self.parts();
        !self.path.starts_with(['.', '/']) && parts.len() == 2 && !parts[0].starts_with('~')
    }

    /// The parts of the path once `.` and `..` are worked out, as Vela counts them.
    fn parts(&self) -> Vec<&str> {
        let mut parts = Vec::new();
        for part in self.path.split('/') {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        parts
    }
}
