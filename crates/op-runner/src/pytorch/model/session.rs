//! The worker that holds the model. After a crash or a hang another takes its place.

use std::fmt::{self, Display};
use std::path::Path;
use std::sync::PoisonError;
use std::time::Duration;

use e2e_switches::Runtime;
use plain_text::printable;
use serde::{Deserialize, Serialize};

use super::ModelSource;
use super::pieces::{Node, Piece};
use crate::pytorch::installation::Installation;
use crate::pytorch::process::Process;
use crate::pytorch::protocol::{Reply, Request};
use crate::{Deadline, Error, Failure, PyTorch};

/// The least time for a step that is op-test's own work.
const OWN_LIMIT: Duration = Duration::from_hours(1);

/// Each variant names a method of the worker's `Session`, and its fields are the arguments.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub(in crate::pytorch) enum Step<'a> {
    Load {
        file: &'a str,
        function: &'a str,
        seed: u32,
    },
    Trace,
    Run {
        way: &'a Way,
        pieces: Option<&'a [Piece]>,
        draws: usize,
    },
    Results {
        piece: usize,
        trusts_reference: bool,
    },
    Margins {
        is_itself: bool,
    },
    Distribution,
    Witness {
        index: usize,
    },
    Script {
        way: &'a Way,
        piece: Option<&'a Piece>,
        draws: usize,
        redraws: bool,
    },
    TryScript {
        path: &'a Path,
    },
}

/// How the model is run. With neither a backend nor a runtime, it is called eagerly.
#[derive(Serialize)]
pub(in crate::pytorch) struct Way {
    pub(super) device: String,
    pub(super) backend: Option<String>,
    pub(super) runtime: Option<Runtime>,
}

impl Way {
    pub(super) fn compiles(&self) -> bool {
        self.backend.is_some() || self.runtime.is_some()
    }
}

impl Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.runtime, &self.backend) {
            (Some(runtime), _) => write!(f, "{runtime}"),
            (_, Some(backend)) => write!(f, "{backend} on {}", self.device),
            _ => write!(f, "no compiler on {}", self.device),
        }
    }
}

/// What the model gives on the CPU.
#[derive(Default, Deserialize)]
pub(super) struct Outputs {
    /// The number of sets of inputs.
    pub(super) draws: usize,
    pub(super) has_values: bool,
    pub(super) has_floats: bool,
    pub(super) never_finite: Vec<String>,
    pub(super) with_nan: Vec<String>,
    /// The parameters and buffers whose elements are all the same.
    pub(super) uniform: Vec<String>,
}

pub(super) struct Session<'a> {
    pub(super) installation: Installation,
    pub(super) source: &'a ModelSource,
    pub(super) progress: &'a dyn Fn(&str),
    process: Option<Process>,
    pub(super) outputs: Outputs,
    /// In the order in which they run. There are none if the model is `untraced`.
    pub(super) operators: Vec<Node>,
    pub(super) untraced: Option<Failure>,
    pub(super) graphs: usize,
    /// The operators that Dynamo leaves outside its graphs.
    pub(super) eager: Vec<String>,
    pub(super) compilations: usize,
    /// Whether margins are measured for the model, as they always are for a piece.
    pub(super) measures_model: bool,
}

impl<'a> Session<'a> {
    pub(super) fn open(
        pytorch: PyTorch,
        source: &'a ModelSource,
        progress: &'a dyn Fn(&str),
    ) -> Result<Self, Error> {
        let first = pytorch.first.into_inner();
        let mut session = Self {
            installation: pytorch.installation,
            source,
            progress,
            process: first.unwrap_or_else(PoisonError::into_inner),
            outputs: Outputs::default(),
            operators: Vec::new(),
            untraced: None,
            graphs: 0,
            eager: Vec::new(),
            compilations: 0,
            measures_model: false,
        };
        let loaded = session.load();
        session.unless_stopped()?;
        loaded.map_err(|failure| {
            let expected = "expected a model that runs on the CPU";
            Error::Refused(format!("{expected}: {}", printable(failure.message)))
        })?;
        Ok(session)
    }

    pub(super) fn seed(&self) -> u32 {
        self.installation.settings.seed.unwrap_or(0) as u32
    }

    fn load(&mut self) -> Result<(), Failure> {
        (self.progress)("running the model on the CPU");
        let source = self.source;
        let (file, function) = (&source.file.to_string_lossy(), &source.function);
        let seed = self.seed();
        let reply = self.ask(Step::Load {
            file,
            function,
            seed,
        })?;
        self.outputs = reply.field("outputs")?;
        if self.untraced.is_none() {
            (self.progress)("listing its operators");
            self.untraced = self.trace().err();
        }
        Ok(())
    }

    fn trace(&mut self) -> Result<(), Failure> {
        self.operators.clear();
        let reply = self.ask(Step::Trace)?;
        (self.graphs, self.eager) = (reply.field("graphs")?, reply.field("eager")?);
        self.operators = reply.field("operators")?;
        Ok(())
    }

    /// Starts another worker if the last is lost.
    pub(super) fn revive(&mut self) -> Result<(), Error> {
        let revived = self.replace_lost();
        self.unless_stopped()?;
        revived.map_err(|failure| super::unproven(&failure))
    }

    fn replace_lost(&mut self) -> Result<(), Failure> {
        if self.process.is_some() || self.installation.settings.is_stopped() {
            return Ok(());
        }
        let installation = &self.installation;
        let mut process = installation.spawn()?;
        installation.assign(&mut process, installation.environment.device_ids[0])?;
        self.process = Some(process);
        let count = self.operators.len();
        self.load()?;
        match self.operators.len() == count {
            true => Ok(()),
            false => Err(Failure::new(
                Failure::NOT_DETERMINISTIC,
                "the model has other operators each time that it is made",
            )),
        }
    }

    pub(super) fn unless_stopped(&self) -> Result<(), Error> {
        match self.installation.settings.is_stopped() {
            true => Err(Error::Interrupted),
            false => Ok(()),
        }
    }

    pub(super) fn ask(&mut self, step: Step) -> Result<Reply, Failure> {
        let lost = || Failure::new("NOT_RUN", "the worker has ended");
        let (process, settings) = (self.process.as_mut(), &self.installation.settings);
        let limit = match step {
            Step::Load { .. } | Step::Run { .. } => settings.timeout,
            _ => settings.timeout.max(OWN_LIMIT),
        };
        let deadline = Deadline::new(limit, &settings.stop);
        let reply = (process.ok_or_else(lost)?).ask(&Request::Model { request: step }, &deadline);
        self.process.take_if(|process| process.is_lost());
        reply
    }
}
