//! Vela's command-line options, as they were typed.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::slice;

use crate::front_end::Document;
use crate::names::named;
use crate::sections::{MEMORY_MODE, SYSTEM_CONFIG};
use crate::source::Sources;
use crate::{Error, ErrorKind, NpuConfig, Profile};

/// The options of Vela that choose a setup. What is not set was not passed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// `--accelerator-config`
    pub accelerator: Option<String>,
    /// Each `--config`, in order.
    pub config: Vec<ConfigFile>,
    /// `--system-config`
    pub system_config: Option<String>,
    /// `--memory-mode`
    pub memory_mode: Option<String>,
    /// `--arena-cache-size`, in bytes. The type holds the sizes that Vela refuses, too.
    pub arena_cache_size: Option<i128>,
    /// `--optimise`
    pub optimise: Option<Optimise>,
}

impl Options {
    /// The system configs of the files, or of `Arm/vela.ini` if there are none, in their order.
    ///
    /// # Errors
    /// If a file is missing, or Vela cannot parse it.
    pub fn system_config_names(&self) -> Result<Vec<String>, Error> {
        self.section_names(SYSTEM_CONFIG)
    }

    /// The memory modes, in the same way.
    ///
    /// # Errors
    /// As for [`system_config_names`](Self::system_config_names).
    pub fn memory_mode_names(&self) -> Result<Vec<String>, Error> {
        self.section_names(MEMORY_MODE)
    }

    fn section_names(&self, prefix: &str) -> Result<Vec<String>, Error> {
        let standard = self.config.is_empty().then(ConfigFile::standard);
        let files = standard.as_ref().map_or(&*self.config, slice::from_ref);
        let sources = Sources::join_contents(files)?;
        Ok(Document::parse(&sources)?.names_after(prefix))
    }
}

/// The options that select a config. Add the files that hold its sections, unless a profile does.
impl From<&NpuConfig> for Options {
    fn from(config: &NpuConfig) -> Self {
        Self {
            accelerator: Some(config.config_name().into()),
            system_config: Some(config.system_config().into()),
            memory_mode: Some(config.memory_mode().into()),
            arena_cache_size: config.arena_cache_size().map(i128::from),
            ..Self::default()
        }
    }
}

/// A section's name, unless it is left to the default.
pub(crate) fn chosen(name: &Option<String>) -> Option<&str> {
    name.as_deref().filter(|&name| name != "internal-default")
}

named! {
    /// What Vela's scheduler aims for.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Optimise {
        /// The fewest cycles within the arena size.
        #[default]
        Performance = "Performance",
        /// The least SRAM.
        Size = "Size",
    }
    read as "an optimisation strategy"
}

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
