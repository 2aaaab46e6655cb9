//! What Vela is given.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use npu_config::{ConfigFile, Setup};

use crate::Error;

/// The name of the custom operator that Vela leaves in a model, as a flatbuffer's string.
const NPU_OPERATOR: &[u8] = b"\x07\0\0\0ethos-u\0";

/// A model, and the setup to compile it for.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    pub(crate) name: &'a str,
    pub(crate) model: &'a [u8],
    pub(crate) setup: &'a Setup,
    /// The files that Vela reads, or `None` if it is given the setup's own sections.
    pub(crate) files: Option<&'a [ConfigFile]>,
}

impl<'a> Job<'a> {
    /// `name` is the model's file name without its extension, and `files` are those that `setup`
    /// was made from. Vela reads them again, by their paths.
    pub fn new(name: &'a str, model: &'a [u8], setup: &'a Setup, files: &'a [ConfigFile]) -> Self {
        Self {
            files: Some(files),
            ..Self::self_contained(name, model, setup)
        }
    }

    /// A job for a setup whose sections are in no file, such as a board's. Vela reads
    /// [`Setup::ini`] instead.
    pub fn self_contained(name: &'a str, model: &'a [u8], setup: &'a Setup) -> Self {
        Self {
            name,
            model,
            setup,
            files: None,
        }
    }

    /// The setup's arguments. Any file that they need is written into `folder`.
    pub(crate) fn settings(&self, folder: &Path) -> Result<Vec<OsString>, Error> {
        const CONFIG: &str = "--config=";
        let settings = self.setup.vela_arguments().map_err(Error::Config)?;
        let settings = settings.into_iter();
        if self.files.is_some() {
            return Ok(settings.map(OsString::from).collect());
        }
        let path = folder.join("setup.ini");
        fs::write(&path, self.setup.ini()).map_err(Error::io("write the setup"))?;
        let others = settings.filter(|it| !it.starts_with(CONFIG));
        let config = OsString::from_iter([CONFIG.as_ref(), path.as_os_str()]);
        Ok(others.map(OsString::from).chain([config]).collect())
    }

    /// The name, as a part of a file's name that leads to no other folder.
    pub(crate) fn stem(&self) -> String {
        match self.name.replace(std::path::is_separator, "_") {
            // Python sees no extension after nothing but dots.
            dots if dots.trim_matches('.').is_empty() => "model".into(),
            stem => stem,
        }
    }

    /// The extension by which Vela knows the model's format. It crashes on other files, and passes
    /// its own output through as work for the CPU.
    pub(crate) fn extension(&self) -> Result<&'static str, Error> {
        match self.model.get(4..8).ok_or(Error::Damaged)? {
            b"TFL3" if memchr::memmem::find(self.model, NPU_OPERATOR).is_some() => {
                Err(Error::AlreadyCompiled)
            }
            b"TFL3" => Ok(".tflite"),
            b"TOSA" => Ok(".tosa"),
            _ => Err(Error::NotTflite),
        }
    }
}
