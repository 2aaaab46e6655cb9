//! What Vela makes of its options and files, with both readers run in turn.

mod differences;
#[cfg(feature = "serde")]
mod json;
mod misreading;
mod text;

pub use misreading::Misreading;

use crate::error::Quoted;
use crate::front_end::{self, Document, Reading, Request};
use crate::options::chosen;
use crate::prelude::*;
use crate::profile::vela_defaults;
use crate::regor::{self, Link, Refusal, Scan};
use crate::source::Sources;
use crate::{
    Accelerator, Area, Cause, ConfigFile, Core, Difference, Error, ErrorKind, FrontEnd, Options,
    Profile, SizeOrigin,
};

/// Whether Vela would compile with a setup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names need no explanation")]
pub enum Verdict {
    #[strum(serialize = "ok")]
    Accepted,
    /// Vela fails before it prints `--verbose-config`.
    RejectedByFrontEnd,
    /// Vela fails after that.
    RejectedByCore,
}

/// What each of Vela's readers makes of a setup. `Display` sets their values side by side.
#[derive(Clone, Debug, PartialEq)]
pub struct Resolution {
    outcome: Outcome,
    misreadings: Vec<Misreading>,
}

#[derive(Clone, Debug, PartialEq)]
enum Outcome {
    Accepted(FrontEnd, Core),
    RejectedByCore(FrontEnd, Error),
    RejectedByFrontEnd(Error),
}

impl Resolution {
    /// Whether Vela would compile.
    pub fn verdict(&self) -> Verdict {
        match self.outcome {
            Outcome::Accepted(..) => Verdict::Accepted,
            Outcome::RejectedByCore(..) => Verdict::RejectedByCore,
            Outcome::RejectedByFrontEnd(_) => Verdict::RejectedByFrontEnd,
        }
    }

    /// Both readings.
    ///
    /// # Errors
    /// Why Vela rejects the setup.
    pub fn accepted(&self) -> Result<(&FrontEnd, &Core), &Error> {
        match &self.outcome {
            Outcome::Accepted(front_end, core) => Ok((front_end, core)),
            Outcome::RejectedByCore(_, error) | Outcome::RejectedByFrontEnd(error) => Err(error),
        }
    }

    /// What Vela reports, unless the front end rejects the setup.
    pub fn front_end(&self) -> Option<&FrontEnd> {
        match &self.outcome {
            Outcome::Accepted(front_end, _) | Outcome::RejectedByCore(front_end, _) => {
                Some(front_end)
            }
            Outcome::RejectedByFrontEnd(_) => None,
        }
    }

    /// What Vela compiles for, if it accepts the setup.
    pub fn core(&self) -> Option<&Core> {
        self.accepted().ok().map(|(_, core)| core)
    }

    /// The values that Vela reports one way and compiles with another.
    pub fn differences(&self) -> Vec<Difference> {
        let both = self.accepted();
        both.map(|(front_end, core)| differences::between(front_end, core))
            .unwrap_or_default()
    }

    /// The lines that the core drops or reads its own way, in the order of the files.
    pub fn misreadings(&self) -> &[Misreading] {
        &self.misreadings
    }

    /// Sets `--arena-cache-size`. No other value depends on it, so the files need no new reading.
    pub(crate) fn pass_size(&mut self, bytes: u64) {
        if let Outcome::Accepted(front_end, _) = &mut self.outcome {
            front_end.arena_cache_size = bytes;
            front_end.arena_cache_size_from = SizeOrigin::CommandLine;
        }
    }
}

/// Reads a setup as Vela 5.2.0 does. That Vela would reject it is a result, not an error.
///
/// # Errors
/// [`ErrorKind::TooLarge`], when the answer is not known.
pub fn resolve(options: &Options) -> Result<Resolution, Error> {
    match read(options) {
        Err(error) if !matches!(error.kind(), ErrorKind::TooLarge(_)) => Ok(Resolution {
            outcome: Outcome::RejectedByFrontEnd(error),
            misreadings: Vec::new(),
        }),
        answer => answer,
    }
}

/// Runs both readers. Only the front end's rejection is an error here.
fn read(options: &Options) -> Result<Resolution, Error> {
    let accelerator = match &options.accelerator {
        Some(name) => Accelerator::from_vela_name(name)?,
        None => Profile::Vela.default_accelerator(),
    };
    let files = options.files();
    let sources = Sources::join_with(&files, ConfigFile::open)?;

    let name = |given, option, default| {
        let default = options.config.is_empty().then_some(default);
        chosen(given)
            .or(default)
            .ok_or(ErrorKind::MissingOption(option))
    };
    let (system_config, memory_mode) = vela_defaults(accelerator.family());
    let request = Request {
        accelerator,
        system_config: name(&options.system_config, "--system-config", system_config)?,
        memory_mode: name(&options.memory_mode, "--memory-mode", memory_mode)?,
        arena_cache_size: options.arena_cache_size,
    };
    let document = Document::parse(&sources)?;
    let reading = front_end::read(&sources, &document, &request)?;

    let scan = Scan::new(&sources.text, request.system_config, request.memory_mode);
    let core = regor::configure(&scan, accelerator);
    let misreadings = misreading::find(&sources, &reading, &scan, core.as_ref().ok());
    let core = core.map_err(|refusal| match refusal {
        Refusal::Missing(area, link) => explain(area, &link, &sources, &reading, &misreadings),
        Refusal::Invalid(kind, at) => sources.error(kind, &at),
    });
    let outcome = match core.and_then(|core| check_summary(&sources, &reading).map(|()| core)) {
        Ok(core) => Outcome::Accepted(reading.values, core),
        Err(error) => Outcome::RejectedByCore(reading.values, error),
    };
    Ok(Resolution {
        outcome,
        misreadings,
    })
}

/// Vela says only "memory not configured". This names the key, and the line that cost it.
fn explain(
    area: Area,
    link: &Link,
    sources: &Sources,
    reading: &Reading,
    misreadings: &[Misreading],
) -> Error {
    let (chain, key, rest): (_, String, _) = match link {
        Link::Area => (&reading.mode, area.key().into(), ""),
        Link::Port(port) => (&reading.system, port.key().into(), ""),
        Link::Memory(name) => (&reading.system, format!("{name}_"), "..."),
    };
    let loses_key = |found: &&Misreading| found.dropped.iter().any(|lost| lost.starts_with(&key));
    let joins_files = |found: &&Misreading| found.cause == Cause::JoinedFiles;
    let culprit = misreadings
        .iter()
        .find(loses_key)
        .or_else(|| misreadings.iter().find(joins_files));
    let kind = ErrorKind::NotConfigured {
        area,
        missing: format!("the key {}", Quoted(&(key + rest))),
        cause: culprit.map(|culprit| culprit.cause),
    };
    match culprit {
        Some(culprit) => kind.at(culprit.span.clone()),
        None => sources.error(kind, chain.header()),
    }
}

/// Vela can still fail after compiling, when it writes the summary.
fn check_summary(sources: &Sources, reading: &Reading) -> Result<(), Error> {
    let FrontEnd {
        core_clock_hz,
        system_config,
        ..
    } = &reading.values;
    if *core_clock_hz == 0.0 || !core_clock_hz.is_finite() {
        let expected = "a finite number other than 0";
        let kind = ErrorKind::value("core_clock", expected, core_clock_hz.to_string());
        return Err(reading.system.error("core_clock", kind));
    }
    if system_config.contains('/') {
        let expected = "a name that can be part of a file's name";
        let kind = ErrorKind::value("--system-config", expected, system_config);
        return Err(sources.error(kind, reading.system.header()));
    }
    Ok(())
}
