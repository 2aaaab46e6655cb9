//! What `npu-config lint` prints.

use core::fmt::{self, Display};

use itertools::Itertools;
use plain_text::printable;

use super::{Finding, Fix, Fixed};
use crate::ConfigFile;
use crate::prelude::*;

/// The results of several calls of a [`Linter`](crate::Linter). `Serialize` gives the tool's JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LintReport {
    /// What each call gave. For a check that is [`Fixed::unchanged`].
    pub results: Vec<Fixed>,
    /// Why each call that gave nothing failed.
    pub errors: Vec<String>,
}

impl LintReport {
    /// The findings that are not repaired.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.results.iter().flat_map(|it| &it.remaining)
    }

    /// The report for people. `show` gives a finding's place and message, so that the caller can
    /// add an excerpt of its file.
    pub fn text<T: Display>(&self, show: impl Fn(&Finding, &ConfigFile) -> T) -> impl Display {
        fmt::from_fn(move |f| {
            for result in &self.results {
                write_result(f, result, &show)?;
            }
            if self.results.iter().any(|it| !it.changes.is_empty()) {
                f.write_str("Vela now compiles with other values, so schedules can change.\n")?;
            }
            let automatic = self.findings().filter(|it| it.fix == Fix::Automatic);
            match (self.findings().count(), self.repaired().count()) {
                (0, 0) if self.errors.is_empty() => writeln!(f, "No findings."),
                (0, 0) => Ok(()),
                (all, 0) => writeln!(f, "Findings: {all}; --fix repairs {}.", automatic.count()),
                (left, done) => writeln!(f, "Repaired: {done}; left: {left}."),
            }
        })
    }

    fn repaired(&self) -> impl Iterator<Item = &Finding> {
        self.results.iter().flat_map(|it| &it.repaired)
    }
}

fn write_result<T: Display>(
    f: &mut fmt::Formatter<'_>,
    result: &Fixed,
    show: impl Fn(&Finding, &ConfigFile) -> T,
) -> fmt::Result {
    for found in &result.repaired {
        let (code, path, line) = (found.code, printable(&found.span.path), found.span.line);
        writeln!(f, "fixed[{code}]: {path}:{line}: {}", found.message)?;
    }
    let paths = result.files.iter().map(ConfigFile::path);
    let paths = paths.map(printable).join(", ");
    for change in &result.changes {
        writeln!(f, "changed: {paths}: {change}")?;
    }
    for found in &result.remaining {
        let Some(file) = result.files.iter().find(|it| it.path() == found.span.path) else {
            continue;
        };
        let how = match found.fix {
            Fix::Automatic => " (--fix)".into(),
            Fix::Offered => format!(" (--fix --accept {})", found.code),
            Fix::Manual => String::new(),
        };
        let (severity, code) = (found.severity, found.code);
        writeln!(f, "{severity}[{code}]: {}", show(found, file))?;
        writeln!(f, "  consequence: {}", found.consequence)?;
        writeln!(f, "  repair{how}: {}\n", found.repair)?;
    }
    Ok(())
}

#[cfg(feature = "serde")]
impl serde::Serialize for LintReport {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;

        #[derive(serde::Serialize)]
        struct Changed<'a> {
            files: Vec<&'a str>,
            #[serde(flatten)]
            change: &'a super::Change,
        }
        let changes = self.results.iter().flat_map(|result| {
            result.changes.iter().map(|change| Changed {
                files: result.files.iter().map(ConfigFile::path).collect(),
                change,
            })
        });
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("findings", &self.findings().collect_vec())?;
        map.serialize_entry("repaired", &self.repaired().collect_vec())?;
        map.serialize_entry("changes", &changes.collect_vec())?;
        map.serialize_entry("errors", &self.errors)?;
        map.end()
    }
}
