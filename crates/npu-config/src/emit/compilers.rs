//! Settings for what compiles the model: Vela, by itself or under ExecuTorch.

use core::slice;

use itertools::Itertools;

use crate::ini::ini;
use crate::prelude::*;
use crate::{Error, ErrorKind, Setup};

impl Setup {
    /// Vela's arguments, without the model and the output folder. They are not quoted for a shell,
    /// and none holds a line break.
    ///
    /// # Errors
    /// If a profile other than [`Profile::Vela`](crate::Profile::Vela) was given no file, or a path
    /// holds a control character.
    pub fn vela_arguments(&self) -> Result<Vec<String>, Error> {
        let (first_paths, last_path) = self.config_paths()?;
        let mut arguments = Vec::from([
            format!("--accelerator-config={}", self.accelerator),
            format!("--optimise={}", self.optimise),
        ]);
        arguments.extend(first_paths.iter().chain([last_path]).map(config_argument));
        arguments.push(format!("--memory-mode={}", self.memory_mode.name));
        arguments.push(format!("--system-config={}", self.system_config.name));
        arguments.extend(self.size_argument());
        Ok(arguments)
    }

    /// Python source that makes ExecuTorch's `EthosUCompileSpec`.
    ///
    /// # Errors
    /// As for [`vela_arguments`](Self::vela_arguments).
    pub fn executorch_spec(&self) -> Result<String, Error> {
        // The spec takes one file, and passes it after the extra flags.
        let (first_paths, last_path) = self.config_paths()?;
        let extra_flags = [format!("--optimise={}", self.optimise)]
            .into_iter()
            .chain(first_paths.iter().map(config_argument))
            .chain(self.size_argument());
        Ok(format!(
            "from executorch.backends.arm.ethosu import EthosUCompileSpec

compile_spec = EthosUCompileSpec(
    target={},
    system_config={},
    memory_mode={},
    extra_flags=[{}],
    config_ini={},
)
",
            python_string(self.accelerator.name()),
            python_string(&self.system_config.name),
            python_string(&self.memory_mode.name),
            extra_flags.map(|flag| python_string(&flag)).format(", "),
            python_string(last_path),
        ))
    }

    /// A file for `--config` with the two selected sections, under their own names. It states the
    /// values that Vela's core uses, so a model compiles as it does with the original files.
    pub fn ini(&self) -> String {
        ini(
            slice::from_ref(&self.system_config),
            slice::from_ref(&self.memory_mode),
        )
    }

    /// Splits the last `--config` path off, because ExecuTorch takes that one apart from the rest.
    fn config_paths(&self) -> Result<(&[String], &String), Error> {
        if let Some(path) = self.paths.iter().find(|it| it.contains(char::is_control)) {
            let (path, expected) = (path.clone(), "a path without control characters");
            return Err(ErrorKind::Path { path, expected }.into());
        }
        let none = ErrorKind::NeedsConfig(self.profile);
        let (last, first) = self.paths.split_last().ok_or(none)?;
        Ok((first, last))
    }

    fn size_argument(&self) -> Option<String> {
        self.passed_size
            .map(|bytes| format!("--arena-cache-size={bytes}"))
    }
}

fn config_argument(path: impl core::fmt::Display) -> String {
    format!("--config={path}")
}

/// A literal in ASCII, so that it means the same in a file of any encoding.
fn python_string(text: &str) -> String {
    let escaped = text.chars().format_with("", |c, put| match c {
        '"' | '\\' => put(&format_args!("\\{c}")),
        ' '..='~' => put(&c),
        _ => put(&format_args!("\\U{:08x}", u32::from(c))),
    });
    format!("\"{escaped}\"")
}
