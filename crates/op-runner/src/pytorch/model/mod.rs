//! Testing a user's whole module, and finding the first operator that goes wrong in it.

mod culprit;
mod judging;
mod pieces;
mod report;
mod script;
mod search;
mod session;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use e2e_switches::Leg;
use itertools::Itertools;
use plain_text::printable;

pub use self::report::{ModelOperator, ModelReport};
use self::search::Search;
pub(super) use self::session::Step;
use self::session::{Session, Way};
use crate::{Error, Failure, PyTorch, Settings, Status};

/// A function in a Python file that returns a module and a tuple of example inputs. It parses
/// from `FILE.py:FUNCTION`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelSource {
    /// The file.
    pub file: PathBuf,
    /// The function's name.
    pub function: String,
}

impl FromStr for ModelSource {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_name = |name: &str| name.chars().all(|it| it == '_' || it.is_alphanumeric());
        match text.rsplit_once(':') {
            Some((file, name)) if !file.is_empty() && !name.is_empty() && is_name(name) => {
                let (file, function) = (file.into(), name.to_owned());
                Ok(Self { file, function })
            }
            _ => Err(Error::Refused(
                "expected FILE.py:FUNCTION, such as net.py:build".to_owned(),
            )),
        }
    }
}

/// Runs a model on what `settings` put under test, and judges it whole and piece by piece. If it
/// fails, a reproducer goes into `folder`. `progress` is told of each step as it starts, and
/// `start` is usually [`PyTorch::start`].
///
/// # Errors
/// If the model does not run on the CPU, if nothing could be shown about it, or if the run is stopped.
pub fn test_model(
    source: &ModelSource,
    settings: &Settings,
    start: impl FnOnce(&Settings) -> Result<PyTorch, Error>,
    folder: &Path,
    progress: &dyn Fn(&str),
) -> Result<ModelReport, Error> {
    if !source.file.is_file() {
        let found = "expected a Python file, found none";
        return Err(Error::file(&source.file, found));
    }
    progress("starting PyTorch");
    let mut session = Session::open(start(settings)?, source, progress)?;
    let mut report = ModelReport::new(&session);
    for way in ways(&session) {
        report.legs.push(way.to_string());
        let mut search = Search::new(&mut session, &way, &mut report.notes);
        let Some(mut found) = search.run()? else {
            continue;
        };
        if let (Some(small), Some(_)) = (&mut found.small, way.runtime) {
            session.find_culprit(&way, small)?;
        }
        report.blame(&session, &found);
        match script::write(&mut session, &way, &found, folder)? {
            Ok(path) => report.reproducer = Some(path),
            Err(cause) => report.notes.push(format!("no reproducer: {cause}")),
        }
        break;
    }
    if report.verdict == Status::Pass {
        let uniform = &session.outputs.uniform;
        report.notes.extend(uniform.first().map(|first| {
            let count = uniform.len();
            format!("weights that hold one value, as before training, can hide a fault: {first}, of {count} such")
        }));
        refuse_empty_pass(&session)?;
    }
    report.compilations = session.compilations;
    Ok(report)
}

fn ways(session: &Session) -> Vec<Way> {
    let installation = &session.installation;
    let on_device = |backend| Way {
        device: installation.environment.device.clone(),
        backend,
        runtime: None,
    };
    let eager = installation.settings.device.is_some();
    let compile = installation.leg_settings(Leg::Const);
    let backend = compile.and_then(|leg| Some(leg.compile?.backend.to_string()));
    let backends = [eager.then_some(None), backend.map(Some)];
    let exported = installation.runtime.as_ref().map(|target| Way {
        device: "cpu".to_owned(),
        backend: None,
        runtime: Some(target.name),
    });
    let in_pytorch = backends.into_iter().flatten().map(on_device);
    in_pytorch.chain(exported).collect()
}

/// Two NaNs agree, and prove nothing.
fn refuse_empty_pass(session: &Session) -> Result<(), Error> {
    let outputs = &session.outputs;
    let first_nan = session.operators.iter().find(|it| it.gives_only_nan);
    let cause = if !outputs.has_values {
        "the model returns no value to judge".to_owned()
    } else if !outputs.never_finite.is_empty() {
        let names = outputs.never_finite.iter().format(", ");
        format!("on the CPU too, all of {names} is NaN or infinite")
    } else if !outputs.has_floats && first_nan.is_some() {
        "on the CPU too, the outputs are made from NaN".to_owned()
    } else {
        return Ok(());
    };
    let first = first_nan.map(|it| format!("; the first to give only NaN is {}", it.operator));
    let failure = Failure::new("NO_FINITE_VALUE", cause + &first.unwrap_or_default());
    Err(unproven(&failure))
}

fn unproven(failure: &Failure) -> Error {
    Error::Refused(format!("nothing was shown: {}", printable(failure)))
}
