//! A [`Setup`] in the words of each of its consumers.

mod compilers;
mod firmware;
mod zephyr;

use core::fmt;

use crate::prelude::*;
use crate::{Catalog, Error, ErrorKind, Setup};

pub use zephyr::{Zephyr, ZephyrPart};

/// A tool or a file that takes a setup's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum Consumer {
    Vela,
    Cmake,
    Zephyr,
    Executorch,
    Ini,
    Tflm,
}

/// What `npu-config emit` prints. `Display` ends each line, and quotes nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Settings {
    /// The tool or the file that the settings are for.
    pub target: Consumer,
    /// Each argument, or each line of a file.
    pub lines: Vec<String>,
}

impl Settings {
    /// The settings of `setup` for `target`. Of Zephyr's they are the Kconfig lines, and a comment
    /// on where to get the rest; [`Zephyr::settings`] gives all.
    ///
    /// # Errors
    /// As for the method of [`Setup`] that writes them, such as [`Setup::vela_arguments`]. No setup
    /// is enough for [`Consumer::Tflm`], whose settings a `TflmHeader` makes of a compiled model.
    pub fn new(setup: &Setup, target: Consumer) -> Result<Self, Error> {
        let lines = match target {
            Consumer::Vela => setup.vela_arguments()?,
            Consumer::Cmake => setup.cmake_arguments()?,
            Consumer::Zephyr => lines(&(setup.zephyr_config()? + zephyr::THE_REST)),
            Consumer::Executorch => lines(&setup.executorch_spec()?),
            Consumer::Ini => lines(&setup.ini()),
            Consumer::Tflm => return Err(ErrorKind::NeedsModel.into()),
        };
        Ok(Self { target, lines })
    }
}

/// All of a catalog's sections, as an .ini file.
impl From<Catalog> for Settings {
    fn from(catalog: Catalog) -> Self {
        let (target, lines) = (Consumer::Ini, lines(&catalog.ini()));
        Self { target, lines }
    }
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(String::from).collect()
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
